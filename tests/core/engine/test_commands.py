"""What each command does to a discussion, and why it refuses when it cannot act."""

import asyncio

import pytest

from allheard.core import Refused, as_json, commands, verdict_of
from allheard.core.settings.schema import Price
from tests.support.model_server import vote
from tests.support.panels import PROPOSAL, SEATS
from tests.support.virtual import Reply, World, fail, settings_for, virtual

FIVE = (*SEATS, "tester")


async def without(expert, settings=None, **options):
    world = World(settings)
    world.script(expert, fail("auth"))
    await world.ask(**options)
    return world


@virtual
async def test_continue_accepts_a_provisional_verdict_and_the_question_stays_open():
    world = await without("coder")
    result = as_json(await world.do(commands.Continue()))
    assert (
        result["verdict"].items()
        >= {"decision": "approved", "provisional": True, "reason": "continued"}.items()
    )
    assert result["failed_questions"][0]["status"] == "open"


@virtual
async def test_continue_says_why_not_when_a_critical_voter_is_missing():
    world = await without("security")
    with pytest.raises(Refused, match="Too few votes to go on without security"):
        await world.send(commands.Continue())


@pytest.mark.parametrize(("missing", "decision"), [("coder", "approved"), ("security", "incomplete")])
@virtual
async def test_accept_partial_follows_the_same_table(missing, decision):
    assert verdict_of((await without(missing, accept_partial=True)).discussion).decision == decision


@virtual
async def test_skipping_a_critical_voter_is_provisional_and_can_be_undone():
    world = await without("security", settings_for(FIVE))
    skipped = as_json(await world.do(commands.Skip("k3f9.1.security", "on leave")))
    assert (skipped["verdict"]["provisional"], skipped["verdict"]["missing"]) == (True, ["security"])
    assert skipped["failed_questions"][0]["status"] == "skipped"
    assert "on leave" in skipped["limitations"][0]["message"]
    assert verdict_of(await world.do(commands.Unskip("1.security"))).decision == "incomplete"
    assert len(world.calls("security")) == 1


@virtual
async def test_a_late_objection_makes_a_round_due_and_the_discussion_goes_on():
    world = await without("security")
    world.script("security", vote())
    discussion = await world.do(commands.AnswerByHand("1.security", "Keys leak.", "OBJECTION"))
    assert "Voted OBJECTION\nKeys leak." in world.calls("architect")[1].prompt
    assert [(given.verdict.decision, given.verdict.round) for given in discussion.verdicts] == [
        ("incomplete", 1),
        ("approved", 2),
    ]


@virtual
async def test_an_answer_by_hand_cannot_contradict_its_own_marker():
    world = await without("security")
    with pytest.raises(Refused, match="says SUPPORT, but the position is OBJECTION"):
        await world.send(commands.AnswerByHand("1.security", vote("SUPPORT"), "OBJECTION"))


@virtual
async def test_a_late_answer_that_approves_withdraws_the_revision():
    world = World(settings_for(FIVE))
    world.script("architect", PROPOSAL, Reply(PROPOSAL, delay=100))
    world.script("coder", vote("CONCERN"))
    world.script("tester", fail("auth"))
    await world.start()
    await asyncio.sleep(10)
    result = as_json(await world.do(commands.AnswerByHand("1.tester", "Fine.", "SUPPORT")))
    assert (result["verdict"]["decision"], result["verdict"]["completeness"]) == ("approved", "complete")
    assert len(result["rounds"]) == 1
    assert world.elapsed < 11


@virtual
async def test_the_first_answer_wins_a_race_with_a_running_turn():
    world = World()
    world.script("coder", Reply(vote("OBJECTION"), delay=100))
    await world.start()
    await asyncio.sleep(10)
    with pytest.raises(Refused, match="being asked right now"):
        await world.send(commands.Retry("1.coder"))
    turn = (await world.do(commands.Retry("1.coder", "spare/m"))).task("1.coder")
    assert (turn.position, turn.source, turn.attempts[0].outcome) == ("SUPPORT", "stand_in", "dropped")


@virtual
async def test_a_proposal_by_hand_goes_to_the_vote():
    world = await without("architect")
    assert verdict_of(world.discussion).reason == "no_proposal"
    discussion = await world.do(commands.AnswerByHand("1.architect", "Keep Redis."))
    assert "Keep Redis." in world.calls("coder")[0].prompt
    assert verdict_of(discussion).decision == "approved"


@virtual
async def test_retrying_everything_asks_only_each_seats_latest_turn_with_todays_model():
    world = World(settings_for(FIVE))
    world.script("coder", vote("OBJECTION"))
    world.script("reviewer", vote("OBJECTION"), vote())
    world.script("tester", fail("config"))
    await world.ask(rounds=2)

    world.settings = settings_for(FIVE, {"tester": {"model": "spare/m", "role": "security"}})
    discussion = await world.do(commands.Retry())

    assert len(world.calls("spare")) == 1
    assert [each["stage"] for each in as_json(discussion)["failed_questions"]] == ["next_round", "user"]
    assert (discussion.task("2.tester").source, discussion.seats["tester"].expert.role) == (
        "expert",
        "tester",
    )


