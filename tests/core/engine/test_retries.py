"""The retry table, the breakers and the time-outs, on virtual time with the default settings."""

import asyncio

import pytest

from allheard.core import as_json, commands, inbox_of, verdict_of
from allheard.core.engine.run import gate
from allheard.core.recovery.policy import RuleChange
from tests.support.model_server import vote
from tests.support.virtual import Reply, World, fail, settings_for, virtual

NO_LATER_PASS = {"round_end": False, "final": False}


def failed_question(discussion):
    (failed,) = as_json(discussion)["failed_questions"]
    return failed


def states(world):
    return {view.scope: view.state for view in world.runtime.gate.views() if view.state != "closed"}


@pytest.mark.parametrize(
    ("kind", "waits", "breakers"),
    [
        ("network", [1, 2], {"coder": "open"}),
        ("server_error", [1, 2], {"coder/m": "open"}),
        ("overloaded", [1, 2], {"coder/m": "open"}),
        ("rate_limit", [1, 2, 4, 8, 16], {"coder/m": "throttled"}),
        ("quota", [], {"coder": "open"}),
        ("auth", [], {"coder": "open"}),
        ("not_installed", [], {"coder": "open"}),
        ("config", [], {"coder/m": "open"}),
        ("context_overflow", [0], {}),
        ("bad_output", [0, 0], {}),
        ("refused", [], {}),
        ("spawn_failed", [1], {}),
        ("resource_exhausted", [1, 2], {"coder/m": "open"}),
        ("unknown", [2], {}),
    ],
)
@virtual
async def test_each_kind_gets_its_retries_and_is_never_a_vote(kind, waits, breakers):
    world = World(settings_for(policy=NO_LATER_PASS))
    world.script("coder", fail(kind, text=vote("OBJECTION")))

    discussion = await world.ask()

    assert len(world.gaps("coder")) == len(waits)
    assert all(wait <= gap <= wait * 1.2 + 0.01 for wait, gap in zip(waits, world.gaps("coder"), strict=True))
    assert states(world) == breakers
    verdict = verdict_of(discussion)
    assert (verdict.decision, verdict.support, verdict.oppose, verdict.missing) == (
        "incomplete",
        2,
        0,
        ("coder",),
    )
    assert failed_question(discussion).items() >= {"kind": kind, "status": "open", "stage": None}.items()


@virtual
async def test_a_change_of_kind_does_not_reset_the_count():
    world = World(settings_for(policy=NO_LATER_PASS))
    world.script("coder", fail("bad_output"), fail("bad_output"), fail("unknown"), vote())
    await world.ask()
    assert len(world.calls("coder")) == 3


@virtual
async def test_the_providers_hint_is_waited_out_by_everyone_on_that_model():
    world = World(
        settings_for(experts={"reviewer": {"model": "coder/m"}}, providers={"coder": {"max_parallel": 1}})
    )
    world.script("coder", fail("rate_limit", wait=45), vote())

    discussion = await world.ask()

    assert world.gaps("coder")[0] >= 45
    assert failed_question(discussion).items() >= {"status": "recovered", "stage": "immediate"}.items()
    assert as_json(discussion)["verdict"]["completeness"] == "complete"


@virtual
async def test_a_wait_longer_than_max_wait_is_a_quota_with_a_reset_time():
    world = World(settings_for(policy={"changes": {"rate_limit": RuleChange(retries=0)}}))
    world.script("coder", fail("rate_limit", wait=600))
    failed = failed_question(await world.ask())
    assert (failed["kind"], len(world.calls("coder"))) == ("quota", 1)
    assert failed["reset_at"] == pytest.approx(world.now() + 600, abs=2)


@virtual
async def test_a_blip_that_hits_several_experts_opens_no_breaker():
    world = World(settings_for(experts={name: {"model": "coder/m"} for name in ("reviewer", "security")}))
    world.script("coder", *[fail("network")] * 3, vote())
    assert verdict_of(await world.ask()).decision == "approved"
    assert world.elapsed < 4


