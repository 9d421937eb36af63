"""The ways from one screen to another. Each screen is imported when it is first opened."""

import os
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from textual import events, on, work
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.screen import Screen
from textual.widget import Widget

from allheard.core.engine.api import Engine
from allheard.core.engine.start.brief import Brief
from allheard.core.engine.start.preflight import Preflight
from allheard.core.errors import AllheardError
from allheard.core.settings.panels import panel_names

if TYPE_CHECKING:
    from allheard.core.agenda.run import AgendaRun


class Navigation(App[None]):
    def __init__(
        self,
        engine: Engine,
        *,
        discussion: str | None = None,
        preflight: Preflight | None = None,
        agenda: "AgendaRun | None" = None,
        brief: Brief | None = None,
        greet: bool = False,
    ) -> None:
        """It opens on the discussion, the agenda, or the form filled in from the brief, else on home.

        With `greet`, a user who has neither a panel nor a discussion gets the first start.
        """
        # Textual picks its NO_COLOR filter here, and the other one paints the terminal's own colours black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.engine = engine
        self._opening = discussion, preflight, agenda, greet
        self._brief = brief
        self._discussions: WeakKeyDictionary[Screen[Any], str] = WeakKeyDictionary()
        self._drilling = False

    @on(events.Mount)
    async def _open(self) -> None:
        discussion, preflight, agenda, greet = self._opening
        if discussion:
            self.open_discussion(discussion, preflight=preflight)
        elif agenda:
            self.action_agenda(agenda)
        elif self._brief:
            from allheard.tui.dashboard.screens.new.entries import keep_brief

            await keep_brief(self.engine, self._brief)
            self.action_new()
        elif (
            greet
            and not panel_names(self.engine.settings)
            and not await self.engine.history.summaries(limit=1)
        ):
            self.action_new()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action == "new" and self.screen.has_class("starting"))

    def pop_screen(self) -> AwaitComplete:
        """Textual stops a screen's workers only after its widgets have gone, which they would still touch."""
        for node in self.screen.walk_children(with_self=True):
            self.workers.cancel_node(node)
        return super().pop_screen()

    def is_showing(self, discussion: str) -> bool:
        return any(self._discussions.get(screen) == discussion for screen in self.screen_stack)

    def open_discussion(
        self, name: str, *, preflight: Preflight | None = None, task: str | None = None
    ) -> None:
        from allheard.tui.dashboard.screens.discussion import DiscussionScreen

        self._discussions[screen := DiscussionScreen(self.engine, name, preflight, task)] = name
        self.push_screen(screen)

    def action_new(self, follows: str | None = None) -> None:
        if self._drilling:
            self.notify("This is the drill. Leave it to ask a real panel.")
        elif follows or panel_names(self.engine.settings):
            self._open_form(follows)
        else:
            from allheard.tui.dashboard.screens.first_start.screen import FirstStartScreen

            self.push_screen(
                FirstStartScreen(self.engine), lambda go_on: self._open_form(None) if go_on else None
            )

    def action_agenda(self, run: "AgendaRun | None" = None) -> None:
        from allheard.tui.dashboard.screens.agenda.screen import AgendaScreen

        self.push_screen(AgendaScreen(self.engine, run))

    def action_metrics(self) -> None:
        from allheard.tui.dashboard.screens.metrics.screen import MetricsScreen

        self.push_screen(MetricsScreen(self.engine))

    def action_drill(self) -> None:
        if not self._drilling:
            self._drilling = True
            self._drill()

    @work(group="drill")
    async def _drill(self) -> None:
        from allheard.core.drill.run import drill
        from allheard.tui.dashboard.screens.discussion import DiscussionScreen

        try:
            async with drill(attended=True) as (engine, name):
                await self.push_screen_wait(DiscussionScreen(engine, name))
        except AllheardError as error:
            self.notify(str(error), severity="error")
        finally:
            self._drilling = False

    def _open_form(self, follows: str | None) -> None:
        from allheard.tui.dashboard.screens.new.screen import NewScreen

        async def started(result: tuple[str, Preflight] | None) -> None:
            if result:
                self._brief = None
                if self.screen in self._discussions:  # Or they would pile up, each following its own.
                    await self.screen.dismiss()
                self.open_discussion(result[0], preflight=result[1])

        self.push_screen(
            NewScreen(self.engine, Brief(follows=[follows]) if follows else self._brief), started
        )


def navigation_of(widget: Widget) -> Navigation:
    assert isinstance(widget.app, Navigation)
    return widget.app
