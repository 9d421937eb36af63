"""Runs the job in one contestant and prints what it took: `NAME URL MODE COUNT`.

`cold` and `resume` run one discussion in a new process. `serial` and `together` run one more first, untimed.
"""

import asyncio
import json
import sys
import time
from importlib import import_module

from benchmarks.contestants.receipt import receipt


async def main(contestant, url, mode, count):
    async with contestant.opened(url) as discuss:

        async def run(case):
            return receipt(*await discuss(case, resume=mode == "resume"))

        if mode in ("serial", "together"):
            await run(0)
        cases = range(1, count + 1)
        wall, cpu = time.perf_counter(), time.process_time()
        if mode == "together":
            receipts = await asyncio.gather(*map(run, cases))
        else:
            receipts = [await run(case) for case in cases]
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    json.dump({"wall": wall, "cpu": cpu, "receipts": receipts}, sys.stdout)


if __name__ == "__main__":
    name, url, mode, count = sys.argv[1:]
    asyncio.run(main(import_module(f"{__package__}.{name}"), url, mode, int(count)))
