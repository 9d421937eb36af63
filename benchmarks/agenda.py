"""Agendas at scale, through the real command, under a limit of 1,024 open files.

python -m benchmarks.agenda load [ITEMS]      all at once with 10% of the calls failing, and a dashboard
                                              watching from another process
python -m benchmarks.agenda attended [ITEMS]  the same, run by the dashboard itself
python -m benchmarks.agenda length [ITEMS]    a tenth of the items, then all, 16 at a time into one file
"""

import asyncio
import gc
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from allheard.core import connect
from allheard.core.engine.agenda import open_agenda

SEATS = ("architect", "coder", "reviewer", "security")
OPEN_FILES = 1024
TICK = 0.01


@contextmanager
def bench(items, parallel, failing, *, defaults="", settings=""):
    """A home with a panel on its own server. Gives the agenda, and the server's counts once it is left."""
    command = [sys.executable, str(Path(__file__).with_name("agenda_server.py")), str(failing)]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        url = f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        experts = "".join(f'[experts.{name}]\nmodel = "work/{name}"\n' for name in SEATS)
        provider = f'[providers.work]\nkind = "openai"\nbase_url = "{url}"\n'
        Path(folder, "config.toml").write_text(provider + experts + settings)
        with (path := Path(folder, "agenda.toml")).open("w") as file:
            file.write(f"parallel = {parallel}\n[defaults]\n{defaults}\n")
            file.writelines(f'[[item]]\nid = "q{n}"\nquestion = "Move queue {n}?"\n' for n in range(items))
        served = Counter()
        yield path, served
        served.update(json.loads(server.communicate()[0]))


def start(path):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))

    environment = {"HOME": str(path.parent), "ALLHEARD_HOME": str(path.parent), "PATH": os.defpath}
    with path.with_name("out").open("w") as out:
        command = [sys.executable, "-m", "allheard.tui", "agenda", str(path)]
        return subprocess.Popen(command, env=environment, stdout=out, stderr=out, preexec_fn=limit)


def measure(process):
    """By sampling: the peak that the system reports includes this process, which it was forked from."""
    import psutil

    began, watched, peak, files, cpu = time.monotonic(), psutil.Process(process.pid), 0, 0, 0
    while process.poll() is None:
        try:
            peak, files = max(peak, watched.memory_info().rss), max(files, watched.num_fds())
            cpu = sum(watched.cpu_times()[:2])
        except psutil.Error:
            pass  # It has just ended.
        time.sleep(0.05)
    seconds = round(time.monotonic() - began, 1)
    return {
        "code": process.returncode,
        "seconds": seconds,
        "cpu": round(cpu, 1),
        "MB": peak >> 20,
        "files": files,
    }


async def account(path):
    """Every turn is answered, caught up in a later round, or open in the inbox. Anything else is lost."""
    found = Counter(lost=0)
    async with connect(path.parent) as engine:
        inbox = {each.id for each in await engine.history.inbox()}
        for summary in await engine.history.summaries():
            discussion = await engine.load(summary.id)
            found[summary.verdict.decision if summary.state == "finished" else summary.state] += 1
            for turn in (turn for each in discussion.rounds for turn in each.turns):
                fate = "caught up" if turn.carried else "in the inbox" if turn.id in inbox else "lost"
                found["answered" if turn.answer else fate] += 1
                found.update(f"calls {attempt.outcome}" for attempt in turn.attempts)
    return found


async def watch(path, is_over, *, runs_it=False):
    """How late a timer is on the event loop of a dashboard that shows the agenda, in milliseconds."""
    from allheard.tui.app import Dashboard

    gc.set_threshold(50_000)  # As `run_dashboard` does, which needs a terminal.
    gc.freeze()
    lags = []
    async with connect(path.parent, attended=True) as engine:
        agenda = await open_agenda(engine, path)
        async with Dashboard(engine, agenda=agenda).run_test(size=(120, 40)):
            await asyncio.sleep(0.5)
            running = agenda.run() if runs_it else None
            while not (running.done() if running else is_over()):
                before = time.monotonic()
                await asyncio.sleep(TICK)
                lags.append(time.monotonic() - before - TICK)
    lags.sort()
    shares = {"median": 0.5, "p99": 0.99, "worst": 1}
    return {f"lag {name}": round(1000 * lags[int(share * (len(lags) - 1))]) for name, share in shares.items()}


async def load(items, *, watched=True, settings=""):
    with bench(items, items, 0.1, settings=settings) as (path, served), start(path) as process:
        measuring = asyncio.create_task(asyncio.to_thread(measure, process))
        lags = await watch(path, measuring.done) if watched else {}
        return await measuring | lags, await account(path), served


async def attended(items):
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    with bench(items, items, 0.1) as (path, served):
        began = time.monotonic()
        lags = await watch(path, None, runs_it=True)
        return {"seconds": round(time.monotonic() - began, 1)} | lags, await account(path), served


async def length(items):
    figures = []
    for size in (items // 10, items):
        with bench(size, 16, 0, defaults='output = "decisions.md"') as (path, _), start(path) as process:
            figures.append({"items": size, **measure(process)})
            with path.with_name("decisions.md").open() as file:
                figures[-1]["sections"] = sum(line.startswith("<!-- allheard begin") for line in file)
    return figures


if __name__ == "__main__":
    check, items = {"load": (load, 1000), "attended": (attended, 1000), "length": (length, 10_000)}[
        sys.argv[1]
    ]
    for figures in asyncio.run(check(int(sys.argv[2]) if sys.argv[2:] else items)):
        print(", ".join(f"{name} {value:,}" for name, value in figures.items()))
