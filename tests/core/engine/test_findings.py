"""Findings, checks and the rows that they add to the verdict, through the real engine."""

import asyncio
import re

import pytest
from msgspec.structs import replace

from allheard.core import Refused, commands, inbox_of, verdict_line, verdict_of
from allheard.core.discussion.events import SourceAdded
from allheard.core.discussion.fold import fold
from allheard.core.discussion.setup import Text
from allheard.core.discussion.standings import findings_of
from tests.support.model_server import vote
from tests.support.virtual import Reply, World, fail, settings_for, virtual

FIVE = ("coder", "reviewer", "tester", "product", "ux")
DIFF = """\
diff --git a/src/pay.py b/src/pay.py
--- a/src/pay.py
+++ b/src/pay.py
@@ -4,2 +4,5 @@
 def pay(order):
-    return charge(order)
+    for _ in range(3):
+        try: return charge(order)
+        except Timeout: log(order.card)
+    raise Failed
"""
TWICE = "src/pay.py:6 - The retry charges the customer twice.\n> try: return charge(order)\n"
TWICE += "A time-out may hide a charge."
CARD = "src/pay.py:7 - Card numbers are written to the log.\nAnyone with log access reads them."


def raises(position, *findings, severity="blocker"):
    return vote(position, "See above.", "\n\n".join(f"[FINDING: {severity}] {each}" for each in findings))


def says(word, position=None):
    def reply(asked):
        lines = [
            f"[{name}: {word}] - I traced it." for name in re.findall(r"(F\d+), said to be", asked.prompt)
        ]
        return "\n".join(lines) + (f"\n[POSITION: {position}] - It is too risky." if position else "")

    return reply


def panel(seats=FIVE, experts=None, **checkers):
    """The first seat objects with a blocker. The others support, and then check as given."""
    world = World(settings_for(seats, experts))
    world.script(seats[0], raises("OBJECTION", TWICE), vote("OBJECTION"))
    for name in seats[1:]:
        world.script(world.settings.experts[name].model, vote(), checkers.get(name, checkers.get("all")))
    return world


async def review(world, text=DIFF, **options):
    return await world.ask(text, mode="review", **options)


def ruled(discussion):
    verdict = verdict_of(discussion)
    return verdict.decision + " provisional" * verdict.provisional, verdict.reason


def standings(discussion):
    return {finding.id: finding.standing for finding in findings_of(discussion)}


@virtual
async def test_with_no_blocker_there_is_no_extra_call():
    world = World(settings_for(FIVE))
    world.script("coder", raises("SUPPORT_WITH_CONDITIONS", TWICE, severity="major"))
    discussion = await review(world)
    assert (ruled(discussion), standings(discussion)) == (("approved", "threshold_met"), {"F1": "single"})
    assert (len(world.asked), discussion.findings[1].best.place) == (5, "src/pay.py:6")


@pytest.mark.parametrize(
    ("others", "verdict", "standing"),
    [
        (says("blocker"), ("rejected", "blocker"), "blocks"),
        (says("blocker", "OBJECTION"), ("rejected", "cannot_pass"), "blocks"),
        (says("wrong"), ("approved", "threshold_met"), "refuted"),
        (says("major"), ("approved", "threshold_met"), "agreed"),
        (says("major", "CONCERN"), ("rejected", "cannot_pass"), "blocks"),
        (says("unsure"), ("incomplete", "unsettled"), "unsettled"),
        (vote(), ("incomplete", "unsettled"), "unsettled"),
        ("[F7: wrong] - Not asked.", ("incomplete", "missing_decide"), "unsettled"),
        (fail("auth", text="[F1: wrong] - Cut off."), ("incomplete", "missing_decide"), "unsettled"),
        (lambda asked: asked.prompt, ("incomplete", "missing_decide"), "unsettled"),
    ],
)
@virtual
async def test_a_lone_blocker_is_put_to_the_others(others, verdict, standing):
    discussion = await review(world := panel(all=others))
    assert (ruled(discussion), standings(discussion)["F1"]) == (verdict, standing)
    assert fold(world.disk.read()[1]) == discussion


