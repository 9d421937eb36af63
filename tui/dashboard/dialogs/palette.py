"""The palette searches the commands of a screen, and the themes."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from textual.content import Content
from textual.screen import Screen

from allheard.tui.dashboard import keys
from allheard.tui.dashboard.dialogs.pick import Candidate, Pick
from allheard.tui.dashboard.reading.page import ACCENT, MUTED
from allheard.tui.dashboard.widgets.rows import cell


async def run_palette(screen: Screen[Any]) -> None:
    app = screen.app

    async def use_theme(name: str) -> None:
        app.theme = name

    lines: dict[Callable[[], Awaitable[None]], Content] = {}
    for node, binding in keys.on_offer(screen):
        if keys.is_command(binding):
            pressed = " ".join(keys.keys_of(binding, keys.keymap_of(screen)))
            lines[partial(keys.press, node, binding)] = _line(
                pressed, binding.tooltip, keys.group_of(binding)
            )
    for name in sorted(app.available_themes, key=lambda name: name not in ("dark", "light", "ansi")):
        lines[partial(use_theme, name)] = _line(
            "", f"Change the theme to {name}", "in use" * (name == app.theme)
        )

    def rows(typed: str) -> list[Candidate[Callable[[], Awaitable[None]]]]:
        words = typed.casefold().split()
        return [
            Candidate(*each)
            for each in lines.items()
            if all(word in each[1].plain.casefold() for word in words)
        ]

    if chosen := await Pick("Commands", rows=rows, placeholder="Search the commands and themes").over(screen):
        app.call_later(chosen)


def _line(pressed: str, words: str, remark: str) -> Content:
    return Content.assemble(cell(pressed, 10, f"bold {ACCENT}"), words, (f"  {remark}", MUTED))
