"""Choosing between options, through the engine."""

import re

import pytest

from allheard.core import InputError
from allheard.core.discussion.commands import AnswerByHand
from allheard.core.result.as_json import as_json
from allheard.core.result.result import Result
from tests.support.model_server import vote
from tests.support.virtual import SEATS, World, fail, settings_for, virtual

OPTIONS = ("Redis", "Postgres", "SQS")


def choice(option, reason="we know it"):
    return f"[CHOICE: {option}] - {reason}"


def proposal(option):
    return f"Use {option}.\n\n[CHOICE: {option}]\n[POSITION: PROPOSAL]"


def panel(*chosen, proposed="Redis"):
    world = World()
    for seat, first in zip(SEATS, chosen, strict=True):
        replies = first if isinstance(first, list) else [choice(first)]
        world.script(seat, *replies, proposal(proposed) if seat == SEATS[0] else vote())
    return world


@virtual
async def test_everyone_chooses_blind_and_the_lead_gets_the_tally():
    world = panel("Postgres", "Redis", "redis", "NONE")

    discussion = await world.ask(options=OPTIONS, independent=True)

    firsts = [world.calls(seat)[0].prompt for seat in SEATS]
    assert not any("we know it" in prompt or "<proposal>" in prompt for prompt in firsts)
    assert "Redis 2, Postgres 1, none of them 1" in world.calls(SEATS[0])[1].prompt
    assert "we know it" not in world.calls(SEATS[1])[1].prompt
    assert len(world.asked) == 2 * len(SEATS)
    result = Result(discussion)
    assert result.choices.line == "First choices: Redis 2, Postgres 1, none of them 1"
    assert (result.verdict.decision, result.proposal) == ("approved", "Use Redis.")
    assert as_json(discussion)["choices"] == [
        {"option": "Redis", "experts": list(SEATS[1:3])},
        {"option": "Postgres", "experts": [SEATS[0]]},
        {"option": "NONE", "experts": [SEATS[3]]},
    ]


@virtual
async def test_each_seat_sees_another_order_and_each_option_comes_first_as_often():
    world = World(settings_for((*SEATS, "tester", "product")))
    await world.ask(options=OPTIONS)

    orders = {
        tuple(re.findall(r"^- (\w+)$", world.calls(seat)[0].prompt, re.M)) for seat in world.discussion.seats
    }

    assert len(orders) == 6 and {frozenset(order) for order in orders} == {frozenset(OPTIONS)}


@virtual
async def test_a_lead_that_goes_against_the_first_choices_is_named_beside_the_verdict():
    discussion = await panel("Postgres", "SQS", "SQS", "SQS", proposed="Postgres").ask(options=OPTIONS)
    assert Result(discussion).caveats == ["The lead proposes Postgres, although SQS had the most choices."]


@virtual
async def test_an_unclear_choice_is_asked_for_again_and_never_guessed():
    world = panel(
        "Redis", ["Redis or SQS would do.", "SQS - no servers"], ["I like Redis."] * 2, [fail("refused")]
    )

    discussion = await world.ask("Which narwhal queue?", options=OPTIONS)

    again = world.calls(SEATS[1])[1]
    assert "would do" in again.prompt and "- Postgres" in again.prompt
    assert "narwhal" not in again.prompt and "POSITION" not in again.prompt and again.remedy == "plain"
    result = Result(discussion)
    assert result.choices.line == "First choices: Redis 1, SQS 1"
    assert f"No choice came from {SEATS[2]} and {SEATS[3]}." in result.caveats
    assert [each.fault.kind for each in result.inbox] == ["unclear", "refused"]
    assert result.inbox[0].explain().next_step.endswith(f"answer k3f9.0.{SEATS[2]}.choice --text OPTION`.")

    with pytest.raises(InputError, match="Redis, Postgres, SQS"):
        await world.do(AnswerByHand(f"0.{SEATS[2]}.choice", "Kafka"))
    result = Result(await world.do(AnswerByHand(f"0.{SEATS[2]}.choice", "sqs")))
    assert result.choices.line == "First choices: SQS 2, Redis 1"
    assert "by hand" in str(result.sections[0].items[0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("Redis", "from 2 to 20"),
        ([str(number) for number in range(21)], "from 2 to 20"),
        (["Redis", " \u200b"], "empty"),
        (["Amazon SQS", "amazon  sqs "], "the same"),
        (["Redis", "None"], "Do nothing"),
        (["Redis", "x" * 201], "short name"),
    ],
)
@virtual
async def test_options_that_nobody_could_choose_between_are_refused(options, words):
    world = World()
    with pytest.raises(InputError, match=words):
        await world.ask(options=options)
    assert not world.asked


@virtual
async def test_a_key_in_an_option_is_masked_and_a_review_takes_no_options():
    world, key = World(), f"sk-ant-api03-{'a1B2' * 10}"
    await world.ask(options=["Redis", f"SQS with {key}"])
    assert not any(key in asked.prompt for asked in world.asked)
    with pytest.raises(InputError, match="options"):
        await World().ask(options=OPTIONS, mode="review")
