"""The worst time of each parser on hostile text, up to the limit of one answer."""

from benchmarks.rig.figures import Table, Target, duration
from benchmarks.rig.growth import grew_over


def run(rig):
    size = rig.size(200_000, 20_000)
    found = rig.trial().probe("parsing", size)
    too_fast = [name for name, (_, small, large) in found.items() if grew_over(20, small, large)]
    yield Table(
        ("parser", "its worst input repeats", f"{size // 1000:,} KB", f"{size // 100:,} KB"),
        [
            (
                f"**{name}**" if name in too_fast else name,
                f"`` {piece!r} ``",
                duration(small),
                duration(large),
            )
            for name, (piece, small, large) in found.items()
        ],
    )
    measured = f"over: {', '.join(too_fast)}" if too_fast else "none is over"
    yield Target("parsers, on ten times the hostile text", "at most 20x the time", measured, not too_fast)
