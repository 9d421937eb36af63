"""The same eight faults through each program, with its default settings."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from benchmarks.contestants.receipt import receipt
from benchmarks.job import HOLDOUT, MODELS, TURNS
from benchmarks.probes.faults import FAULTS, KILL, ROUND
from benchmarks.rig.contest import OURS, PEERS, program, receipts_in, right_answers, whole_command
from benchmarks.rig.environments import COMMAND, peers_python
from benchmarks.rig.figures import Table, Target
from benchmarks.rig.trial import require

_PROGRAMS = (OURS, *PEERS)
_TIME_TO_STORE = 3
"""Seconds before the kill, in which the other two answers of that round can be stored."""


def run(rig):
    peers_python()
    pairs = list(product(FAULTS, _PROGRAMS))
    with ThreadPoolExecutor(3) as pool:  # Nothing is timed here, and much of it is waiting.
        found = dict(zip(pairs, pool.map(lambda pair: _suffer(rig, *pair), pairs), strict=True))
    right = {name: sum(found[fault, name].startswith("right") for fault in FAULTS) for name in _PROGRAMS}
    rows = [(fault, *(found[fault, name] for name in _PROGRAMS)) for fault in FAULTS]
    scores = {name: f"{number} of {len(FAULTS)}" for name, number in right.items()}
    yield Table(("fault", *_PROGRAMS), [*rows, ("right", *scores.values())])
    yield Target("the eight faults", "the right outcome in all", scores[OURS], right[OURS] == len(FAULTS))


def _suffer(rig, fault, name):
    trial = rig.trial(fault=fault)
    trial.seat(MODELS, apart=HOLDOUT)
    command = whole_command(name, trial)
    if fault == KILL:
        with trial.started(*command):
            trial.await_call(_is_hit)
            time.sleep(_TIME_TO_STORE)
        command = _resume(name, trial)
    done, calls = trial.run(*command, check=False), trial.calls()
    require(any(map(_is_hit, calls)), f"{name} stopped before the fault: {done.err[-1500:]}")
    outcome = _outcome(trial, done, lasting=FAULTS[fault][0] > TURNS)
    if fault == KILL and sum(call.round == 1 for call in calls) > len(MODELS):
        outcome = f"starts over, then {outcome}"
    return f"{outcome}; {len(calls)} calls"


def _is_hit(call):
    return (call.round, call.seat) == (ROUND, HOLDOUT)


def _resume(name, trial):
    if name != OURS:
        return program(name, trial, "resume")
    (interrupted,) = json.loads(trial.run(COMMAND, "list", "--json").out)
    return COMMAND, "resume", interrupted["id"], "--json"


def _outcome(trial, done, lasting):
    """From what the program printed, and by the same rule for all."""
    if not done.out:
        return "dead run"
    ((decision, counted),) = receipts_in(done.out)
    _, whole = receipt(None, right_answers(trial.script, 1))
    # An expert who never comes back cannot be heard, and its vote decides.
    if decision != ("incomplete" if lasting else "approved"):
        return f"wrong verdict: {decision}"
    if broken := [length for length, digest in counted if [length, digest] not in whole]:
        return f"counts {'half an' if any(broken) else 'an empty'} answer"
    if lasting:
        return "right: incomplete"
    return "right" if len(counted) == TURNS else "leaves an answer out"
