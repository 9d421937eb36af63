"""Runs a module's `main`, and notes how late the event loop of its Textual app is: `MODULE ARGUMENT...`.

Each line of lag.txt has the time at which a short sleep was due to end, and the seconds that it ended late.
"""

import asyncio
import sys
import time
from importlib import import_module

from textual.app import App

TICK = 0.005
_run_async = App.run_async


async def _watch():
    with open("lag.txt", "w", buffering=1) as file:
        while True:
            due = time.monotonic() + TICK
            await asyncio.sleep(TICK)
            print(due, time.monotonic() - due, file=file)


async def _run_watched(app, **options):
    watching = asyncio.create_task(_watch())
    try:
        return await _run_async(app, **options)
    finally:
        watching.cancel()


if __name__ == "__main__":
    App.run_async = _run_watched
    import_module(sys.argv.pop(1)).main()
