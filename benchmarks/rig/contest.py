"""Running the job in a contestant, and checking that it really did all of it."""

import json
import os
import sys
from collections import Counter

from benchmarks import job
from benchmarks.contestants.receipt import receipt
from benchmarks.rig.environments import COMMAND, ROOT, first_release, peers_python
from benchmarks.rig.trial import require

OURS, PRICED, FLOOR, LANGGRAPH = "allheard", "allheard, with prices", "the floor", "LangGraph"
PEERS = {LANGGRAPH: "langgraph", "AutoGen": "autogen", "pydantic-ai": "pydantic_ai"}
UNPRICED_YET = "allheard, first use of a price"
BEFORE = "allheard 0.1.0"
_MODULES = {OURS: "allheard", PRICED: "allheard", FLOOR: "floor", **PEERS}
EVERYONE = tuple(_MODULES)


def program(name, trial, mode="cold", count=1):
    python = peers_python() if name in PEERS else sys.executable
    return (
        python,
        "-m",
        "benchmarks.contestants",
        _MODULES[OURS if name == BEFORE else name],
        trial.url,
        mode,
        count,
    )


def whole_command(name, trial):
    """One discussion as its user would start it: for allheard, the real command."""
    return (
        (COMMAND, "ask", job.question(1), "--json")
        if name in (OURS, PRICED, UNPRICED_YET)
        else program(name, trial)
    )


def receipts_in(out):
    printed = json.loads(out)
    if "receipts" in printed:
        return printed["receipts"]
    turns = [turn for round_ in printed["rounds"] for turn in round_["turns"]]
    return [receipt(printed["verdict"]["decision"], [t["text"] for t in turns if t["status"] == "answered"])]


def right_answers(script, case):
    return [job.answer(script, case, n, seat) for n in range(1, script.rounds + 1) for seat in job.MODELS]


def check(name, trial, out, count=1):
    """Each turn was asked once, with the answers before it, and every byte of each answer arrived."""
    calls, cases = [call for call in trial.calls() if call.case], range(1, count + 1)
    rounds = range(1, trial.script.rounds + 1)
    wanted = Counter((case, n, seat) for case in cases for n in rounds for seat in job.MODELS)
    require(Counter(call[:3] for call in calls) == wanted, f"{name} made {len(calls)} calls, not the job's.")
    require(all(call.informed for call in calls), f"{name} did not stream, or left answers out of a prompt.")
    right = [receipt("approved", right_answers(trial.script, case)) for case in cases]
    require(receipts_in(out) == right, f"{name} did not end with the job's answers and verdict.")


def compete(rig, name, mode, count=1, **script):
    """The figures of one checked run. In the mode `whole`, only those of the process."""
    trial = rig.trial(**script)
    trial.seat(job.MODELS, priced=name in (PRICED, UNPRICED_YET))
    if name == PRICED:  # As after any earlier start, or `doctor`, the prices have been looked up once.
        trial.run(COMMAND, "ask", job.question(1), "--dry-run")
    if name == BEFORE:
        trial.environment["PYTHONPATH"] = os.pathsep.join(map(str, (first_release(), ROOT)))
    before = trial.server_cpu()
    done = trial.run(*(whole_command(name, trial) if mode == "whole" else program(name, trial, mode, count)))
    server = trial.server_cpu() - before
    check(name, trial, done.out, count)
    figures = {"process": done.seconds, "process cpu": done.cpu, "megabytes": done.megabytes}
    if mode == "whole":
        return figures | {"server": server / done.seconds}
    inside, turns = json.loads(done.out), count * job.TURNS
    return figures | {
        "wall": inside["wall"],
        "cpu per turn": inside["cpu"] / turns,
        "turns a second": turns / inside["wall"],
        "server": server * turns / len(trial.calls()) / inside["wall"],
    }
