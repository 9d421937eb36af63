"""Fallback, the later passes, waiting only when it matters, and the quality gate."""

import asyncio

import pytest

from allheard.core import as_json, commands, verdict_of
from allheard.core.result.caveats import caveats
from tests.support.model_server import vote
from tests.support.panels import PROPOSAL, SEATS
from tests.support.virtual import Reply, World, fail, settings_for, virtual

FIVE = (*SEATS, "tester")
DOWN_FOR_A_WHILE = [fail("server_error")] * 3


def stages(discussion):
    return {
        each["id"][5:]: (each["status"], each["stage"]) for each in as_json(discussion)["failed_questions"]
    }


@virtual
async def test_a_stand_in_votes_for_the_seat_and_is_labelled():
    world = World(settings_for(experts={"coder": {"fallback": ("spare/a", "spare/b")}}))
    world.script("coder", fail("auth"))
    world.script("spare/a", fail("server_error"))

    discussion = await world.ask()

    turn = as_json(discussion)["rounds"][0]["turns"][1]
    assert (turn["source"], turn["model"], turn["attempts"]) == ("stand_in", "spare/b", 3)
    assert as_json(discussion)["failed_questions"][0].items() >= {"kind": "auth", "stage": "fallback"}.items()
    assert "coder: stand-in spare/b." in caveats(discussion, verdict_of(discussion))


@virtual
async def test_one_unseated_expert_fills_one_seat_and_the_critical_one_first():
    bench = {"bench": {"role": "coder"}} | {name: {"fallback": ("bench", "coder")} for name in SEATS[2:]}
    world = World(settings_for(experts=bench))
    world.script("reviewer", fail("auth"))
    world.script("security", fail("auth"))
    verdict = verdict_of(await world.ask())
    assert (verdict.missing, len(world.calls("bench")), len(world.calls("coder"))) == (("reviewer",), 1, 1)


@pytest.mark.parametrize(("kind", "slack"), [("auth", 0.6), ("quota", 0.6), ("server_error", 4)])
@virtual
async def test_one_expert_down_with_a_fallback_costs_little_time(kind, slack):
    async def seconds_to_verdict(down):
        world, began = (
            World(settings_for(experts={"coder": {"fallback": ("spare/m",)}})),
            asyncio.get_running_loop().time(),
        )
        world.script("reviewer", vote("CONCERN"), vote("CONCERN"), vote())
        world.script("coder", fail(kind) if down else vote())
        assert verdict_of(await world.ask()).decision == "approved"
        return world.elapsed - began

    assert await seconds_to_verdict(down=True) <= await seconds_to_verdict(down=False) + slack


@virtual
async def test_the_final_pass_waits_for_the_breaker_when_the_vote_decides():
    world = World()
    world.script("security", *DOWN_FOR_A_WHILE, vote())
    discussion = await world.ask()
    assert world.gaps("security")[-1] == pytest.approx(60, abs=0.1)
    assert (verdict_of(discussion).decision, stages(discussion)) == (
        "approved",
        {"1.security": ("recovered", "final")},
    )
    assert "reaches you late" in world.calls("security")[-1].prompt
    assert "earlier_review" not in world.calls("security")[-1].prompt


@virtual
async def test_the_final_pass_waits_neither_past_max_wait_nor_for_a_vote_that_cannot_matter():
    for settings in (settings_for(limits={"max_wait": 30}), settings_for(FIVE)):
        world, began = World(settings), asyncio.get_running_loop().time()
        world.script("coder", *DOWN_FOR_A_WHILE, vote())
        assert stages(await world.ask()) == {"1.coder": ("open", None)}
        assert world.elapsed - began < 6


@virtual
async def test_the_end_of_a_round_gives_one_more_attempt_when_it_could_save_the_proposal():
    world = World(settings_for(FIVE))
    world.script("coder", vote("CONCERN"))
    world.script("tester", fail("spawn_failed"), fail("spawn_failed"), vote())
    discussion = await world.ask()
    assert (len(discussion.rounds), stages(discussion)) == (1, {"1.tester": ("recovered", "round_end")})


