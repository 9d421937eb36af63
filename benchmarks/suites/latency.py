"""Time to the verdict, with models that take a second to answer."""

from benchmarks.job import ROUNDS
from benchmarks.rig.contest import EVERYONE, OURS, PRICED, compete
from benchmarks.rig.figures import Table, Target, duration


def run(rig):
    delay = rig.size(1, 0.1)
    path = 2 * ROUNDS * delay  # In each round the lead, then the voters at once.
    repeats = {name: 3 if name == OURS else 1 for name in EVERYONE}
    found = rig.medians(lambda name: compete(rig, name, "cold", delay=delay), EVERYONE, repeats)

    def cells(seconds):
        return duration(seconds), f"{seconds / path:.3f}x"

    yield Table(
        ("program", "question to verdict", "against the critical path", "whole process", "against it"),
        [(name, *cells(each["wall"]), *cells(each["process"])) for name, each in found.items()],
    )
    ours, priced = (found[name]["wall"] / path for name in (OURS, PRICED))
    yield Target(
        f"time to the verdict, with models that take {delay} s",
        "at most 1.05x the critical path",
        f"{ours:.3f}x; with prices {priced:.3f}x",
        ours <= 1.05,
    )
