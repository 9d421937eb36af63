"""Choosing an agenda: one that ran before, or any file."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from textual.content import Content

from allheard.core.agenda.run import is_being_run, recent_agendas
from allheard.core.home import Home
from allheard.core.text import one_line
from allheard.tui.dashboard.dialogs import Candidate, Pick


def chooser(home: Home, submit: Callable[[Path], Awaitable[None]]) -> Pick[Path]:
    def line(path: Path) -> Content:
        running = ("  ● running" * is_being_run(home, path), "$text-primary")
        return Content.assemble(one_line(path.name), running, (f"  {one_line(str(path.parent))}", "dim"))

    recent = [Candidate(path, line(path)) for path in recent_agendas(home)]

    def rows(typed: str) -> list[Candidate[Path]]:
        if not typed:
            return recent
        named = Candidate(Path(os.path.expanduser(typed)), Content(f"Open {one_line(typed)}"))
        found = [row for row in recent if typed.lower() in str(row.value).lower()]
        return [named, *found] if os.path.isfile(named.value) else [*found, named]

    return Pick(
        "Open an agenda",
        "Opening it calls no model.",
        rows=rows,
        placeholder="The path of a TOML file",
        nothing="No agenda has run yet. Type the path of one.",
        submit=submit,
    )
