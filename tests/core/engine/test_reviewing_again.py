"""A review that follows another takes its findings along."""

import pytest

from allheard.core import commands, verdict_of
from allheard.core.discussion.fold import fold
from tests.core.engine.test_findings import CARD, DIFF, FIVE, TWICE, panel, raises, review, ruled, says
from tests.support.model_server import vote
from tests.support.virtual import World, settings_for, virtual

MENDED = DIFF.replace("try: return charge(order)", "try: return charge(order, key=order.id)")
MOVED = DIFF.replace("@@ -4,2 +4,5 @@", "@@ -24,2 +24,5 @@")


async def first(word, *rulings):
    world = panel(all=says(word))
    await review(world)
    for ruling in rulings:
        await world.do(ruling)
    return world.discussion


async def again(earlier, text, *replies, **own):
    world = World(settings_for(FIVE))
    for name in FIVE:
        world.script(name, *own.get(name, replies or [vote()]))
    await review(world, text, earlier=[earlier])
    assert fold(world.disk.read()[1]) == world.discussion
    return world


def states(world):
    return {each.id: (each.standing, each.since) for each in world.discussion.findings.values()}


@pytest.mark.parametrize(
    ("reply", "verdict", "state", "calls"),
    [
        (says("fixed", "SUPPORT"), ("approved", "threshold_met"), ("refuted", "fixed"), 5),
        (says("wrong", "SUPPORT"), ("approved", "threshold_met"), ("refuted", "open"), 5),
        (says("blocker", "OBJECTION"), ("rejected", "cannot_pass"), ("blocks", "open"), 5),
        (says("unsure", "SUPPORT"), ("incomplete", "unsettled"), ("unsettled", "open"), 5),
        (vote(), ("incomplete", "unsettled"), ("unsettled", "open"), 10),
    ],
)
@virtual
async def test_a_carried_blocker_stands_until_it_is_overruled(reply, verdict, state, calls):
    world = await again(await first("blocker"), MENDED, reply)
    assert (ruled(world.discussion), states(world), len(world.asked)) == (verdict, {"F1": state}, calls)
    assert "<earlier_decisions>" not in world.asked[0].prompt


@virtual
async def test_what_the_user_confirmed_can_be_fixed_but_not_argued_away():
    earlier = await first("wrong", commands.Confirm("F1"))
    assert ruled((await again(earlier, DIFF, says("wrong", "SUPPORT"))).discussion)[1] == "unsettled"
    assert states(await again(earlier, MENDED, says("fixed", "SUPPORT"))) == {"F1": ("refuted", "fixed")}


@virtual
async def test_a_dismissal_holds_while_its_code_is_unchanged_even_if_it_moved():
    earlier = await first("blocker", commands.Dismiss("F1", "The gateway ignores repeats."))
    world = await again(earlier, MOVED, coder=[raises("OBJECTION", TWICE)])
    assert (ruled(world.discussion)[0], states(world)) == (
        "approved provisional",
        {"F1": ("dismissed", "open")},
    )
    assert (len(world.asked), world.discussion.findings[1].reports[0].report.line) == (5, 26)
    assert "The user dismissed it. The gateway ignores repeats." in world.asked[0].prompt
    assert states(await again(world.discussion, DIFF)) == {"F1": ("dismissed", "open")}
    assert states(await again(earlier, MENDED)) == {"F1": ("unsettled", "open")}


@virtual
async def test_a_refutation_holds_against_one_voter_but_not_against_two():
    earlier, objects = await first("wrong"), [raises("OBJECTION", TWICE)]
    world = await again(earlier, DIFF, coder=objects)
    assert (states(world), len(world.asked)) == ({"F1": ("refuted", "open")}, 5)
    assert "It was refuted. I traced it." in world.asked[0].prompt
    assert verdict_of((await again(earlier, DIFF, coder=objects, ux=objects)).discussion).blocks == ("F1",)


@virtual
async def test_the_id_of_a_fixed_finding_is_never_used_again():
    second = await again(await first("blocker"), MENDED, says("fixed", "SUPPORT"))
    third = await again(second.discussion, MENDED, coder=[raises("SUPPORT", CARD, severity="major")])
    assert states(third) == {"F2": ("single", "new")}


@pytest.mark.parametrize("earlier", [("blocker", commands.Dismiss("F1")), ("wrong",)])
@virtual
async def test_another_fault_in_like_words_is_not_settled_with_the_earlier_one(earlier):
    other = raises("OBJECTION", "src/pay.py:6 - The retry charges the wrong customer.")
    world = await again(await first(*earlier), DIFF, vote(), says("blocker"), coder=[other])
    assert (ruled(world.discussion), states(world)["F2"]) == (("rejected", "blocker"), ("blocks", "new"))
