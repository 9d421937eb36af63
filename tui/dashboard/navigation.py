"""The navigator opens each screen, and imports it only then."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from textual.app import App
from textual.screen import Screen

from allheard.core.surface import Brief, Engine, Preflight, panel_names

if TYPE_CHECKING:
    from allheard.core.agenda.run import AgendaRun


class Navigator:
    def __init__(self, app: App[Any], engine: Engine) -> None:
        self._app, self._engine = app, engine
        self._brief: Brief | None = None
        self._discussions: WeakKeyDictionary[Screen[Any], str] = WeakKeyDictionary()
        self._drilling = False

    def is_showing(self, discussion: str) -> bool:
        return any(self._discussions.get(screen) == discussion for screen in self._app.screen_stack)

    def discussion(self, name: str, *, preflight: Preflight | None = None, task: str | None = None) -> None:
        from allheard.tui.dashboard.screens.discussion.screen import DiscussionScreen

        self._discussions[screen := DiscussionScreen(self._engine, name, preflight, task)] = name
        self._app.push_screen(screen)

    async def filled_form(self, brief: Brief) -> None:
        from allheard.tui.dashboard.screens.new.entries import keep_brief

        await keep_brief(self._engine, brief)
        self._brief = brief
        self.form()

    async def greeting(self) -> None:
        """A user who has neither a panel nor a discussion gets the first start."""
        if not panel_names(self._engine.settings) and not await self._engine.history.summaries(limit=1):
            self.form()

    def form(self, follows: Brief | None = None) -> None:
        if self._drilling:
            self._app.notify("This is the drill. Leave it to ask a real panel.")
        elif follows or panel_names(self._engine.settings):
            self._form(follows)
        else:
            from allheard.tui.dashboard.screens.first_start.screen import FirstStartScreen

            self._app.push_screen(
                FirstStartScreen(self._engine), lambda go_on: self._form() if go_on else None
            )

    async def follow_up(self, name: str) -> None:
        """A change is looked for where it was, wherever the dashboard runs."""
        if self._drilling:
            self.form()
            return
        setup = (await self._engine.load(name)).setup
        folder = setup.change.folder if setup.change and os.path.isdir(setup.change.folder) else None
        is_inside = folder and Path.cwd().is_relative_to(folder)  # The names of files start from here then.
        self.form(Brief(mode=setup.mode, follows=[name], folder=None if is_inside else folder))

    async def new(self) -> None:
        """In the drill, what comes next is its review."""
        screen = self._app.screen
        engine = getattr(screen, "engine", None)
        if engine and getattr(screen, "is_first_drill", False):
            from allheard.core.drill.run import start_review
            from allheard.tui.dashboard.screens.discussion.screen import DiscussionScreen

            self._app.push_screen(DiscussionScreen(engine, await start_review(engine)))
        else:
            self.form()

    def agenda(self, run: "AgendaRun | None" = None) -> None:
        from allheard.tui.dashboard.screens.agenda.screen import AgendaScreen

        self._app.push_screen(AgendaScreen(self._engine, run))

    def metrics(self) -> None:
        from allheard.tui.dashboard.screens.metrics.screen import MetricsScreen

        self._app.push_screen(MetricsScreen(self._engine))

    def panels(self) -> None:
        from allheard.tui.dashboard.screens.panels.screen import PanelsScreen

        if not panel_names(self._engine.settings):
            self.form()
        else:
            reloaded = getattr(self._app.screen, "settings_reloaded", lambda: None)
            self._app.push_screen(PanelsScreen(self._engine), lambda _: reloaded())

    async def drill(self) -> None:
        from allheard.core.drill.run import drill
        from allheard.tui.dashboard.screens.discussion.screen import DiscussionScreen

        if self._drilling:
            return
        self._drilling = True
        try:
            async with drill(attended=True) as (engine, name):
                await self._app.push_screen_wait(DiscussionScreen(engine, name))
        finally:
            self._drilling = False

    def _form(self, follows: Brief | None = None) -> None:
        from allheard.tui.dashboard.screens.new.screen import NewScreen

        async def started(result: tuple[str, Preflight] | None) -> None:
            if result:
                self._brief = None
                if self._app.screen in self._discussions:  # Or they would pile up, each following its own.
                    await self._app.screen.dismiss()
                self.discussion(result[0], preflight=result[1])

        given = follows or self._brief
        self._app.push_screen(NewScreen(self._engine, given), started)
