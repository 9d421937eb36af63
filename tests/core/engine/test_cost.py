"""What a discussion costs on a server that bills as the vendors do: caching, the estimate and the budget."""

import asyncio
import json
import re
import time
from base64 import b64encode
from random import Random

import pytest

from allheard.core import Brief, connect
from allheard.core.discussion.cost import cost_of
from allheard.core.engine.run.clock import Clock, never_back
from tests.support.billing import Bill
from tests.support.model_server import Answer, Hold, Raw, case, vote
from tests.support.panels import PROPOSAL
from tests.support.stand_in import StandIn

MATERIAL = "".join(f"Line {number}: the queue keeps each job in one table.\n" for number in range(4300))
SONNET = "claude-sonnet-5-5"
VENDORS = [
    ("anthropic", SONNET),
    ("openai", "gpt-6-sol"),
    ("openai", "gpt-5"),
    ("openai", f"anthropic/{SONNET}"),
]


@pytest.fixture
def hosted(home, server):
    def configure(kind="anthropic", more="", **fields):
        fields = fields or {"price_list": kind}
        (home / "config.toml").write_text(server.toml("work", kind, **fields) + more)

    configure()
    return configure


async def discussed(brief):
    """The discussion, and what the user was told that it would cost."""
    async with connect() as engine:
        prepared = await engine.prepare(brief)
        told = engine.preflight(prepared).cost
        return await engine.wait(await engine.start(prepared)), told


def review(models, text=MATERIAL, **options):
    return Brief(text, mode="review", models=[f"work/{model}" for model in models], **options)


def assert_inside(estimate, discussion):
    least, most = map(float, re.search(r"\$([\d.]+) to \$([\d.]+),", estimate).groups())
    assert least <= discussion.spent <= most


@pytest.mark.parametrize(("kind", "model"), VENDORS)
async def test_five_blind_votes_on_one_model_cost_less_than_two_calls(kind, model, hosted, server):
    hosted(kind)
    server.default = bill = Bill(lambda call: vote())
    discussion, estimate = await discussed(review([model] * 5))
    assert len(bill.calls) == 5 and bill.input_cost <= 2 * bill.calls[0].read
    assert len({call.system for call in server.calls()}) == 1 and len({c.prompt for c in server.calls()}) == 5
    assert_inside(estimate, discussion)
    cost = cost_of(discussion.tasks.values())
    assert cost.saved > cost.dollars and "caching saved $0." in cost.with_saving


@pytest.mark.parametrize(
    "models", [[SONNET] * 5, [f"claude-{name}" for name in ("opus-5", "sonnet-5", "fable-5")]]
)
async def test_three_rounds_cost_a_quarter_on_one_model_and_no_more_on_several(models, hosted, server):
    long_concern = vote("CONCERN", text="It needs a plan for the rollback. " * 60)
    server.default = bill = Bill(lambda call: PROPOSAL if "You lead" in call.prompt else long_concern, 0.02)
    discussion, estimate = await discussed(Brief(MATERIAL, models=[f"work/{m}" for m in models], budget=50))
    assert len(bill.calls) == 3 * len(models)
    assert bill.input_cost <= bill.uncached_cost * (0.25 if len(set(models)) == 1 else 1)
    assert_inside(estimate, discussion)


async def test_checks_read_the_cache_of_the_votes_and_stay_inside_the_estimate(hosted, server):
    def reply(call):
        if "<finding>" in call.prompt:
            return "[F1: blocker] - it does lose jobs"
        found = "[FINDING: blocker] - A restart loses every job." if not bill.calls else "It is sound."
        return vote("SUPPORT" if bill.calls else "OBJECTION", text=found)

    server.default = bill = Bill(reply, 0.02)
    discussion, estimate = await discussed(review([SONNET] * 5))
    assert len(bill.calls) == 9 and all(tokens.cached for tokens in bill.calls[1:])
    assert_inside(estimate, discussion)


@pytest.mark.parametrize(
    ("text", "first", "goes_on"),
    [
        (MATERIAL, Hold(Answer(vote()), after=1), True),
        (MATERIAL, case("anthropic-overloaded"), True),
        ("A small change.", Hold(vote()), True),
        (MATERIAL, Hold(vote()), False),
    ],
    ids=["first token", "failure", "small prompt", "never begins"],
)
async def test_seats_wait_for_the_first_token_at_most(text, first, goes_on, hosted, server, monkeypatch):
    monkeypatch.setattr("allheard.core.engine.run.attempt.LONGEST_WAIT", 60 if goes_on else 0.2)
    server.script(SONNET, first, Hold(vote()))
    async with connect() as engine:
        await engine.start(await engine.prepare(review([SONNET] * 3, text)))
        calls = await server.until_called(count=3)
    assert goes_on or calls[1].at - calls[0].at > 0.1