@virtual
async def test_an_unclear_answer_keeps_its_text_and_is_asked_for_the_position_alone():
    world = World()
    world.script("coder", "Both designs have merits.", "CONCERN - the load is unknown")

    turn = (await world.ask(rounds=1)).task("1.coder")

    assert "Both designs have merits." in world.calls("coder")[1].prompt
    assert (turn.position, turn.answer.reason) == ("CONCERN", "the load is unknown")
    assert turn.answer.text.startswith("Both designs have merits.")


@virtual
async def test_an_unclear_answer_to_a_condensed_prompt_is_asked_for_its_position_once():
    world = World()
    world.script("coder", fail("context_overflow"), "Hard to say.")
    await world.ask()
    assert [asked.remedy for asked in world.calls("coder")] == ["plain", "condensed", "position"]


@virtual
async def test_a_condensed_reading_is_reported_also_when_the_position_came_later():
    world = World()
    world.script("coder", fail("context_overflow"), "Hard to say.", "SUPPORT")
    assert [each["code"] for each in as_json(await world.ask())["limitations"]] == ["E201"]


@virtual
async def test_a_cut_at_the_output_limit_asks_for_less():
    world = World()
    world.script("coder", fail("bad_output", output_limit=True), vote())
    await world.ask()
    assert world.calls("coder")[1].remedy == "shorter"
    assert "half as many words" in world.calls("coder")[1].prompt


@virtual
async def test_no_response_times_out_and_a_retry_gets_twice_as_long():
    world = World()
    world.script("coder", Reply(vote(), delay=301), Reply(vote(), delay=599))
    discussion = await world.ask()
    assert world.gaps("coder") == [pytest.approx(300, abs=0.1)]
    assert (discussion.task("1.coder").status, world.calls("coder")[1].remedy) == ("answered", "compact")


@virtual
async def test_three_timeouts_in_a_row_open_the_breaker():
    world = World(settings_for(policy=NO_LATER_PASS))
    world.script("coder", Reply(vote(), delay=10_000))
    await world.ask()
    assert (len(world.calls("coder")), states(world)) == (3, {"coder/m": "open"})


@virtual
async def test_silence_after_content_times_out_sooner_in_a_fast_type():
    world = World()
    world.script("coder", Reply("The first risk", delay=5, pause=1000), vote())
    await world.ask(type="bug_triage")
    assert world.gaps("coder") == [pytest.approx(35, abs=0.1)]


@virtual
async def test_past_the_turn_limit_there_is_no_retry_and_the_partial_text_is_kept():
    world = World(settings_for(limits={"turn": 100}))
    world.script("coder", Reply(vote(text="So far"), delay=5, pause=1000))
    discussion = await world.ask()
    assert (failed_question(discussion)["code"], len(world.calls("coder"))) == ("E302", 1)
    assert discussion.task("1.coder").partial.startswith("So far")
    assert [each["code"] for each in as_json(discussion)["limitations"]] == ["E302"]


@virtual
async def test_time_in_the_queue_is_not_counted():
    shared = {name: {"model": "coder/m"} for name in ("reviewer", "security")}
    world = World(settings_for(experts=shared, providers={"coder": {"max_parallel": 1}}))
    world.script("coder", Reply(vote(), delay=250))
    assert as_json(await world.ask())["failed_questions"] == []
    assert world.gaps("coder") == pytest.approx([250, 250])


@virtual
async def test_huge_prompts_go_two_at_a_time(monkeypatch):
    monkeypatch.setattr(gate, "HUGE_PROMPT", 5000)
    world = World()
    await world.ask("x" * 5000, mode="review")
    assert [round(asked.at) for asked in world.asked] == [0, 0, 1, 1]


