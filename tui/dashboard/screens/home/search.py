"""The search line of home."""

from collections.abc import Callable
from typing import Any

from textual.content import Content
from textual.widgets import Input

from allheard.tui.dashboard.keys import bind, key_for
from allheard.tui.dashboard.widgets.rows import Rows


class Search(Input):
    DEFAULT_CSS = "Search { height: 3; padding: 0 1; } Search:focus { background-tint: 0%; }"
    BINDINGS = [
        bind("home.results", "enter,down", "results", "Go from the search to its results", "results"),
    ]

    def __init__(self, search: Callable[[str], None], results: Rows[Any]) -> None:
        super().__init__(placeholder="words from any question or answer, or an id", classes="pane")
        self._search, self._results = search, results
        self.border_title = "Search"

    def on_mount(self) -> None:
        self.border_subtitle = Content(f"{key_for(self, 'home.clear')} ends it")

    def on_input_changed(self) -> None:
        self._search(self.value.strip())

    def action_results(self) -> None:
        self._results.focus()
