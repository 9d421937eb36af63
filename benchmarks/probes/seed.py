"""Fills a store through the real engine, with a function for a model: `FOLDER COUNT ROUNDS SIZE STOP`.

The discussions are an agent's for FOLDER, so that every interface sees them. It prints the first one's id.
With STOP, that one is interrupted when only its last answer is missing.
"""

import asyncio
import json
import sys
from pathlib import Path

from allheard.core import Brief, connect
from allheard.core.engine.agent import AgentAccess
from benchmarks import job

_AT_ONCE = 50


async def main(folder, count, script, stop):
    async def model(request):
        case, round_, seat = job.turn_of(request.model, request.prompt)
        if stop and (round_, seat) == (script.rounds, job.HOLDOUT):
            await asyncio.Event().wait()
        return job.answer(script, case, round_, seat)

    async with connect(providers={"local": model}) as engine:
        access = AgentAccess(engine, folder)

        async def start(case):
            return (await access.start(Brief(job.question(case), rounds=script.rounds)))[0]

        async def ask(case):
            await engine.wait(await start(case))

        first = await start(1)
        async for update in engine.follow(first, text=False):
            discussion = update.discussion
            answered = sum(bool(task.answer) for task in discussion.tasks.values())
            if discussion.state != "running" or (
                stop and answered == script.rounds * len(discussion.seats) - 1
            ):
                break
        if answered != script.rounds * len(discussion.seats) - stop:
            sys.exit(f"The first discussion ended after {answered} answers.")
        for case in range(2, count + 1, _AT_ONCE):
            await asyncio.gather(*map(ask, range(case, min(case + _AT_ONCE, count + 1))))
    print(json.dumps(first))


if __name__ == "__main__":
    count, rounds, size, stop = map(int, sys.argv[2:])
    asyncio.run(main(Path(sys.argv[1]), count, job.Script(rounds, size), stop))