@virtual
async def test_a_check_shows_no_names_and_takes_lone_majors_along():
    world = panel(all=says("wrong"))
    world.script("tester", raises("SUPPORT", CARD, severity="major"), says("wrong"))
    discussion = await review(world)
    prompt = world.calls("ux")[1].prompt
    assert "charges the customer twice" in prompt
    assert "Card numbers" in prompt
    assert not re.search("coder|tester", prompt)
    assert "Card numbers" not in world.calls("tester")[1].prompt
    assert (len(world.calls("coder")), verdict_of(discussion).overruled) == (1, ("F1",))
    assert "over the objection of coder" in verdict_line(verdict_of(discussion))


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        (vote("CONCERN", "Nothing tests the retry."), "Nothing tests the retry."),
        (raises("CONCERN", TWICE, severity="minor"), "The retry charges the customer twice."),
    ],
)
@virtual
async def test_opposition_without_a_blocker_is_taken_as_one(answer, title):
    world = panel(all=says("unsure"))
    world.script("coder", answer)
    discussion = await review(world)
    (finding,) = findings_of(discussion)
    assert (ruled(discussion), finding.best.title) == (("incomplete", "unsettled"), title)


@virtual
async def test_two_voters_who_raise_one_fault_block_in_their_own_words():
    world = panel(all=says("unsure"))
    world.script("tester", raises("OBJECTION", "src/pay.py:6 - A retry after a time-out can charge twice."))
    discussion = await review(world)
    assert (ruled(discussion), standings(discussion)) == (("rejected", "cannot_pass"), {"F1": "blocks"})
    assert [raised.expert for raised in discussion.findings[1].reports] == ["coder", "tester"]


@virtual
async def test_one_model_cannot_overrule_where_the_checkers_have_two():
    world = World(settings_for(FIVE, {name: {"model": "same/m"} for name in FIVE[2:]}))
    world.script("coder", raises("OBJECTION", TWICE))
    world.script("reviewer", vote(), fail("auth"))
    world.script("same", *[vote()] * 3, says("wrong"))
    discussion = await review(world, accept_partial=True)
    assert ruled(discussion) == ("incomplete", "unsettled")
    world.script("reviewer", says("minor"))
    assert ruled(await world.do(commands.Retry("1.reviewer.check-1"))) == ("approved", "threshold_met")


@virtual
async def test_a_voter_who_was_never_heard_does_not_make_overruling_easier():
    world = panel(FIVE[:3], all=says("wrong"))
    world.script("tester", fail("auth"))
    assert standings(await review(world)) == {"F1": "unsettled"}


@virtual
async def test_a_lone_voter_is_never_overruled_and_a_person_never_checks():
    world = panel(FIVE[:2], {"reviewer": {"model": "human"}})
    await review(world)
    discussion = await world.do(commands.AnswerByHand("1.reviewer", "Fine.", "SUPPORT"))
    assert (standings(discussion), len(discussion.tasks)) == ({"F1": "unsettled"}, 2)


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (commands.Retry("1.ux.check-1"), ("approved", "threshold_met")),
        (commands.Retry("1.ux.check-1", "spare/m"), ("approved", "threshold_met")),
        (commands.AnswerByHand("1.ux.check-1", "[F1: minor] - Rare."), ("approved", "threshold_met")),
        (commands.Skip("1.ux.check-1"), ("approved provisional", "threshold_met")),
        (commands.Continue(), ("approved provisional", "threshold_met")),
        (commands.Confirm("k3f9.F1"), ("rejected", "blocker")),
        (commands.Dismiss("f1"), ("approved provisional", "threshold_met")),
    ],
)
@virtual
async def test_a_failed_check_waits_in_the_inbox_with_every_key(command, verdict):
    world = panel(all=says("wrong"), ux=fail("refused"))
    discussion = await review(world)
    (failed,) = inbox_of(discussion)
    assert (ruled(discussion), failed.id, failed.severity) == (
        ("incomplete", "missing_decide"),
        "k3f9.1.ux.check-1",
        "decides",
    )
    world.script("ux", says("wrong"))
    world.script("spare", says("wrong"))
    assert ruled(await world.do(command)) == verdict


