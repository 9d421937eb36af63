"""One discussion as a whole process, from its start to its exit."""

from benchmarks.rig.contest import EVERYONE, OURS, PEERS, PRICED, UNPRICED_YET, compete
from benchmarks.rig.figures import Table, Target, duration, megabytes, times


def run(rig):
    found = rig.medians(lambda name: compete(rig, name, "whole"), (*EVERYONE, UNPRICED_YET), 7)
    ratios = {name: each["process"] / found[OURS]["process"] for name, each in found.items()}
    yield Table(
        ("program", "time", "against allheard", "CPU", "peak memory"),
        [
            (
                name,
                duration(f["process"]),
                times(ratios[name]),
                duration(f["process cpu"]),
                megabytes(f["megabytes"]),
            )
            for name, f in found.items()
        ],
    )
    fastest = min(PEERS, key=ratios.get)
    ratio = ratios[fastest] / ratios[PRICED]
    yield Target(
        "one headless discussion, whole process",
        "4x faster than the fastest framework",
        f"{times(ratio)} with prices; {times(ratios[fastest])} without ({fastest})",
        ratio >= 4,
    )
