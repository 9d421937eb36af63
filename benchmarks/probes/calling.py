"""Times one feature of the Python API: `FEATURE SIZE FOLDER ID`.

Only the start-up counts imports and `connect`. So the others show how the work itself grows.
"""

import asyncio
import json
import sys
import time
from importlib import import_module

from benchmarks import job

_LOADED_ON_USE = (
    "providers.servers.openai",
    "evidence.gather",
    "reports.render.as_html",
    "reports.render.as_markdown",
)


def _approved(discussion):
    from allheard.core import verdict_of

    return verdict_of(discussion).decision == "approved"


async def start_up(engine, size, folder, first):
    return len(await engine.history.summaries(limit=10)) == 10


async def ask(engine, size, folder, first):
    return _approved(await engine.ask(job.question(1)))


async def resume(engine, size, folder, first):
    from allheard.core import commands

    await engine.send(first, commands.Resume())
    return _approved(await engine.wait(first))


async def list_all(engine, size, folder, first):
    return len(await engine.history.summaries()) == size


async def search(engine, size, folder, first):
    return len(await engine.history.summaries(search=job.RARE_WORD)) == 1


async def search_common(engine, size, folder, first):
    return len(await engine.history.summaries(search="postgres", limit=10)) == 10


async def show(engine, size, folder, first):
    return _approved(await engine.load(first))


async def report(engine, size, folder, first):
    from allheard.core.reports.render import render

    return render(await engine.load(first), "html", full=True).count("Case 00001") >= size


async def import_(engine, size, folder, first):
    from allheard.core.importing import import_paths

    return sum(each.new for each in await import_paths(engine, [folder])) == size


async def stats(engine, size, folder, first):
    from allheard.core.reports.metrics import collect

    return (await collect(engine.history.outlines(), since=0, now=engine.now())).discussions == size


async def evidence(engine, size, folder, first):
    discussion = await engine.ask(job.question(1), files=[folder])
    return _approved(discussion) and len(discussion.sources) == size


async def agenda(engine, size, folder, first):
    from allheard.core.agenda.run import open_agenda

    run = await open_agenda(engine, "agenda.toml")
    await run.run()
    return run.board.tally["approved"] == size


FEATURES = {
    each.__name__: each
    for each in (
        start_up,
        ask,
        resume,
        list_all,
        search,
        search_common,
        show,
        report,
        import_,
        stats,
        evidence,
        agenda,
    )
}


async def main(feature, size, folder, first):
    began = time.perf_counter()
    from allheard.core import connect

    async with connect() as engine:
        if feature != "start_up":
            for module in _LOADED_ON_USE:
                import_module(f"allheard.core.{module}")
            began = time.perf_counter()
        if not await FEATURES[feature](engine, int(size), folder, first):
            sys.exit(f"{feature} gave the wrong result.")
        print(json.dumps(time.perf_counter() - began))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