@virtual
async def test_only_the_user_passes_an_unsettled_blocker_and_can_take_that_back():
    world = panel(FIVE[:3], all=fail("refused"))
    await review(world, accept_partial=True)
    assert ruled(world.discussion) == ("rejected", "cannot_pass")
    discussion = await world.do(commands.Dismiss("F1", "The API is idempotent."))
    verdict = verdict_of(discussion)
    assert (ruled(discussion), verdict.support, verdict.oppose) == (
        ("approved provisional", "threshold_met"),
        2,
        1,
    )
    assert inbox_of(discussion) == []
    world.script("tester", says("blocker"))
    assert ruled(await world.do(commands.Unsettle("F1"))) == ("rejected", "cannot_pass")

    await review(world := panel(all=says("unsure")))
    with pytest.raises(Refused, match=r"allheard dismiss k3f9\.F1"):
        await world.send(commands.Continue())


@pytest.mark.parametrize(
    ("again", "verdict"),
    [
        (vote(), ("approved", "threshold_met")),
        (vote("OBJECTION"), ("rejected", "cannot_pass")),
        (fail("auth"), ("incomplete", "missing_decide")),
    ],
)
@virtual
async def test_an_overruled_voter_whose_vote_decides_votes_once_more(again, verdict):
    world = panel(FIVE[:3], all=says("wrong"))
    world.script("coder", raises("OBJECTION", TWICE), again)
    assert ruled(await review(world)) == verdict
    _, second = world.calls("coder")
    assert "On F1: wrong. I traced it." in second.prompt


@virtual
async def test_a_blocker_that_arises_later_is_put_to_those_not_yet_asked():
    world = panel(all=says("wrong"))
    world.script("ux", fail("auth"))
    assert ruled(await review(world)) == ("incomplete", "missing_decide")
    world.script("ux", raises("SUPPORT", CARD), says("wrong"))
    world.script("coder", says("blocker"))
    discussion = await world.do(commands.Retry("1.ux"))
    assert [task.blockers for task in discussion.tasks_of("check") if task.expert == "tester"] == [(1,), (2,)]
    assert discussion.task("1.ux.check-1").blockers == (1,)
    assert standings(discussion) == {"F2": "unsettled", "F1": "refuted"}


@virtual
async def test_checks_that_keep_raising_blockers_come_to_an_end():
    world, words = World(settings_for(FIVE[:2])), iter(range(100))
    for name in FIVE[:2]:
        world.script(name, lambda _: raises("OBJECTION", f"file{(n := next(words))}.py:1 - Fault{n}."))
    assert ruled(await review(world)) == ("rejected", "cannot_pass")
    assert len(world.calls("coder")) == 4


@virtual
async def test_a_graver_report_never_joins_a_dismissed_finding():
    world = World(settings_for(FIVE))
    world.script("coder", raises("SUPPORT", TWICE, severity="minor"), says("unsure"))
    world.script("ux", fail("auth"), raises("CONCERN", TWICE, severity="minor"))
    await review(world)
    await world.do(commands.Dismiss("F1"))
    discussion = await world.do(commands.Retry("1.ux"))
    assert (ruled(discussion)[1], standings(discussion)) == (
        "unsettled",
        {"F2": "unsettled", "F1": "dismissed"},
    )


@virtual
async def test_a_check_goes_to_the_stand_in_who_voted_and_never_overrides_a_vote_by_hand():
    world = panel(experts={"ux": {"fallback": ("spare/m",)}}, all=says("wrong"))
    world.script("ux", fail("auth"))
    world.script("spare", vote(), says("wrong"))
    world.script("tester", fail("auth"))
    await review(world)
    discussion = await world.do(commands.AnswerByHand("1.tester", "Fine.", "SUPPORT"))
    assert (len(world.calls("spare")), len(world.calls("tester"))) == (2, 1)
    assert ruled(discussion) == ("approved", "threshold_met")


