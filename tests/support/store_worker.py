"""A process that runs discussions: `python -m tests.support.store_worker SEED AT_ONCE EACH`.

It prints a line for each answer that it has seen as done.
"""

import asyncio
import os
import sys
from random import Random

from allheard.core import Brief, connect
from allheard.core.discussion.events import Answered


async def main(seed, at_once, each):
    random = Random(seed)

    async def expert(request):
        await asyncio.sleep(random.uniform(0, 0.01))
        position = "PROPOSAL" if request.model == "lead" else random.choice(["SUPPORT", "OBJECTION"])
        return f"{random.getrandbits(64):x} {'word ' * random.randrange(1500)}\n\n[POSITION: {position}]"

    async def run(engine):
        for _ in range(each):
            models = [f"own/{name}" for name in ("lead", "one", "two", "three")]
            name = await engine.start(Brief(f"Question {random.getrandbits(64):x}?", models=models))
            async for update in engine.follow(name, text=False):
                for event in update.events:
                    if isinstance(event, Answered):
                        os.write(1, f"{name} {event.task} {event.answer.text.split()[0]}\n".encode())
                if update.discussion.state != "running":
                    break

    os.write(1, b"ready\n")
    async with connect(providers={"own": expert}) as engine:
        await asyncio.gather(*(run(engine) for _ in range(at_once)))
    sys.exit(" ".join(engine.notices) or 0)


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
