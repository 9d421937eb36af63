"""allheard through its Python API. The settings in `ALLHEARD_HOME` name the server and the panel."""

from contextlib import asynccontextmanager

from allheard.core import connect, verdict_of
from benchmarks.job import question


@asynccontextmanager
async def opened(url):
    async with connect() as engine:

        async def discuss(case, resume=False):
            discussion = await engine.ask(question(case))
            turns = [turn for round_ in discussion.rounds for turn in round_.turns]
            return verdict_of(discussion).decision, [turn.answer.text for turn in turns if turn.answer]

        yield discuss