@virtual
async def test_a_review_that_was_ended_before_its_checks_still_has_a_way_to_a_verdict():
    world = panel(all=says("wrong"))
    world.script("ux", Reply(vote(), delay=100))
    await world.start(DIFF, mode="review")
    await asyncio.sleep(5)
    assert ruled(await world.do(commands.Stop())) == ("incomplete", "missing_decide")
    assert ruled(await world.do(commands.Dismiss("F1"))) == ("approved provisional", "threshold_met")


@virtual
async def test_a_question_about_a_finding_shows_it():
    await review(world := panel(all=says("unsure")))
    await world.do(commands.AskSide("ux", "How likely?", finding="F1"))
    assert "A time-out may hide a charge." in world.calls("ux")[-1].prompt


def large_diff(files=30):
    return DIFF + "".join(
        f"diff --git a/f{n}.py b/f{n}.py\n--- /dev/null\n+++ b/f{n}.py\n@@ -0,0 +1,40 @@\n"
        + "".join(f"+value_{n}_{line} = {line}\n" for line in range(40))
        for n in range(files)
    )


def small_window(reply):
    return lambda asked: fail("context_overflow", window=4096) if len(asked.prompt) > 12_000 else reply(asked)


@virtual
async def test_a_change_too_large_for_a_model_is_reviewed_in_parts_every_line_of_it():
    world = panel(all=says("blocker"))
    world.script(
        "coder",
        small_window(lambda asked: raises("OBJECTION", TWICE) if "charge(" in asked.prompt else vote()),
    )
    world.script("ux", small_window(lambda asked: says("blocker")(asked) or vote()))
    discussion = await review(world, large_diff())
    read = "".join(asked.prompt for asked in world.calls("coder")[1:])
    assert all(line[1:] in read for line in large_diff().splitlines() if line.startswith("+v"))
    assert (discussion.task("1.coder").position, discussion.task("1.coder").source) == ("OBJECTION", "expert")
    assert (ruled(discussion), inbox_of(discussion)) == (("rejected", "blocker"), [])
    assert "try: return charge(order)" in world.calls("ux")[-1].prompt.partition("</submission>")[0]
    assert discussion.tasks_of("condense") == []


@virtual
async def test_while_a_part_is_missing_so_is_the_support():
    world = World(settings_for(FIVE[:2]))
    world.script(
        "coder", small_window(lambda asked: fail("refused") if "value_9_9 " in asked.prompt else vote())
    )
    discussion = await review(world, large_diff())
    assert verdict_of(discussion).missing == ("coder",)
    (part,) = (task for task in discussion.tasks_of("review_part") if not task.answer)
    discussion = await world.do(commands.AnswerByHand(part.key, "I read it.", "SUPPORT"))
    assert (ruled(discussion), inbox_of(discussion)) == (("approved", "threshold_met"), [])


@virtual
async def test_a_part_that_opposes_counts_although_another_is_missing():
    def reply(asked):
        if "value_9_9 " in asked.prompt:
            return fail("refused")
        return raises("OBJECTION", TWICE) if "charge(" in asked.prompt else vote()

    world = panel(all=says("unsure"))
    world.script("coder", small_window(reply))
    discussion = await review(world, large_diff())
    assert (ruled(discussion), verdict_of(discussion).oppose) == (("incomplete", "unsettled"), 1)


@virtual
async def test_large_sources_are_condensed_beside_a_change_that_is_not():
    world = World(settings_for(FIVE[:2]))
    world.script("coder", small_window(lambda asked: "Notes." if "Summarize" in asked.prompt else vote()))
    source = SourceAdded(world.now(), 1, "file", "spec.md", Text("Charge once.\n" * 3000))
    assert ruled(await review(world, events=[source])) == ("approved", "threshold_met")
    assert re.search(r"except Timeout.*<notes>", world.calls("coder")[-1].prompt, re.DOTALL)


