"""The dashboard's shell: what holds on every screen."""

import asyncio
import os
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any

from textual import events, work
from textual.actions import SkipAction
from textual.app import App, ScreenStackError
from textual.await_complete import AwaitComplete
from textual.css.query import NoMatches
from textual.dom import NoScreen
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.theme import Theme
from textual.worker import WorkerFailed

from allheard.core.errors import AllheardError, InputError
from allheard.core.surface import Brief, Engine, Preflight
from allheard.core.text import one_line, printable
from allheard.tui.dashboard import keys, themes
from allheard.tui.dashboard.attention import Alert, Attention
from allheard.tui.dashboard.faults import log_fault, screen_of
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.navigation import Navigator
from allheard.tui.dashboard.routes import OpenDiscussion, OpenFollowUp
from allheard.tui.dashboard.screens.home.screen import HomeScreen
from allheard.tui.dashboard.sender import attend_to
from allheard.tui.dashboard.terminal import notify_desktop
from allheard.tui.dashboard.typeahead import Trailer, Typeahead

if TYPE_CHECKING:
    from allheard.core.agenda.run import AgendaRun

_REFRESH_SECONDS = 0.1
_BELL_SECONDS = 3
_ERROR_SECONDS = 30
_MOST_FAULTS, _FAULT_SECONDS = 10, 10


