"""What the input costs with 200 KB of material, on a server that bills by the vendors' rules for caching."""

import json
from random import Random

from benchmarks import job
from benchmarks.rig.contest import BEFORE, OURS, PEERS, program
from benchmarks.rig.environments import COMMAND, first_release
from benchmarks.rig.figures import Table, Target, times
from benchmarks.rig.trial import require
from tests.support.billing import BYTES_PER_TOKEN, Bill
from tests.support.model_server import ModelServer

SIZE, SEATS = 200_000, 5
ONE_MODEL = {
    "Claude": ("anthropic", "claude-sonnet-5-5"),
    "GPT-5.6 and later": ("openai", "gpt-6-sol"),
    "older GPT": ("openai", "gpt-4.1-2025-04-14"),
}
MIXED = ("claude-opus-5-5", "claude-sonnet-5-5", "gpt-6-sol", "gpt-6-astra", "gpt-4.1-2025-04-14")


def run(rig):
    blind, rounds = (
        {
            name: [_cost(rig, name, mode, kind, [model] * SEATS) for kind, model in ONE_MODEL.values()]
            for name in names
        }
        for mode, names in (("review", (OURS, BEFORE)), ("ask", (OURS, BEFORE, *PEERS)))
    )
    for title, found in (("five blind votes", blind), ("three rounds of five", rounds)):
        rows = [
            (name, *(times(bill.input_cost * BYTES_PER_TOKEN / SIZE) for bill in bills))
            for name, bills in found.items()
        ]
        yield Table((title, *ONE_MODEL), rows)
    worst = max(bill.input_cost / bill.calls[0].read for bill in blind[OURS])
    yield Target(
        "input cost of five blind votes on one model", "at most 2x one call", times(worst), worst <= 2
    )
    # The first release got the older models' cache for nothing, from its second round on.
    share = max(
        ours.input_cost / old.uncached_cost for ours, old in zip(rounds[OURS], rounds[BEFORE], strict=True)
    )
    yield Target(
        "input cost of three rounds of five on one model",
        "at most a quarter of 15 uncached calls",
        times(share),
        share <= 0.25,
    )
    bills = [_cost(rig, OURS, mode, "openai", MIXED) for mode in ("review", "ask")]
    extra = max(bill.input_cost / bill.uncached_cost for bill in bills)
    yield Target(
        "input cost of five different models", "at most 1.1x that without caching", times(extra), extra <= 1.1
    )


def _cost(rig, name, mode, kind, models):
    trial, words = rig.trial(), Random(1)
    lines = (" ".join(words.choices(job.WORDS, k=14)) for _ in range(SIZE // 50))
    (material := trial.home / "material.txt").write_text("\n".join(lines)[:SIZE])

    def reply(call):
        number = len(bill.calls)
        if mode == "review":
            return job.answer(job.Script(rounds=1), 1, 1, f"voter{number}")
        return job.answer(
            job.Script(), 1, number // SEATS + 1, f"voter{number}" if number % SEATS else job.LEAD
        )

    with ModelServer() as server:
        server.default = bill = Bill(reply, reading_time=0.2)
        if name in PEERS:  # They reach every model through OpenAI's protocol, as through a gateway.
            trial.url = server.base_url()
            trial.environment["ONE_MODEL"] = json.dumps([models[0], str(material)])
            trial.run(*program(name, trial))
        else:
            (trial.home / "config.toml").write_text(server.toml("work", kind, price_list=kind))
            if name == BEFORE:
                trial.environment["PYTHONPATH"] = str(first_release())
            given = (material,) if mode == "review" else (job.question(1), "-f", material)
            seats = (part for model in models for part in ("-m", f"work/{model}"))
            trial.run(COMMAND, mode, *given, *seats, "--budget", 100, "--json")
    calls = SEATS * (1 if mode == "review" else job.ROUNDS)
    whole = [tokens for tokens in bill.calls if tokens.read >= SIZE // BYTES_PER_TOKEN - 10]
    require(len(whole) == len(bill.calls) == calls, f"{name} made {len(whole)} whole calls, not {calls}.")
    return bill