@pytest.mark.parametrize("second", ["OBJECTION", "SUPPORT"])
@virtual
async def test_in_ask_a_new_objection_gets_a_round_although_the_vote_passes(second):
    world = World(settings_for(("architect", *FIVE)))
    world.script("coder", vote("OBJECTION"), vote(second))
    discussion = await world.ask()
    assert (ruled(discussion), len(discussion.rounds)) == (("approved", "threshold_met"), 2)
    assert ("over the objection of coder" in verdict_line(verdict_of(discussion))) == (second == "OBJECTION")


@virtual
async def test_in_ask_an_approval_waits_while_the_lead_has_not_answered_an_objection():
    world = World(settings_for(("architect", *FIVE)))
    world.script("architect", vote("PROPOSAL"), fail("auth"))
    world.script("coder", vote("OBJECTION"))
    assert ruled(await world.ask(accept_partial=True)) == ("incomplete", "round_due")
    assert ruled(await world.do(commands.Skip("2.architect"))) == ("approved", "threshold_met")


@pytest.mark.parametrize("stand_in", [(), ("spare/m",)])
@virtual
async def test_a_blocker_is_checked_although_its_answer_never_gives_a_position(stand_in):
    world = panel(experts={"coder": {"fallback": stand_in}}, all=says("blocker"))
    world.script("coder", f"[FINDING: blocker] {TWICE}")
    discussion = await review(world)
    assert (ruled(discussion), standings(discussion)) == (("rejected", "blocker"), {"F1": "blocks"})
    assert (len(discussion.findings[1].reports), fold(world.disk.read()[1])) == (1, discussion)


@virtual
async def test_a_blocker_whose_position_comes_later_is_filed_once():
    world = panel(all=says("unsure"))
    world.script("coder", f"[FINDING: blocker] {TWICE}", vote("OBJECTION", text=""))
    discussion = await review(world)
    assert (standings(discussion), len(discussion.findings[1].reports)) == ({"F1": "unsettled"}, 1)


@virtual
async def test_the_checkers_hear_why_a_voter_objects_who_lists_only_a_trifle():
    world = panel(all=says("unsure"))
    world.script(
        "coder", vote("OBJECTION", "It charges twice.", "[FINDING: minor] src/pay.py:4 - No docstring.")
    )
    await review(world)
    assert "It charges twice." in world.calls("ux")[1].prompt


@pytest.mark.parametrize(
    "said", ["major] - This is a blocker.", "minor] - It must be fixed first.", "fixed] - Done."]
)
@virtual
async def test_an_opinion_that_contradicts_itself_or_cannot_apply_overrules_nothing(said):
    assert standings(await review(panel(all=f"[F1: {said}"))) == {"F1": "unsettled"}


@virtual
async def test_quoted_code_that_ends_in_a_colon_leaves_the_support_below_it_clear():
    world = World(settings_for(FIVE))
    world.script(
        "coder", raises("SUPPORT", "src/pay.py:5 - Too few.\n> for _ in range(3):", severity="minor")
    )
    await review(world)
    assert len(world.asked) == 5


@virtual
async def test_a_stand_in_that_reviews_in_parts_fills_no_second_seat():
    seats = ("architect", *FIVE[:2])
    shared = {"model": "small/m", "fallback": ("bench",)}
    world = World(settings_for(seats, {"bench": {"role": "coder", "model": "small/m"}, "coder": shared}))
    world.settings.experts["architect"] = replace(world.settings.experts["architect"], fallback=("bench",))
    world.script("architect", fail("refused", delay=3))
    world.script("small", fail("network"), fail("context_overflow", window=4096), Reply(vote(), delay=10))
    discussion = await review(world, large_diff())
    assert [task.author.name for task in discussion.rounds[0].turns].count("bench") == 1
