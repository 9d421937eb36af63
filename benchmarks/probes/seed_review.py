"""Stores one review of a diff, with a finding on its last file: `LINES FILES`. It prints the id."""

import asyncio
import json
import sys

from allheard.core import connect

_HUNK = 50


def diff_of(lines, files):
    def hunk(start):
        rows = (f"{' +'[n % 5 < 2]}tax(n, {n})\n" for n in range(start, start + _HUNK))
        return f"@@ -{start},{_HUNK * 3 // 5} +{start},{_HUNK} @@ def pay(order):\n{''.join(rows)}"

    body = "".join(hunk(1 + 2 * start) for start in range(0, lines // files, _HUNK))
    names = (f"shop/pay_{number}.py" for number in range(files))
    return "".join(f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n{body}" for name in names)


async def main(lines, files):
    async def model(_request):
        line = 2 * (lines // files - _HUNK) + 20
        finding = f"[FINDING: major] shop/pay_{files - 1}.py:{line} - Question 1: the tax is added twice."
        return f"{finding}\n\n[POSITION: SUPPORT] - It holds up."

    async with connect(providers={"local": model}) as engine:
        review = await engine.review(diff_of(lines, files), title="Question 1: move the tax")
    print(json.dumps(review.id))


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
