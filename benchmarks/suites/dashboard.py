"""The real dashboard on a pseudo-terminal: its first frame, streaming, opening a discussion, and idling."""

import re
import time

from benchmarks import job
from benchmarks.interfaces import dashboard
from benchmarks.job import STREAMS
from benchmarks.rig import inputs
from benchmarks.rig.environments import COMMAND
from benchmarks.rig.figures import Table, Target, duration, percent, times
from benchmarks.rig.lag import lags_of
from benchmarks.rig.terminal import on_terminal
from benchmarks.rig.trial import probe, require

_OURS, _BARE = "allheard", "a bare Textual app"
_STOCK, _STOCK_ONE = "`MarkdownStream`", "`MarkdownStream`, showing one of the 8"
_CHUNKS_A_SECOND, _CHUNK_BYTES = 100, 20


def run(rig):
    for part in (_first_frame, _streaming, _opening, _code, _idle):
        yield from part(rig)


def _first_frame(rig):
    def measure(name):
        given = inputs.stored(rig, 10)
        with on_terminal(given.trial, *([COMMAND] if name == _OURS else probe("bare_app"))) as terminal:
            first = terminal.seconds_until(r"\w\w")
            return {
                "first": first,
                "whole": terminal.seconds_until(dashboard.LISTED if name == _OURS else "Ready"),
            }

    found = rig.medians(measure, (_OURS, _BARE), 9)
    yield Table(
        ("start", "first frame", "with its content"),
        [(name, duration(each["first"]), duration(each["whole"])) for name, each in found.items()],
    )
    first, whole = (found[_OURS][key] / found[_BARE][key] for key in ("first", "whole"))
    measured = f"{times(first)}; with the list {times(whole)}"
    yield Target("dashboard, first frame", "at most 2x a bare Textual app's", measured, first <= 2)


def _streaming(rig):
    repeats = {_OURS: 3, _STOCK: 3, _STOCK_ONE: 1}
    found = rig.medians(lambda name: _lag(rig, name, rig.size(6, 3)), repeats, repeats)
    yield Table(
        ("8 streams", "median lag", "p99 lag", "longest", "CPU"),
        [
            (name, *(duration(each[key]) for key in ("median", "p99", "longest")), percent(each["cpu"]))
            for name, each in found.items()
        ],
    )
    ratio, one = (found[name]["p99"] / found[_OURS]["p99"] for name in (_STOCK, _STOCK_ONE))
    yield Target(
        "dashboard, 8 streams of 100 chunks a second",
        "p99 lag 10x less than `MarkdownStream`",
        f"{times(ratio)}; if it shows only one, {times(one)}",
        ratio >= 10,
    )


def _lag(rig, name, seconds):
    chunks, delay = seconds * _CHUNKS_A_SECOND, 1  # The delay lets the screen come up first.
    trial = rig.trial(
        rounds=1, size=chunks * _CHUNK_BYTES, chunks=chunks, delay=delay, pause=1 / _CHUNKS_A_SECOND
    )
    trial.seat(job.voters(STREAMS), free=True)  # At an unknown price, the first call would go alone.
    (trial.home / "plan.md").write_text(job.question(1))
    if name == _OURS:
        command = "allheard.tui.cli", "review", "plan.md"
    else:
        command = "benchmarks.probes.markdown_app", trial.url, STREAMS if name == _STOCK else 1
    with on_terminal(trial, *probe("lag"), *command) as terminal:
        began = trial.await_call(bool).at + delay
        time.sleep(max(0, began - time.monotonic()))
        cpu = terminal.cpu_share(seconds - 0.1)
        drawn = len(re.findall("vacuum", terminal.text))
        require(drawn > 2 * seconds, f"{name} did not draw the text as it came: {terminal.text[-1500:]}")
        terminal.seconds_until("rollback plan|POSITION|Approved")
    require(len(trial.calls()) == STREAMS, f"{name} did not read {STREAMS} streams.")
    return lags_of(trial, began, began + seconds) | {"cpu": cpu}


def _opening(rig):
    found = rig.medians(lambda size: {"time": dashboard.show(inputs.long_discussion(rig, size))}, (3, 300), 7)
    yield Table(
        ("answers of 4 KB", "from Enter to the text"),
        [(str(n), duration(each["time"])) for n, each in found.items()],
    )
    ratio = found[300]["time"] / found[3]["time"]
    yield Target("dashboard, opening 300 answers", "at most 1.5x the time for 3", times(ratio), ratio <= 1.5)


def _code(rig):
    shapes = {"100 lines": (100, 2), "50,000 in 200 files": (50_000, 200), "50,000 in one file": (50_000, 1)}

    def measure(name):
        with dashboard.at_home(inputs.reviewed(rig, *shapes[name])) as terminal:
            terminal.press("\r")
            finding = terminal.seconds_until("Who said what")
            terminal.settle()
            terminal.press("6")
            return {"finding": finding, "change": terminal.seconds_until(r"─ shop/pay_\d+\.py ─")}

    found = rig.medians(measure, shapes, 7)
    yield Table(
        ("a review of", "from Enter to the finding", "from 6 to the change"),
        [(name, duration(each["finding"]), duration(each["change"])) for name, each in found.items()],
    )
    small, *large = found.values()
    ratio = max(each[key] / small[key] for each in large for key in small)
    yield Target(
        "dashboard, a diff of 50,000 lines", "at most 1.5x the time for 100", times(ratio), ratio <= 1.5
    )


def _idle(rig):
    seconds, shares = rig.size(10, 2), {}
    with dashboard.at_home(inputs.stored(rig, 100)) as terminal:
        shares["home"] = terminal.cpu_share(seconds)
        dashboard.open_first(terminal)
        terminal.settle()
        shares["a finished discussion"] = terminal.cpu_share(seconds)
    yield Table(("idle on", "share of a core"), [(name, percent(share)) for name, share in shares.items()])
    worst = max(shares.values())
    yield Target("dashboard, idle", "under 1% of a core", percent(worst), worst < 0.01)
