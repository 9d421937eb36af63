"""Tables and targets, as Markdown that also reads well in a terminal."""

from typing import NamedTuple


class Table(NamedTuple):
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]

    def __str__(self):
        widths = [max(3, *map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        lines = (self.header, ["-" * width for width in widths], *self.rows)
        return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


class Target(NamedTuple):
    what: str
    target: str
    measured: str
    met: bool

    @property
    def row(self):
        return self.what, self.target, self.measured, "met" if self.met else "**missed**"


TARGET_HEADER = ("what", "target", "measured", "result")


def number(value):
    """Three significant digits, and never an exponent."""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def duration(seconds):
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def times(ratio):
    return f"{number(ratio)}x"


def megabytes(value):
    return f"{value:,.0f} MB"


def percent(share):
    return f"{share:.1%}" if share < 0.1 else f"{share:.0%}"
