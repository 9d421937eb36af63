"""Agendas at scale, through the real command, under a limit of 1,024 open files."""

import asyncio
import time
from collections import Counter

from allheard.core import connect
from benchmarks.rig import inputs
from benchmarks.rig.environments import COMMAND
from benchmarks.rig.figures import Table, Target, duration, megabytes, number, times
from benchmarks.rig.lag import lags_of
from benchmarks.rig.terminal import on_terminal
from benchmarks.rig.trial import probe, require

_LIMITED = "/bin/sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh"
_FATES = ("answered", "caught up", "in the inbox", "lost")


def run(rig):
    yield _at_once(rig, rig.size(1000, 100))
    yield from _in_a_row(rig, rig.size(3000, 200))


def run_headless(trial):
    done = trial.run(*_LIMITED, COMMAND, "agenda", "agenda.toml", check=False)
    require(done.code in (0, 4), f"The agenda exited {done.code}: {done.err[-1500:]}")
    return done


async def account(trial):
    """Every turn is answered, caught up in a later round, or open in the inbox. Anything else is lost."""
    found = Counter()
    async with connect(trial.home) as engine:
        inbox = {each.id for each in await engine.history.inbox()}
        for summary in await engine.history.summaries():
            discussion = await engine.load(summary.id)
            found[summary.verdict.decision if summary.state == "finished" else summary.state] += 1
            for turn in (turn for each in discussion.rounds for turn in each.turns):
                fate = "caught up" if turn.carried else "in the inbox" if turn.id in inbox else "lost"
                found["answered" if turn.answer else fate] += 1
                found.update(f"calls {attempt.outcome}" for attempt in turn.attempts)
    return found


def _at_once(rig, items):
    rows = []
    for name, measure in (("headless", _headless), ("in the dashboard", _attended)):
        trial = inputs.agenda(rig, items, parallel=items, failing=0.1).trial
        cells, found = measure(trial), asyncio.run(account(trial))
        require(found["approved"] + found["incomplete"] == items, f"Not all items finished: {found}")
        rows.append((name, *cells, *(f"{found[fate]:,}" for fate in _FATES)))
    return Table((f"{items:,} at once", "time", "peak memory", "lag: median, p99, longest", *_FATES), rows)


def _headless(trial):
    done = run_headless(trial)
    return duration(done.seconds), megabytes(done.megabytes), ""


def _attended(trial):
    began = time.monotonic()
    with on_terminal(
        trial, *_LIMITED, *probe("lag"), "allheard.tui.cli", "agenda", "agenda.toml"
    ) as terminal:
        seconds = terminal.seconds_until("finished|waiting for you")
    return duration(seconds), "", ", ".join(map(duration, lags_of(trial, began).values()))


def _in_a_row(rig, most):
    rows, memory = [], []
    for items in (most // 10, most):
        given = inputs.agenda(rig, items, parallel=16)
        done = run_headless(given.trial)
        given.check_calls()
        with (given.folder / "decisions.md").open() as file:
            sections = sum(line.startswith("<!-- allheard begin") for line in file)
        require(sections == items, f"{sections} of {items} reports were written.")
        rows.append(
            (f"{items:,}", duration(done.seconds), number(items / done.seconds), megabytes(done.megabytes))
        )
        memory.append(done.megabytes)
        given.trial.discard()
    yield Table(("items, 16 at a time", "time", "items a second", "peak memory"), rows)
    growth = memory[1] / memory[0]
    yield Target("an agenda's memory, with ten times the items", "at most 1.1x", times(growth), growth <= 1.1)