@virtual
async def test_a_failed_spawn_lowers_the_number_at_once_and_it_rises_again():
    world = World()
    world.script("security", fail("spawn_failed", delay=0.1), vote())
    await world.start()
    await asyncio.sleep(1.5)
    assert world.runtime.gate.machine.limit == 1
    assert failed_question(await world.finish())["code"] == "E301"
    assert world.runtime.gate.machine.limit == 4


@virtual
async def test_a_providers_bug_is_a_fault():
    world = World()
    world.script("coder", Reply(fault=KeyError("choices")), vote())
    assert failed_question(await world.ask()).items() >= {"kind": "unknown", "status": "recovered"}.items()


@virtual
async def test_sleep_costs_no_retry_no_breaker_no_stand_in_and_no_deadline():
    world = World(settings_for(experts={"coder": {"fallback": ("spare/m",)}}))
    world.script("coder", Reply(vote(), delay=1000), *[fail("network")] * 15, vote())
    await world.start()
    await asyncio.sleep(10)

    world.sleep(8 * 3600)
    discussion = await world.finish()

    assert (verdict_of(discussion).decision, as_json(discussion)["failed_questions"]) == ("approved", [])
    assert (world.calls("spare"), len(world.calls("reviewer"))) == ([], 1)
    assert discussion.elapsed(world.now()) < 70


@virtual
async def test_the_network_gets_only_a_minute_to_return():
    world = World(settings_for(policy=NO_LATER_PASS))
    world.script("coder", Reply(vote(), delay=1000), fail("network"))
    await world.start()
    await asyncio.sleep(10)
    world.sleep(3600)
    assert failed_question(await world.finish())["kind"] == "network"
    assert 70 < world.elapsed < 80


@virtual
async def test_a_person_earns_one_probe_however_many_questions_wait():
    shared = {name: {"model": "coder/m"} for name in ("reviewer", "security")}
    world = World(settings_for(experts=shared))
    world.script("coder", fail("auth"))
    await world.ask()
    before = len(world.calls("coder"))

    await world.do(commands.Retry())
    assert len(world.calls("coder")) == before + 1

    world.script("coder", vote())
    discussion = await world.do(commands.Retry())
    assert (verdict_of(discussion).decision, states(world)) == ("approved", {})
    assert {failed["stage"] for failed in as_json(discussion)["failed_questions"]} == {"user"}


@virtual
async def test_a_coloured_marker_counts():
    world = World()
    world.script("coder", "\x1b[1m[POSITION: \x1b[32mSUPPORT\x1b[0m] - fine")
    assert ((await world.ask()).task("1.coder").position, len(world.calls("coder"))) == ("SUPPORT", 1)


@pytest.mark.parametrize(("notes_so_far", "window"), [("On and on", 2048), ("", 1024)])
@virtual
async def test_only_a_part_that_did_not_fit_makes_the_parts_smaller(notes_so_far, window):
    world = World()
    world.script(
        "coder", *(fail("context_overflow", text=text, window=2048) for text in ("", notes_so_far)), vote()
    )
    discussion = await world.ask("A long line of code.\n" * 500, mode="review")
    assert (discussion.windows["coder", "coder/m"], discussion.task("1.coder").position) == (
        window,
        "SUPPORT",
    )


@pytest.mark.parametrize(("asleep", "still_to_go"), [(7, 0), (7, 200), (8 * 3600, 1)])
@virtual
async def test_an_answer_that_outlives_a_sleep_is_kept(asleep, still_to_go):
    world = World()
    world.script("coder", Reply(vote("CONCERN"), delay=10 + still_to_go), vote())
    await world.start(mode="review")
    await asyncio.sleep(9.5)
    world.sleep(asleep)
    turn = (await world.finish()).task("1.coder")
    assert (turn.position, [attempt.outcome for attempt in turn.attempts]) == ("CONCERN", ["answered"])


