"""Many discussions at once in one process."""

from benchmarks.rig.contest import FLOOR, LANGGRAPH, OURS, compete
from benchmarks.rig.figures import Table, Target, duration, megabytes, number, percent, times

_RATE = "turns a second"


def run(rig):
    def crowd(count, repeats):
        return rig.medians(lambda name: compete(rig, name, "together", count), repeats, repeats)

    some, many = rig.size(200, 20), rig.size(1000, 100)
    found = {some: crowd(some, {OURS: 3, FLOOR: 3, LANGGRAPH: 1}), many: crowd(many, {OURS: 3, FLOOR: 3})}
    yield Table(
        ("at once", "program", _RATE, "CPU per turn", "peak memory", "the server's core"),
        [
            (
                f"{count:,}",
                name,
                number(each[_RATE]),
                duration(each["cpu per turn"]),
                megabytes(each["megabytes"]),
                percent(each["server"]),
            )
            for count, figures in found.items()
            for name, each in figures.items()
        ],
    )
    ratio = found[some][OURS][_RATE] / found[some][LANGGRAPH][_RATE]
    yield Target(f"{some} discussions at once", "40x LangGraph's turns a second", times(ratio), ratio >= 40)
    rate, memory = (found[many][OURS][key] / found[many][FLOOR][key] for key in (_RATE, "megabytes"))
    yield Target(
        f"{many:,} at once",
        "a third of the floor's rate, in at most 1.5x its memory",
        f"{times(rate)} the rate, {times(memory)} the memory",
        rate >= 1 / 3 and memory <= 1.5,
    )