@virtual
async def test_a_late_opinion_on_an_old_round_hears_what_came_since_and_changes_no_vote():
    world = World(settings_for(FIVE))
    world.script("architect", "First version.", "Second version.")
    world.script("coder", vote("OBJECTION"), vote())
    world.script("tester", fail("refused"), fail("refused"), vote("OBJECTION"))
    await world.ask()
    discussion = await world.do(commands.Retry("1.tester"))
    prompt = world.calls("tester")[-1].prompt
    assert "<proposal>\nFirst version." in prompt
    assert "<later_version>\nSecond version." in prompt
    assert (discussion.task("1.tester").position, verdict_of(discussion).oppose) == ("OBJECTION", 0)


@virtual
async def test_a_human_seat_waits_in_the_inbox_and_holds_the_next_round():
    world = World(settings_for(experts={"security": {"model": "human"}}))
    world.script("coder", vote("CONCERN"), vote())
    waiting = as_json(await world.ask())
    assert (len(waiting["rounds"]), waiting["failed_questions"][0]["kind"]) == (1, "human")
    assert len((await world.do(commands.AnswerByHand("1.security", "Fine.", "SUPPORT"))).rounds) == 2


@virtual
async def test_a_note_and_one_more_round():
    world = World()
    await world.ask(rounds=1)
    await world.do(commands.AddNote("We have no DBA."))
    assert len(world.asked) == 4
    assert verdict_of(await world.do(commands.AddRound())).round == 2
    assert all("We have no DBA." in asked.prompt for asked in world.asked[4:])


@virtual
async def test_a_side_question_is_recovered_like_any_other_and_is_no_vote():
    world = World()
    world.script("coder", vote(), fail("network"), vote("OBJECTION", text="About a week."))
    await world.ask()
    result = as_json(await world.do(commands.AskSide("coder", "How long will it take?")))
    assert result["failed_questions"][0].items() >= {"asked_by": "user", "stage": "immediate"}.items()
    assert result["other_tasks"][0]["text"].startswith("About a week.")
    assert result["verdict"]["oppose"] == 0


@virtual
async def test_stop_ends_with_what_there_is_and_loses_no_question():
    world = World()
    world.script("coder", vote("OBJECTION"))
    world.script("security", Reply(vote(), delay=200))
    await world.start()
    await asyncio.sleep(10)
    result = as_json(await world.do(commands.Stop()))
    assert (result["state"], result["verdict"]["decision"]) == ("finished", "rejected")
    assert result["failed_questions"][0].items() >= {"kind": "stopped", "status": "open"}.items()
    assert world.elapsed < 11


@virtual
async def test_the_users_decision_stands_beside_the_verdict():
    world = World()
    await world.ask()
    result = as_json(await world.do(commands.Decide("reject", "too costly")))
    assert result["user_decision"] == {"choice": "reject", "reason": "too costly"}
    assert result["verdict"]["decision"] == "approved"


@virtual
async def test_the_deadline_interrupts_and_never_rejects():
    world = World()
    world.script("coder", vote("OBJECTION"), vote())
    stopped = as_json(await world.ask(deadline=2.5))
    assert (stopped["state"], stopped["stopped_by"], stopped["verdict"]["reason"]) == (
        "interrupted",
        "deadline",
        "round_due",
    )
    assert verdict_of(await world.do(commands.Resume())).decision == "approved"


@virtual
async def test_the_budget_stops_before_the_call_that_could_pass_it():
    dear = {name: {"price": Price(1000, 0)} for name in SEATS}
    world = World(settings_for(providers=dear))
    discussion = await world.ask(budget=1)
    assert (discussion.stopped_by, len(world.asked)) == ("budget", 2)
    assert 0 < discussion.spent <= 1

    await world.do(commands.Skip("1.reviewer"))
    assert len(world.asked) == 2
    assert (await world.do(commands.Resume())).state == "finished"


@virtual
async def test_a_budget_too_small_for_one_call_says_what_it_takes():
    world = World(settings_for(providers={"architect": {"price": Price(0, 1000)}}))
    assert "could cost $32.00" in (await world.ask(budget=1)).stop_detail
    assert (await world.do(commands.Resume(budget=40))).state == "finished"


@virtual
async def test_a_persons_independent_answer_is_dropped_once_there_is_a_proposal():
    world = World(settings_for(experts={"coder": {"model": "human"}}))
    failed = as_json(await world.ask(independent=True))["failed_questions"]
    assert [each["round"] for each in failed if each["status"] == "open"] == [1]


@virtual
async def test_a_review_has_one_round_and_everyone_votes_on_the_text_unchanged():
    world = World()
    world.script("architect", vote("SUPPORT_WITH_CONDITIONS"))
    world.script("coder", vote("SUPPORT_WITH_CONDITIONS"))
    verdict = verdict_of(await world.ask("  - old\n  + new\n", mode="review", strict=True))
    assert (verdict.decision, verdict.voters, verdict.oppose) == ("rejected", 4, 2)
    assert ["1    - old\n2    + new\n" in asked.prompt for asked in world.asked] == [True] * 4
