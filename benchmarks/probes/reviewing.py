"""Times a review of the working directory's change, with look-ups and a check: `SECONDS` for each reply."""

import asyncio
import json
import sys
import time
from collections import Counter

from allheard.core import connect, verdict_of
from benchmarks import job

_FINDING = "[FINDING: blocker] pay.py:3 - The retry charges the customer twice.\n> try: return charge(order)"


async def main(delay):
    calls = Counter()

    async def model(request):
        calls[request.model] += 1
        await asyncio.sleep(delay)
        if "said to be" in request.prompt:
            return "[F1: blocker] - A time-out may hide a charge."
        if "<look_up>" not in request.prompt:
            return "[NEED: charge]"
        if "def charge" not in request.prompt:
            sys.exit("The look-up did not find the function.")
        if request.model == job.MODELS[job.HOLDOUT]:
            return f"{_FINDING}\n\n[POSITION: OBJECTION] - It loses money."
        return "[POSITION: SUPPORT] - It holds up."

    async with connect(providers={"local": model}) as engine:
        began = time.perf_counter()
        review = await engine.review(diff="", repo=True)
        seconds = time.perf_counter() - began
    if verdict_of(review).blocks != ("F1",) or sorted(calls.values()) != [2, 3, 3, 3]:
        sys.exit(f"The review did not take its path: {calls}, {verdict_of(review)}")
    print(json.dumps(seconds))


if __name__ == "__main__":
    asyncio.run(main(float(sys.argv[1])))