class Dashboard(App[None]):
    TITLE = "allheard"
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    BINDINGS = [
        bind("app.new", "n", "new", "Start a new discussion", "new"),
        bind("app.help", "question_mark,f1", "help", "Show the keys of this screen", "help"),
        bind("app.quit", "q", "quit", "Quit. What is running can be resumed", "quit"),
        bind("app.leave", "ctrl+c", "leave", "Copy the selection, or quit", priority=True),
        bind("app.palette", "ctrl+p", "palette", "Search the commands and themes", priority=True),
        bind("app.panels", "P", "panels", "Edit the panels: seats, models, stand-ins"),
        bind("app.settings", "comma", "settings", "Edit the settings in $EDITOR, and reload them"),
    ]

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

        With `greet`, a newcomer gets the first start. A mistake under `[dashboard]` raises `InputError`.
        """
        # Textual picks its NO_COLOR filter here, and the other one paints the terminal's own colours black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.engine, self.navigator = engine, Navigator(self, engine)
        self.crash: BaseException | None = None
        self._opening = discussion, preflight, agenda, brief, greet
        self._attention = Attention(engine)
        self._rang = self._error_until = float("-inf")
        self._has_message = False
        self._typeahead = Typeahead(self, self._take_input)
        self._faults: list[float] = []
        self._theme_in_force = themes.configured_theme(engine.settings.dashboard)
        self._first_keymap = keys.checked_keymap(engine.settings.dashboard.keys)
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = map(
            themes.terminal_colours, (themes.DARK, themes.LIGHT)
        )
        for theme in themes.THEMES:
            self.register_theme(theme)

    def get_default_screen(self) -> HomeScreen:
        return HomeScreen(self.engine, self._attention)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.line_grounds(self.current_theme)

    async def on_load(self) -> None:
        await self._use_theme()
        await self._attention.look()

    async def on_mount(self) -> None:
        keys.use_keymap(self, self._first_keymap)
        self.theme_changed_signal.subscribe(self, self._theme_changed)
        self.app_suspend_signal.subscribe(self, lambda _: self._typeahead.forget(), immediate=True)
        self.set_interval(0.5, self._tend)
        self._watching = self._watch_history()
        discussion, preflight, agenda, brief, greet = self._opening
        if discussion:
            self.navigator.discussion(discussion, preflight=preflight)
        elif agenda:
            self.navigator.agenda(agenda)
        elif brief:
            await self.navigator.filled_form(brief)
        elif greet:
            await self.navigator.greeting()

    def on_open_discussion(self, asked: OpenDiscussion) -> None:
        self.navigator.discussion(asked.discussion, task=asked.task)

    def on_open_follow_up(self, asked: OpenFollowUp) -> None:
        attend_to(self, partial(self.navigator.follow_up, asked.discussion))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "panels":
            return not any(screen.has_class("panels") for screen in self.screen_stack)
        return not (action == "new" and self.screen.has_class("starting"))

    def pop_screen(self) -> AwaitComplete:
        """Textual stops a screen's workers only after its widgets have gone, which they would still touch."""
        for node in self.screen.walk_children(with_self=True):
            self.workers.cancel_node(node)
        return super().pop_screen()

    async def on_event(self, event: events.Event) -> None:
        """Every key's action runs in here, and a fault that got out would end the app's own loop."""
        try:
            if isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
                await self._typeahead.take(event)
            else:
                await super().on_event(event)
        except Exception as error:
            self._handle_exception(error)

    async def _take_input(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self._clear_messages(errors_too=event.key == "escape")
        elif isinstance(event, events.Paste):
            event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        await super().on_event(event)

    def on_trailer(self, trailer: Trailer) -> None:
        trailer.arrived.set_result(None)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Whoever sends it, a message is text."""
        message = printable(self.engine.redactor.known(f"{title}: {message}" if title else message))
        self._has_message = True
        if severity == "error":
            timeout, self._error_until = _ERROR_SECONDS, monotonic() + _ERROR_SECONDS
        super().notify(message, severity=severity, timeout=timeout, markup=False)

    def _clear_messages(self, *, errors_too: bool = False) -> None:
        """A message covers the footer, so the next key clears it. An error waits for Esc."""
        if self._has_message and (errors_too or monotonic() > self._error_until):
            self._has_message, self._error_until = False, 0
            self.clear_notifications()

    def open_url(self, url: str, *, new_tab: bool = True) -> None:
        self.notify(f"Links are not opened: {url}")

    def action_palette(self) -> None:
        from allheard.tui.dashboard.dialogs.palette import run_palette

        if not self.screen.is_modal:
            attend_to(self, partial(run_palette, self.screen))

    async def action_new(self) -> None:
        await self.navigator.new()

    def action_agenda(self) -> None:
        self.navigator.agenda()

    def action_metrics(self) -> None:
        self.navigator.metrics()

    def action_panels(self) -> None:
        self.navigator.panels()

    def action_drill(self) -> None:
        self.run_worker(self.navigator.drill())

    def action_help(self) -> None:
        from allheard.tui.dashboard.screens.help import HelpScreen

        self.push_screen(HelpScreen(self.screen))

    def action_leave(self) -> None:
        if self.screen.get_selected_text() or getattr(self.focused, "selected_text", ""):
            raise SkipAction
        self.exit()

    @work(group="settings")
    async def action_settings(self) -> None:
        from allheard.tui.dashboard.editor import edit_settings

        try:
            await edit_settings(self, self.engine.home.config)
            dashboard = self.engine.reload_settings().dashboard
        except InputError as error:
            self.notify(f"{error} The settings in use stay.", severity="error")
            return
        self._clear_messages(errors_too=True)
        try:
            keymap = keys.checked_keymap(dashboard.keys)
            await self._use_theme()
        except InputError as error:
            self.notify(f"{error} The theme and keys in use stay; the rest is reloaded.", severity="error")
        else:
            keys.use_keymap(self, keymap)
            self.notify("The settings are reloaded.")
        if reloaded := getattr(self.screen, "settings_reloaded", None):
            reloaded()

    async def _use_theme(self) -> None:
        name = await themes.opening_theme(self.engine)
        self.theme = self._theme_in_force = themes.ANSI.name if self.no_color else name

    async def _theme_changed(self, _theme: Theme) -> None:
        if self.theme != self._theme_in_force:
            self._theme_in_force = self.theme
            try:
                await themes.remember_theme(self.engine, self.theme)
            except AllheardError as error:
                self.notify(f"The theme is not remembered. {error}", severity="error")

    def _tend(self) -> None:
        while self.engine.notices:
            self.notify(self.engine.notices.pop(0), severity="error")
        if self._watching.error and monotonic() > self._error_until:  # The store may be readable again.
            self._watching = self._watch_history()

    @work(group="history")
    async def _watch_history(self) -> None:
        async for _ in self.engine.history.changes():
            began = monotonic()
            self._announce(await self._attention.look())
            if isinstance(self.screen, HomeScreen):
                await self.screen.reload()
            # The busier the store, the rarer the refresh: keys and calls come first.
            await asyncio.sleep(max(_REFRESH_SECONDS, min(3 * (monotonic() - began), 1)))

    def _announce(self, alerts: list[Alert]) -> None:
        if not alerts:
            return
        more = f" (and {len(alerts) - 1:,} more)" if len(alerts) > 1 else ""
        if self.engine.settings.dashboard.bell and monotonic() > self._rang + _BELL_SECONDS:
            self._rang = monotonic()
            self.bell()
            notify_desktop(self, alerts[0].sentence + more)
        if not self.screen.query("#inbox") and not self.navigator.is_showing(alerts[0].discussion):
            self._clear_messages()
            self.notify(alerts[0].sentence + more)

    def _handle_exception(self, error: Exception) -> None:
        """Textual has no public hook for this, and its own report prints every variable, keys among them."""
        cause = error.error if isinstance(error, WorkerFailed) else error
        if isinstance(cause, NoScreen | ScreenStackError | NoMatches) and not self.is_running:
            return  # Work that was waiting when the user quit finds its screen gone.
        if isinstance(error, WorkerFailed) and isinstance(cause, AllheardError):
            self.notify(str(cause), severity="error")  # No reason to interrupt what is running.
            return
        log = log_fault(self.engine.home, cause)
        self._faults = [at for at in self._faults if at > monotonic() - _FAULT_SECONDS] + [monotonic()]
        if self.is_headless:
            self.crash = self.crash or cause
            super()._handle_exception(error)  # It fails the test.
        elif len(self._faults) > _MOST_FAULTS or not self.screen_stack or not self.is_running:
            self.crash = self.crash or cause
            self.exit(return_code=1)
        else:
            self.call_later(self._close_after_a_fault, screen_of(cause) or self.screen)
            what = one_line(self.engine.redactor.error(f"{type(cause).__name__}: {cause}"), 80)
            closed = f"A fault closed the screen ({what}). Nothing is lost, and what runs goes on."
            self.notify(f"{closed} It is logged in {log}.", severity="error")

    def _close_after_a_fault(self, faulty: Screen[Any]) -> None:
        """Home cannot close, so a new one covers it."""
        while faulty in self.screen_stack and len(self.screen_stack) > 1:
            self.screen.dismiss()
        if isinstance(faulty, HomeScreen) and len(self.screen_stack) == 1:
            self.push_screen(self.get_default_screen())