@virtual
async def test_a_call_that_a_sleep_cut_off_is_no_failure():
    world = World()
    world.script("coder", fail("network", delay=200), vote())
    await world.start(mode="review")
    await asyncio.sleep(10)
    world.sleep(7)
    assert [attempt.dropped for attempt in (await world.finish()).task("1.coder").attempts] == ["sleep", None]


LONG = "A long line of the document.\n" * 500


@pytest.mark.parametrize("command", [commands.Retry(), commands.Retry("1.coder"), commands.Resume()])
@virtual
async def test_parts_do_not_go_to_a_model_that_the_seat_has_left(command):
    world = World()
    world.script("coder", fail("context_overflow", window=2048), fail("auth"))
    await world.ask(LONG, mode="review")
    before = len(world.calls("coder"))

    world.settings = settings_for(experts={"coder": {"model": "spare/m"}}, providers={"coder": {}})
    discussion = await world.do(command)

    assert (len(world.calls("coder")), discussion.task("1.coder").model) == (before, "spare/m")
    assert inbox_of(discussion) == []


@virtual
async def test_queued_parts_and_retries_stop_when_the_seat_is_moved():
    one_at_a_time = {"coder": {"max_parallel": 1}}
    world = World(settings_for(providers=one_at_a_time))
    world.script("coder", fail("context_overflow", window=2048), Reply("Notes.", delay=100))
    await world.start(LONG, mode="review")
    await asyncio.sleep(10)

    world.settings = settings_for(experts={"coder": {"model": "spare/m"}}, providers=one_at_a_time)
    discussion = await world.do(commands.Resume())

    assert (len(world.calls("coder")), discussion.task("1.coder").model) == (2, "spare/m")


@virtual
async def test_parts_that_were_given_up_are_read_when_the_seat_comes_back():
    world = World()
    world.script("coder", fail("context_overflow", window=2048), fail("auth"))
    world.script("spare", fail("auth"))
    first = world.settings
    await world.ask(LONG, mode="review")
    world.settings = settings_for(experts={"coder": {"model": "spare/m"}}, providers={"coder": {}})
    await world.do(commands.Retry())

    world.settings = first
    world.script(
        "coder",
        lambda asked: fail("context_overflow", window=2048) if len(asked.prompt) > len(LONG) else vote(),
    )
    assert (await world.do(commands.Retry())).task("1.coder").position == "SUPPORT"


@virtual
async def test_a_model_once_named_for_one_turn_gets_no_later_text_after_the_seat_has_left_it():
    world = World(settings_for(experts={"coder": {"fallback": ("spare/m",)}}))
    world.script("coder", fail("auth"))
    world.script("spare", fail("auth"), vote(), Reply(vote(), delay=100))
    await world.ask()
    await world.do(commands.Retry("1.coder", "spare/m"))
    await world.send(commands.AddRound())
    await asyncio.sleep(10)

    world.settings = settings_for()
    discussion = await world.do(commands.Resume())

    assert (len(world.calls("spare")), discussion.task("2.coder").answer) == (3, None)


@virtual
async def test_a_stand_in_that_has_used_up_its_retries_is_free_for_another_seat():
    experts = {"bench": {"role": "coder"}} | {
        name: {"fallback": ("bench",)} for name in ("coder", "reviewer")
    }
    world = World(settings_for(experts=experts))
    world.script("coder", fail("auth"))
    world.script("reviewer", fail("auth", delay=20))
    world.script("bench", "Hard to say.", "Hard to say.", vote())
    assert (await world.ask()).task("1.reviewer").source == "stand_in"


@virtual
async def test_a_condensed_reading_is_asked_for_its_position_also_after_a_passing_fault():
    world = World()
    world.script("coder", fail("context_overflow"), fail("network"), "Hard to say.", vote())
    await world.ask()
    assert [asked.remedy for asked in world.calls("coder")] == ["plain", "condensed", "condensed", "position"]
