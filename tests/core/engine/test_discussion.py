"""Whole discussions through the API, on a real store and a loopback server."""

import asyncio

import pytest

from allheard.core import Brief, Refused, as_json, commands, connect, verdict_of
from tests.support.model_server import Answer, Hold, Raw, case, vote
from tests.support.panels import PROPOSAL, until


async def test_a_panel_that_agrees_approves_in_one_round(engine, server):
    result = as_json(await engine.ask("Move the job queue to Postgres?"))

    assert result["state"] == "finished"
    assert result["verdict"].items() >= {"decision": "approved", "support": 3, "missing": []}.items()
    assert [turn["position"] for turn in result["rounds"][0]["turns"]] == ["PROPOSAL", *["SUPPORT"] * 3]
    assert len(server.calls()) == 4
    assert as_json(await engine.load(result["id"])) == result


async def test_an_objection_brings_a_revision_that_is_voted_on_afresh(engine, server):
    server.script(
        "architect", PROPOSAL, "Move it, with a way back.\n\n[POSITION: PROPOSAL] - Adds a rollback."
    )
    server.script("coder", vote("OBJECTION", "there is no rollback"), vote())

    discussion = await engine.ask("Move the job queue to Postgres?")

    assert (verdict_of(discussion).decision, len(discussion.rounds)) == ("approved", 2)
    assert "there is no rollback" in server.calls("architect")[1].prompt
    first, second = (call.prompt for call in server.calls("reviewer"))
    assert "there is no rollback" not in first
    assert "there is no rollback" in second
    assert "coder" not in second


async def test_a_failed_question_waits_in_the_inbox_and_an_answer_revises_the_verdict(engine, server):
    server.script("security", case("openai-insufficient-quota"))
    discussion = await engine.ask("Move it?")
    (failed,) = await engine.history.inbox()
    assert (failed.id, failed.fault.kind, failed.severity) == (
        f"{discussion.id}.1.security",
        "quota",
        "decides",
    )

    await engine.send(discussion.id, commands.AnswerByHand(failed.id, "Checked it.", "support"))
    revised = await engine.wait(discussion.id)

    assert [given.verdict.decision for given in revised.verdicts] == ["incomplete", "approved"]
    assert revised.task(failed.id).source == "manual"
    assert await engine.history.inbox() == []
    with pytest.raises(Refused, match="already answered"):
        await engine.send(discussion.id, commands.Retry(failed.id))


async def test_leaving_interrupts_and_resume_repeats_no_finished_call(panel, server):
    server.script("security", Hold(vote()), vote())
    async with connect() as engine:
        name = await engine.start(Brief("Move it?"))
        await until(engine, name, lambda discussion: verdict_of(discussion).support == 2)
        await server.until_called("security")

    async with connect() as engine:
        assert (await engine.load(name)).state == "interrupted"
        await engine.send(name, commands.Resume())
        assert verdict_of(await engine.wait(name)).decision == "approved"
    assert sorted(call.model for call in server.calls()) == [
        "architect",
        "coder",
        "reviewer",
        *["security"] * 2,
    ]


async def test_a_second_engine_sees_the_text_stream_and_rescues_the_turn(engine, server):
    server.script("security", Hold(Answer("The first risk is that nobody " * 9, chunks=9), after=3))
    name = await engine.start(Brief("Move it?"))

    async with connect() as other, asyncio.timeout(20):
        async for update in other.follow(name):
            if (live := update.streams.get("1.security")) and "first risk" in live.text:
                break
        await other.send(name, commands.AnswerByHand("1.security", "Fine.", "SUPPORT"))
        assert other.driving == []
        assert verdict_of(await other.wait(name)).decision == "approved"


async def test_costs_that_a_gateway_states_count_against_the_budget(engine, server):
    reply = {"choices": [{"message": {"content": vote()}, "finish_reason": "stop"}]}
    server.script("paid", Raw(200, reply | {"usage": {"prompt_tokens": 9, "cost": 0.4}}))
    discussion = await engine.ask("Move it?", models=["work/paid"] * 4, budget=1)
    assert (discussion.stopped_by, discussion.spent, len(server.calls())) == ("budget", 0.8, 2)


async def test_a_proxys_password_is_masked_like_a_key(panel, server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://me:open-sesame-42@127.0.0.1:1")
    server.script("coder", Raw(407, "open-sesame-42 is wrong"))
    async with connect() as engine:
        fault = (await engine.ask("Move it?")).task("1.coder").fault
    assert (fault.kind, "sesame" in fault.detail) == ("config", False)


@pytest.mark.parametrize("started_with_the_usual_file", [True, False])
async def test_another_process_with_other_settings_sends_the_text_nowhere_new(
    home, panel, server, tmp_path, started_with_the_usual_file
):
    panel(experts={"coder": {"model": "work/cloud"}})
    (home / "config.toml").rename(other := tmp_path / "other.toml")
    panel()
    server.script("coder", case("openai-insufficient-quota"), vote())
    async with connect(config=None if started_with_the_usual_file else home / "config.toml") as engine:
        name = (await engine.ask("Move it?")).id
    async with connect(config=other) as engine:
        await engine.send(name, commands.Retry())
        assert verdict_of(await engine.wait(name)).decision == "approved"
    assert server.calls("cloud") == []
