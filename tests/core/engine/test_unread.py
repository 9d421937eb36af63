"""What an unread file does to the verdict, however it came to be left out."""

import dataclasses
import json

import pytest
from msgspec.structs import replace

from allheard.core import Brief, Refused, as_json, commands, inbox_of, verdict_of
from allheard.core.changes.change import LeftOut
from allheard.core.discussion.setup import Text
from allheard.core.importing import import_paths
from allheard.core.result.caveats import caveats
from tests.support.model_server import case, vote

LEFT_OUT = (LeftOut("tool.bin", "not text", unread=True), LeftOut("logo.png", "a picture", unread=False))


async def discussed(engine, mode="review", left_out=LEFT_OUT, **fields):
    prepared = await engine.prepare(Brief("Ship it?", mode))
    setup = replace(prepared.setup, left_out=left_out, **fields)
    return await engine.wait(await engine.start(dataclasses.replace(prepared, setup=setup)))


def outcome(discussion):
    verdict = verdict_of(discussion)
    return verdict.decision, verdict.reason, verdict.provisional


@pytest.mark.parametrize("mode", ["review", "ask"])
async def test_an_approval_waits_for_the_user_while_a_file_is_unread(engine, server, mode):
    discussion = await discussed(engine, mode, accept_partial=True)

    assert outcome(discussion) == ("incomplete", "unread", False)
    assert caveats(discussion, verdict_of(discussion)) == ["The panel did not read: tool.bin (not text)."]
    assert as_json(discussion)["left_out"] == [
        {"path": "tool.bin", "why": "not text", "unread": True},
        {"path": "logo.png", "why": "a picture", "unread": False},
    ]
    await engine.send(discussion.id, commands.Continue())
    discussion = await engine.wait(discussion.id)
    assert outcome(discussion) == ("approved", "threshold_met", True)
    assert as_json(discussion)["summary"].endswith("; 1 file unread.")
    assert len(server.calls()) == 4


async def test_only_an_approval_is_held_up_and_only_by_what_is_unread(engine, server):
    assert outcome(await discussed(engine, left_out=LEFT_OUT[1:])) == ("approved", "threshold_met", False)
    assert outcome(await discussed(engine, accept_unread=True)) == ("approved", "threshold_met", True)
    server.default = vote("OBJECTION")
    rejected = await discussed(engine, accept_unread=True)
    assert verdict_of(rejected).decision == "rejected"
    with pytest.raises(Refused):
        await engine.send(rejected.id, commands.Continue())


async def test_accepting_the_missing_does_not_accept_the_unread(engine, panel, server):
    panel(("coder", "reviewer", "tester"))
    engine.reload_settings()
    server.script("tester", case("openai-insufficient-quota"))

    assert outcome(await discussed(engine, accept_unread=True)) == ("incomplete", "missing_decide", False)
    assert outcome(await discussed(engine, accept_partial=True)) == ("incomplete", "unread", False)


async def test_a_missing_vote_that_decides_nothing_is_not_blamed(engine, server):
    server.script("coder", case("openai-insufficient-quota"))
    discussion = await discussed(engine, accept_unread=True)

    assert caveats(discussion, verdict_of(discussion))[0].startswith(
        "Not heard: coder, who could not outvote it"
    )
    assert [failed.severity for failed in inbox_of(discussion)] == ["normal"]


@pytest.mark.parametrize("accepted", [False, True])
async def test_an_import_keeps_what_was_unread(engine, tmp_path, accepted):
    discussion = await discussed(engine, accept_unread=accepted, title="Retry", about=Text("Bill once."))
    exported = as_json(discussion)
    (tmp_path / "review.json").write_text(json.dumps(exported))
    await engine.history.delete(discussion.id)

    (entry,) = await import_paths(engine, [str(tmp_path / "review.json")])
    imported = as_json(entry.discussion)
    assert all(
        imported[field] == exported[field]
        for field in ("verdict", "left_out", "limitations", "title", "about")
    )


async def test_a_secret_in_a_diff_is_kept_out_of_what_is_typed_later(engine, server):
    change = "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-A=1\n+DB=made-up-77\n"
    server.script("coder", case("openai-insufficient-quota"))
    name = (await engine.ask("Ship it?")).id

    for command in (
        commands.AnswerByHand(f"{name}.1.coder", f"Typed once.\n{change}", "CONCERN"),
        commands.AddNote(f"Typed twice.\n{change}"),
        commands.AskSide("security", f"Typed thrice.\n{change}"),
        commands.AddRound(),
    ):
        await engine.send(name, command)
        await engine.wait(name)

    sent = "".join(call.prompt for call in server.calls())
    assert [words in sent for words in ("once.", "twice.", "thrice.", "made-up-77")] == [True] * 3 + [False]
