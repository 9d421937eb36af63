from typing import get_args

import pytest

from allheard.core.errors import InputError
from allheard.core.recovery.catalog import entries, entry, explain
from allheard.core.recovery.faults import Fault, Kind
from allheard.core.recovery.policy import Policy
from tests.support.paths import ROOT

NOW = 1_799_056_800  # Monday 2027-01-04 10:00 UTC


def test_every_kind_and_code_is_listed():
    names = [listed.name for listed in entries()]
    assert [name for name in names if name.islower()] == list(get_args(Kind))
    assert len([name for name in names if name.startswith("E")]) == 18


def test_lookup():
    assert (entry("Rate-Limit").retries, entry("rate_limit").waits) == (5, (1, 2, 4, 8, 16))
    assert [entry(code).retries for code in ("e201", "E302", "E204")] == [1, 0, None]
    with pytest.raises(InputError, match="Did you mean 'quota'"):
        entry("qouta")


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_fault_has_a_sentence_and_a_step_for_its_interface(kind):
    fault = Policy().settle(Fault(kind, "{odd}"), NOW)
    keys = {"retry": "F1", "manual": "F2", "skip": "F3", "another": "F4"}
    on_screen = explain(fault, "work/big", task_id="k3f9.1.coder", keys=keys)
    headless = explain(fault, "work/big", task_id="k3f9.1.coder")
    assert on_screen.sentence.endswith(".") and 0 < len(on_screen.label) <= 24
    assert "press f" in on_screen.next_step.lower() and "k3f9" not in on_screen.next_step
    assert "k3f9.1.coder" in headless.next_step and "press" not in headless.next_step.lower()


@pytest.mark.parametrize(
    ("fault", "model", "words"),
    [
        (Fault("quota", reset_at=NOW + 4 * 3600), "claude/opus", "usage limit until 14:00"),
        (Fault("quota", reset_at=NOW + 2 * 86400), "claude/opus", "of claude resets on Wed 10:00"),
        (Fault("rate_limit", wait=30 * 86400), "groq/big", "of groq/big resets on 2027-02-03"),
        (Fault("auth", "Not logged in"), "codex/default", "`codex login`"),
        (Fault("config", "model 'phi' not found"), "ollama/phi", "`ollama pull phi`"),
        (Fault("not_installed"), "gemini/pro", "@google/gemini-cli"),
        (Fault("network"), "ollama/phi", "`ollama serve`"),
        (Fault("timeout", code="E302"), "work/big", "Raise `turn`"),
        (Fault("timeout", code="E101"), "web/example.org", "example.org did not send the page in time"),
        (Fault("tool_failed"), "tool/docs:search", "The tool docs:search failed"),
    ],
)
def test_particular_advice(fault, model, words):
    told = explain(Policy().settle(fault, NOW), model)
    assert words in f"{told.label} {told.sentence} {told.next_step}"


def test_the_manual_has_every_entry_as_the_catalog_words_it():
    manual = (ROOT / "docs" / "faults.md").read_text(encoding="utf-8")
    for listed in entries():
        retries = "" if listed.retries is None else listed.retries
        cells = [f"`{listed.name}` {listed.title}", listed.cause, listed.handling, retries, listed.advice]
        assert f"| {' | '.join(map(str, cells))} |" in manual
