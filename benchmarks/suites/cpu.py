"""CPU per turn in a warm process, with chunks at full speed and 2 ms apart."""

from benchmarks.rig.contest import BEFORE, EVERYONE, FLOOR, LANGGRAPH, OURS, PEERS, compete
from benchmarks.rig.figures import Table, Target, duration, times


def run(rig):
    def full_speed(name):
        return compete(rig, name, "serial", rig.size(5, 1) if name in PEERS else rig.size(40, 10))

    fast = _per_turn(rig.medians(full_speed, EVERYONE, 3))
    paced = _per_turn(rig.medians(lambda name: compete(rig, name, "serial", pause=0.002), EVERYONE, 3))

    def cells(found, name):
        return duration(found[name]), times(found[name] / found[OURS])

    yield Table(
        ("program", "full speed", "against allheard", "2 ms apart", "against allheard"),
        [(name, *cells(fast, name), *cells(paced, name)) for name in EVERYONE],
    )
    ratio = fast[LANGGRAPH] / fast[OURS]
    measured = f"{times(ratio)}; with paced chunks {times(paced[LANGGRAPH] / paced[OURS])}"
    yield Target("CPU per turn", "10x less than LangGraph", measured, ratio >= 10)
    yield _long_answers(rig)


def _long_answers(rig):
    long = {"size": rig.size(100_000, 10_000), "chunks": rig.size(5000, 500)}
    found = rig.medians(lambda name: compete(rig, name, "serial", **long), (OURS, BEFORE, FLOOR), 5)
    ours, floor = (found[name]["wall"] / found[BEFORE]["wall"] for name in (OURS, FLOOR))
    measured = f"{times(ours)}; the floor takes {times(floor)}"
    return Target("a discussion with answers of 100 KB", "half the time of 0.1.0", measured, ours <= 0.5)


def _per_turn(found):
    return {name: figures["cpu per turn"] for name, figures in found.items()}
