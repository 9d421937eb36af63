"""The store's speed: `python -m benchmarks.store commits|lists`."""

import asyncio
import statistics
import sys
import time
from contextlib import AsyncExitStack
from functools import partial
from itertools import accumulate
from random import Random
from tempfile import TemporaryDirectory

from allheard.core import Fault, FaultError, connect

MODELS = [f"own/{name}" for name in ("lead", "one", "two", "three")]
RANDOM = Random(1)
WORDS = [
    "postgres",
    *("".join(RANDOM.choices("etaoinshrdlucmfw", k=RANDOM.randint(3, 9))) for _ in range(20_000)),
]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
ANSWERS = [" ".join(RANDOM.choices(WORDS, cum_weights=WEIGHTS, k=290)) for _ in range(500)]


async def expert(request):
    """2 KB, and an objection, so that every round is used."""
    await asyncio.sleep(0)
    if request.model == "down":
        raise FaultError(Fault("refused"))
    return f"{RANDOM.choice(ANSWERS)}\n\n[POSITION: {'PROPOSAL' if request.model == 'lead' else 'OBJECTION'}]"


async def commits():
    for at_once in (1, 200, 1000):
        with TemporaryDirectory() as home:
            async with connect(home, providers={"own": expert}) as engine:
                began, worked = time.perf_counter(), time.process_time()
                await asyncio.gather(*(engine.ask(f"Question {n}?", models=MODELS) for n in range(at_once)))
                took, used, turns = time.perf_counter() - began, time.process_time() - worked, at_once * 12
        print(
            f"{at_once:>5} at once: {turns / took:6.0f} turns/s, {used / turns * 1000:.2f} ms of CPU a turn"
        )


async def fill(engine, discussions):
    for first in range(0, discussions, 500):
        questions = [
            f"Question {n} about {'zebrafish' if n == 3 else 'queues'}?"
            for n in range(first, min(discussions, first + 500))
        ]
        await asyncio.gather(
            *(engine.ask(each, models=[*MODELS, "own/down"], rounds=1) for each in questions)
        )


async def lists():
    async with AsyncExitStack() as stack:
        histories = []
        for discussions in (10, 10_000):
            home = stack.enter_context(TemporaryDirectory())
            async with connect(home, providers={"own": expert}) as engine:
                await fill(engine, discussions)
            histories.append((await stack.enter_async_context(connect(home))).history)
        cases = {
            "latest": lambda history: history.summaries(limit=10),
            "inbox": lambda history: history.inbox(10),
        }
        for words in (
            "postgres",
            "zebrafish",
            "queues postgres",
            "zebrafish postgres",
            "zebra",
            "postg",
            "p",
        ):
            cases[f"search {words}"] = partial(lambda words, h: h.summaries(search=words, limit=10), words)
        for name, case in cases.items():
            times = [], []
            for _ in range(200):
                for history, taken in zip(histories, times, strict=True):
                    began = time.perf_counter()
                    await case(history)
                    taken.append(time.perf_counter() - began)
            few, many = (statistics.median(taken) * 1000 for taken in times)
            print(f"{name:<26} 10: {few:.2f} ms   10,000: {many:.2f} ms   {many / few:.1f}x")


if __name__ == "__main__":
    asyncio.run({"commits": commits, "lists": lists}[sys.argv[1]]())
