"""The dashboard's shell: what holds on every screen."""

from typing import Any

from textual.app import App
from textual.binding import Binding

from allheard.core.engine.api import Engine
from allheard.core.engine.preflight import Preflight


class Dashboard(App[None]):
    TITLE = "allheard"
    BINDINGS = [
        Binding("n", "new", "new", id="app.new", tooltip="Start a new discussion"),
        Binding("q", "quit", "quit", id="app.quit", tooltip="Quit. What is running can be resumed"),
    ]

    def __init__(
        self,
        engine: Engine,
        *,
        discussion: str | None = None,
        preflight: Preflight | None = None,
        agenda: Any = None,
    ) -> None:
        super().__init__()
        self.engine = engine
        self._opening = discussion, preflight, agenda

    def on_mount(self) -> None:
        discussion, preflight, agenda = self._opening
        if discussion:
            self.open_discussion(discussion, preflight=preflight)
        elif agenda:
            from allheard.tui.screens.agenda import AgendaScreen

            self.push_screen(AgendaScreen(self.engine, agenda))

    def open_discussion(
        self, name: str, *, preflight: Preflight | None = None, task: str | None = None
    ) -> None:
        from allheard.tui.screens.discussion import DiscussionScreen

        self.push_screen(DiscussionScreen(self.engine, name, preflight, task))

    def action_new(self, follows: str | None = None) -> None:
        from allheard.tui.screens.new import NewScreen

        self.push_screen(NewScreen(self.engine, follows))
