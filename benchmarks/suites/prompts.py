"""The size of the prompts over ten rounds, with answers of equal length."""

from benchmarks.job import MODELS
from benchmarks.rig.contest import OURS, check, whole_command
from benchmarks.rig.figures import Table, Target, times


def run(rig):
    trial = rig.trial(rounds=10)
    check(OURS, trial, trial.run(*whole_command(OURS, trial), "--rounds", 10).out)
    sizes = {(call.seat, call.round): call.prompt_bytes for call in trial.calls()}
    growth = {seat: sizes[seat, 10] / sizes[seat, 2] for seat in MODELS}
    yield Table(
        ("seat", "round 1", "round 2", "round 10", "10 against 2"),
        [(seat, *(f"{sizes[seat, n]:,} B" for n in (1, 2, 10)), times(growth[seat])) for seat in MODELS],
    )
    worst = max(growth.values())
    yield Target("prompt size", "round 10 at most 1.2x round 2", times(worst), worst <= 1.2)