@virtual
async def test_a_due_round_does_not_wait_for_retries_and_takes_the_missed_question_along():
    world = World()
    world.script("architect", "First version.", "Second version.")
    world.script("coder", vote("OBJECTION"), vote())
    world.script("security", fail("overloaded", wait=40), vote())

    discussion = await world.ask()

    assert world.elapsed < 5
    assert "First version." in world.calls("security")[-1].prompt
    assert stages(discussion) == {"1.security": ("recovered", "next_round")}
    assert discussion.task("1.security").position is None
    assert verdict_of(discussion).completeness == "complete"


@virtual
async def test_a_healthy_slow_expert_is_waited_for():
    world = World()
    world.script("coder", vote("OBJECTION"), vote())
    world.script("security", Reply(vote(), delay=200), vote())
    await world.ask()
    assert world.calls("architect")[1].at > 200


@virtual
async def test_the_quality_gate_holds_a_due_round_until_the_user_continues():
    world = World()
    world.script("coder", vote("OBJECTION"), vote())
    world.script("reviewer", fail("refused"), vote())
    world.script("security", fail("refused"), vote())

    held = as_json(await world.ask(accept_partial=True))
    assert (held["state"], len(held["rounds"])) == ("finished", 1)
    assert (held["verdict"]["decision"], held["verdict"]["reason"]) == ("incomplete", "round_due")

    assert verdict_of(await world.do(commands.Continue())).decision == "approved"


@virtual
async def test_when_nearly_all_failed_the_pass_at_the_end_of_the_round_is_left_out():
    world = World(settings_for(FIVE))
    world.script("coder", vote("CONCERN"))
    for name in FIVE[2:]:
        world.script(name, fail("spawn_failed"))
    attempts = (await world.ask()).task("1.tester").attempts
    assert [attempt.step.stage for attempt in attempts] == ["first", "immediate", "final"]


@virtual
async def test_a_failed_lead_never_rejects_and_skipping_it_lets_the_round_before_decide():
    world = World()
    world.script("architect", PROPOSAL, fail("quota"))
    world.script("coder", vote("OBJECTION"))
    assert verdict_of(await world.ask()).reason == "round_due"
    verdict = verdict_of(await world.do(commands.Skip("2.architect")))
    assert (verdict.decision, verdict.round) == ("rejected", 1)


@virtual
async def test_a_known_reset_earns_one_more_attempt():
    world = World()
    world.script("security", fail("quota", wait=3600))
    await world.ask()
    await world.do(commands.WakeAtReset())
    assert len(world.calls("security")) == 1

    for _ in range(2):
        await asyncio.sleep(3601)
        await world.do(commands.WakeAtReset())
        assert len(world.calls("security")) == 2


@virtual
async def test_running_out_of_rounds_ends_with_both_sides():
    world = World()
    world.script("coder", vote("OBJECTION"))
    result = as_json(await world.ask(rounds=10))
    assert (result["verdict"]["decision"], len(result["rounds"])) == ("rejected", 10)
    assert [each["code"] for each in result["limitations"]] == ["E303", "E204"]
    sizes = [len(asked.prompt) for asked in world.calls("coder")]
    assert sizes[9] == sizes[1]
    assert all(asked.prompt.startswith("<question>\nMove the queue") for asked in world.asked)


@virtual
async def test_independent_answers_come_first_and_reach_only_the_lead():
    world = World()
    world.script("coder", "Use Redis instead.", vote())
    discussion = await world.ask(independent=True)
    assert "Use Redis instead." in world.calls("architect")[1].prompt
    assert all("Use Redis" not in asked.prompt for asked in world.calls("reviewer"))
    assert len(as_json(discussion)["rounds"]) == 1


@pytest.mark.parametrize(("chosen", "rounds"), [("coder/other", 3), ("spare/m", 1), ("reviewer", 1)])
@virtual
async def test_the_users_stand_in_stays_on_only_where_a_chain_could_have_named_it(chosen, rounds):
    world = World()
    world.script("architect", fail("quota"))
    world.script("coder", vote("CONCERN"))
    await world.ask()
    discussion = await world.do(commands.Retry("1.architect", chosen))
    assert verdict_of(discussion).round == rounds
