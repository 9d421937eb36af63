"""Every format that the store has had still opens. tests/support/store_sample.py makes the samples."""

import gzip
import json

import pytest

from allheard.core import commands
from tests.support.store_format import FORMAT, SAMPLES, digest, released, schema, schema_file
from tests.support.store_sample import facts
from tests.support.stores import everything


def test_a_change_to_a_stored_type_is_written_down():
    written = set(schema_file(FORMAT).read_text().splitlines())
    assert set(schema()) ^ written == set(), "Run: python -m tests.support.store_format"


def test_a_released_format_never_changes():
    assert {number: digest(number) for number in released()} == released()
    assert released().keys() >= set(range(1, FORMAT)), "Only the latest format may be unreleased."


def shaped_like(expected, found):
    """`found` without the fields that later releases have added."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: shaped_like(expected[key], found[key]) for key in expected if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [*map(shaped_like, expected, found)]
    return found


@pytest.mark.parametrize("place", ["allheard.db", "backups/allheard-000001.db"])
@pytest.mark.parametrize("number", released())
async def test_a_frozen_store_opens_whole(home, experts, number, place):
    (home / "backups").mkdir()
    (home / place).write_bytes(gzip.decompress((SAMPLES / f"format-{number}.db.gz").read_bytes()))
    expected = json.loads((SAMPLES / f"format-{number}.json").read_text())

    async with experts.connect() as engine:
        await engine._store.examine()
        history = engine.history
        assert shaped_like(expected, facts(await everything(engine))) == expected
        assert [each["id"] for each in await history.as_json(list(expected))] == list(expected)
        assert [each.id for each in await history.summaries(search="postgres 数据")] == [
            await history.with_key("sample:1")
        ]
        (failed,) = await history.inbox()
        if place == "allheard.db":
            assert (await history.draft(failed.id), engine.notices) == (("Half a thought", "CONCERN"), [])
        (interrupted,) = (name for name in expected if expected[name]["state"] == "interrupted")
        await engine.send(interrupted, commands.Resume())
        assert (await engine.wait(interrupted)).state == "finished"
    assert experts.calls == ["two"]
