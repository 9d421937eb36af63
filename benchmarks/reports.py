"""Import and reports by size: `python -m benchmarks.reports`."""

import asyncio
import tempfile
import time
from pathlib import Path

from allheard.core import connect
from allheard.core.engine.importing import import_paths
from allheard.core.limits import MB
from allheard.core.reports.render import render
from tests.reports.samples import english, german

PARAGRAPH = (
    "## Risks\n\n- The `jobs` table grows by **ten** rows a second, and vacuum must keep up with it.\n\n"
)
ROUNDS = 10


def transcript(layout, megabytes):
    answer = PARAGRAPH * int(megabytes * MB * 0.99 / ROUNDS / 3 / len(PARAGRAPH))
    positions = ("PROPOSAL", "SUPPORT", "CONCERN")
    return layout(*([(f"{answer}[POSITION: {p}] - Round {n}.", p) for p in positions] for n in range(ROUNDS)))


async def measure(layout, megabytes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "talk.md")
        path.write_text(transcript(layout, megabytes), encoding="utf-8")
        async with connect(Path(folder, "home")) as engine:
            began = time.perf_counter()
            (result,) = await import_paths(engine, [path])
            seconds = {"import": time.perf_counter() - began}
    assert result.turns == ROUNDS * 3, result.error
    for format, full in (("md", False), ("md", True), ("html", True)):
        began = time.perf_counter()
        render(result.discussion, format, full=full)
        seconds[format + " --full" * full] = time.perf_counter() - began
    print(
        f"{layout.__name__:8}{megabytes:5} MB ", *(f"{name} {took:.3f} s " for name, took in seconds.items())
    )


if __name__ == "__main__":
    for layout in (english, german):
        for megabytes in (0.05, 5, 50):
            asyncio.run(measure(layout, megabytes))