async def test_dense_text_stays_inside_the_estimate_and_the_budget(hosted, server):
    dense = b64encode(Random(1).randbytes(150_000)).decode()
    models = ["claude-opus-5", "claude-opus-5-5", "claude-opus-4-8", "claude-opus-4-7", "claude-opus-5-6"]
    server.default = Bill(lambda call: vote(), 0, bytes_per_token=1)
    discussion, estimate = await discussed(review(models, dense, budget=50))
    assert_inside(estimate, discussion)
    discussion, _ = await discussed(review(models, dense, budget=3))
    assert discussion.state == "interrupted" and 0 < discussion.spent <= 3


async def test_a_long_text_is_not_refused_for_what_it_would_cost_if_it_were_dense(hosted, server):
    server.default = Bill(lambda call: vote(), 0)
    discussion, _ = await discussed(review(["claude-opus-5"] * 2, MATERIAL * 4, budget=4))
    assert discussion.state == "finished"


async def test_a_small_budget_lowers_the_output_limit_before_it_stops_a_call(hosted, server):
    discussion, _ = await discussed(review(["claude-opus-5"] * 2, "A change.", budget=0.3))
    assert (discussion.state, {call.body["max_tokens"] for call in server.calls()}) == ("finished", {8192})


async def test_without_a_price_one_call_goes_first(hosted, server):
    hosted("openai", billing="metered")
    chunk = {"choices": [{"delta": {"content": vote()}, "finish_reason": "stop"}], "usage": {"cost": 2}}
    server.default = Raw(body=f"data: {json.dumps(chunk)}\n\n")
    discussion, _ = await discussed(review([f"house-{number}" for number in range(8)], "A change."))
    assert (discussion.state, discussion.spent) == ("interrupted", 4)


async def test_a_server_that_states_no_costs_makes_nobody_wait_again(hosted, server):
    hosted("openai", billing="metered")
    await discussed(review(["house"] * 2, "A change."))
    server.default = Hold(vote())
    async with connect() as engine:
        await engine.start(await engine.prepare(review(["house"] * 3, "Another change.")))
        assert len(await server.until_called(count=5)) == 5


async def test_the_budget_holds_for_a_program_that_is_logged_in_with_a_key(home, tmp_path):
    (home.parent / ".codex").mkdir()
    (home.parent / ".codex" / "auth.json").write_text('{"OPENAI_API_KEY": "dummy"}')
    StandIn(tmp_path, "codex")
    (home / "config.toml").write_text(f'[providers.codex]\ncommand = ["{tmp_path / "program"}"]')
    discussion, estimate = await discussed(Brief("Why?", models=["codex/default"] * 3, budget=0.01))
    assert discussion.state == "interrupted" and not (tmp_path / "input").exists()
    assert estimate.startswith("Estimated cost $")


@pytest.mark.parametrize(
    ("mode", "given", "sent"),
    [
        ("review", None, ["high", "low", None]),
        ("ask", None, [None, "low", None]),
        ("review", "Medium", ["medium"] * 3),
    ],
)
async def test_the_discussions_effort_goes_over_an_experts_and_that_over_a_reviews(
    mode, given, sent, hosted, server
):
    seats = {"architect": "gpt-6-sol", "coder": "gpt-6-luna", "tester": "house"}
    experts = "".join(f'[experts.{name}]\nmodel = "work/{model}"\n' for name, model in seats.items())
    hosted("openai", experts.replace('luna"', 'luna"\neffort = "low"'), billing="free")
    await discussed(Brief("Why?", mode=mode, effort=given))
    assert [server.calls(model)[0].body.get("reasoning_effort") for model in seats.values()] == sent


async def test_each_cut_earns_a_higher_output_limit(hosted, server):
    server.script(SONNET, *[Answer("Half", end="length")] * 2, vote())
    await discussed(review([SONNET, "claude-opus-5"], "A change."))
    assert [call.body["max_tokens"] for call in server.calls(SONNET)] == [32_000, 64_000, 128_000]


async def test_a_model_that_thinks_hard_unseen_gets_longer_and_a_clock_set_back_no_longer(hosted, server):
    hosted(
        "openai",
        "[limits]\nresponse = 0.1\n[recovery.timeout]\nretries = 0\n"
        "[recovery]\nfinal = false\nround_end = false",
        billing="free",
    )
    server.default = Hold(vote())
    clock = Clock(lambda: time.time() - 3600 * bool(server.calls()))
    async with asyncio.timeout(30), connect(clock=clock) as engine:
        discussion = await engine.wait(await engine.start(review(["gpt-6-sol", "house"], "A change.")))
    waited = [task.failures[0].fault.detail for task in discussion.rounds[0].votes.values()]
    assert waited == ["Nothing arrived within 0.3 s.", "Nothing arrived within 0.1 s."]


def test_a_clock_that_is_set_back_and_right_again_goes_on_evenly():
    now = never_back(iter([5000, 5001, 1402, 1403, 5004, 5005, 5100]).__next__)
    assert [now() for _ in range(7)] == [5000, 5001, 5001, 5002, 5004, 5005, 5100]
