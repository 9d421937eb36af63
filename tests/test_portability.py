"""Faults that show only on Python versions other than the one that runs the tests."""

import re

import pytest

from tests.support.paths import ROOT


@pytest.mark.parametrize(
    ("folders", "pattern", "why"),
    [
        (
            ("core", "tui"),
            r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+",
            "3.11.2 mismatches a possessive group: use (?>...)",
        ),
        (
            ("core",),
            r"asyncio\.(?:create_task|ensure_future)\(",
            "a loop may start it eagerly: use start_soon",
        ),
    ],
)
def test_the_source_avoids_it(folders, pattern, why):
    files = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert [path.name for path in files if re.search(pattern, path.read_text(encoding="utf-8"))] == [], why
