"""What the real programs printed, played through the providers."""

import json

import pytest

from tests.support.paths import ROOT
from tests.support.stand_in import StandIn, attempt

ROWS = {
    (row["cli"], row["scenario"]): row
    for row in map(json.loads, (ROOT / "tests/data/recordings.jsonl").read_text().splitlines())
}
KINDS = {
    "not_logged_in": "auth",
    "bad_key": "auth",
    "rate_limit": "rate_limit",
    "quota_exhausted": "quota",
    "overloaded": "overloaded",
    "server_error": "server_error",
    "model_not_found": "config",
    "context_overflow": "context_overflow",
    "refusal": "refused",
    "empty_answer": "bad_output",
    "truncated_max_tokens": "bad_output",
    "cut_mid_stream": "network",
    "connection_refused": "network",
}
ANSWERS = {
    "ok": "The capital of France is Paris.",
    "ok_answer_that_quotes_an_error": (
        'The message "429 rate limit exceeded" means the client must slow down.'
    ),
}
# The output reports no failure, so it is left to the engine to find the text empty or without its marker.
UNFLAGGED = {
    ("codex", "refusal"): "",
    ("codex", "empty_answer"): "",
    ("gemini", "truncated_max_tokens"): "The capital of France is",
}
WINDOWS = {("claude", "context_overflow"): 1_000_000, ("gemini", "context_overflow"): 1_048_576}


async def play(folder, row, **changes):
    row = row | changes
    return await attempt(
        StandIn(folder, row["cli"], row["stdout"], row["stderr"], row["exit_code"]).provider()
    )


@pytest.mark.parametrize("key", ROWS, ids="-".join)
async def test_each_recording_has_its_kind_and_wait(key, tmp_path):
    stream, fault = await play(tmp_path, ROWS[key])
    if (text := UNFLAGGED.get(key, ANSWERS.get(key[1]))) is not None:
        assert (stream.text, fault) == (text, None)
        assert (stream.usage.input_tokens, stream.usage.output_tokens) == (25, 8)
        return
    assert fault.kind == KINDS[key[1]]
    assert fault.wait == (7 if key == ("gemini", "rate_limit") else None)
    assert fault.output_limit == (key[1] == "truncated_max_tokens")
    assert fault.window == WINDOWS.get(key)
    assert fault.detail
    assert stream.text in ("", "The capital of ", "The capital of France is")


@pytest.mark.parametrize("program", ["claude", "codex", "gemini"])
async def test_an_error_that_exits_0_is_still_that_fault(program, tmp_path):
    _, fault = await play(tmp_path, ROWS[program, "quota_exhausted"], exit_code=0)
    assert fault.kind == "quota"


@pytest.mark.parametrize("program", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("lost", ["the last line", "half of it"])
async def test_output_without_its_last_event_is_cut_off(program, lost, tmp_path):
    *lines, last = ROWS[program, "ok"]["stdout"].splitlines(keepends=True)
    stdout = "".join(lines) + (last[:40] if lost == "half of it" else "")
    stream, fault = await play(tmp_path, ROWS[program, "ok"], stdout=stdout)
    assert (stream.text, fault.kind) == (ANSWERS["ok"], "bad_output")


@pytest.mark.parametrize("program", ["claude", "codex", "gemini"])
async def test_a_good_answer_with_a_bad_exit_is_a_fault(program, tmp_path):
    _, fault = await play(tmp_path, ROWS[program, "ok"], exit_code=137)
    assert fault.kind == "resource_exhausted"


@pytest.mark.parametrize("program", ["claude", "codex", "gemini"])
async def test_lines_that_are_not_known_events_are_passed_over(program, tmp_path):
    kinds = ("assistant", "stream_event", "message", "item.completed", "rate_limit_event", "new")
    odd = [{"type": kind, "message": 1, "event": [], "item": None, "content": {}} for kind in kinds]
    noise = "\n".join(["Update available!", "null", "[" * 5000, *map(json.dumps, odd), ""])
    stream, fault = await play(tmp_path, ROWS[program, "ok"], stdout=noise + ROWS[program, "ok"]["stdout"])
    assert (stream.text, fault) == (ANSWERS["ok"], None)
