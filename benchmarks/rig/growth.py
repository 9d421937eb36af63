"""A table of features by interface, each at two sizes, with a flag on what grows too fast."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.interfaces import command, dashboard, mcp, python
from benchmarks.rig.figures import Table, duration

_INTERFACES = {"dashboard": dashboard, "command line": command, "Python": python, "MCP": mcp}
_NOISE_SECONDS = 0.005


class Feature(NamedTuple):
    name: str
    function: str
    """Its name in the modules of `benchmarks.interfaces`."""
    make: Callable
    unit: str
    small: int
    large: int


def grew_over(allowed, small, large):
    return large > allowed * small + _NOISE_SECONDS


def growth(rig, features, allowed):
    """The table, and the names of the cells whose time grew over `allowed` times."""
    rows, too_fast = [], []
    for feature in features:
        row = [feature.name, f"{feature.small:,} → {feature.large:,} {feature.unit}"]
        for interface, module in _INTERFACES.items():
            if (timed := getattr(module, feature.function, None)) is None:
                row.append("")
                continue
            small, large = _seconds(rig, timed, feature)
            cell = f"{duration(small)} → {duration(large)}"
            if grew_over(allowed, small, large):
                too_fast.append(f"{feature.name} ({interface})")
                cell = f"**{cell}**"
            row.append(cell)
        rows.append(tuple(row))
    return Table(("feature", "input", *_INTERFACES), rows), too_fast


def _seconds(rig, timed, feature):
    def measure(size):
        given = feature.make(rig, size)
        seconds = timed(given)
        given.check_calls()
        given.trial.discard()
        return {"seconds": seconds}

    return [each["seconds"] for each in rig.medians(measure, (feature.small, feature.large), 3).values()]
