"""The dashboard's shell: what holds on every screen."""

import asyncio
from collections.abc import Iterable
from functools import partial
from time import monotonic
from typing import Any

from textual import events, work
from textual.actions import SkipAction
from textual.app import ScreenStackError, SystemCommand
from textual.binding import Binding
from textual.css.query import NoMatches
from textual.dom import NoScreen
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.theme import Theme
from textual.worker import WorkerFailed

from allheard.core.engine.api import Engine
from allheard.core.errors import AllheardError, InputError
from allheard.core.text import printable
from allheard.tui.dashboard import keys, themes
from allheard.tui.dashboard.attention import Alert, Attention
from allheard.tui.dashboard.navigation import Navigation
from allheard.tui.dashboard.screens.home.screen import HomeScreen

_REFRESH_SECONDS = 0.1
_BELL_SECONDS = 3
_ERROR_SECONDS = 30


class Dashboard(Navigation):
    TITLE = "allheard"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    BINDINGS = [
        Binding("n", "new", "new", id="app.new", tooltip="Start a new discussion"),
        Binding("question_mark,f1", "help", "help", id="app.help", tooltip="Show the keys of this screen"),
        Binding("q", "quit", "quit", id="app.quit", tooltip="Quit. What is running can be resumed"),
        Binding(
            "ctrl+c",
            "leave",
            show=False,
            priority=True,
            id="app.leave",
            tooltip="Copy the selection, or quit",
        ),
        Binding(
            "ctrl+p",
            "command_palette",
            show=False,
            priority=True,
            id="app.palette",
            tooltip="Search the commands and themes",
        ),
        Binding(
            "comma",
            "settings",
            show=False,
            id="app.settings",
            tooltip="Edit the settings in $EDITOR, and reload them",
        ),
    ]

    def __init__(self, engine: Engine, **opening: Any) -> None:
        """`opening` is as for `Navigation`. Raises `InputError` for a mistake under `[dashboard]`."""
        super().__init__(engine, **opening)
        self.crash: BaseException | None = None
        self._attention = Attention(engine)
        self._rang = float("-inf")
        self._theme_in_force = themes.configured_theme(engine.settings.dashboard)
        self._keymap = self._normalize_keymap(keys.checked_keymap(engine.settings.dashboard.keys))
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = map(
            themes.terminal_colours, (themes.DARK, themes.LIGHT)
        )
        for theme in themes.THEMES:
            self.register_theme(theme)

    def get_default_screen(self) -> HomeScreen:
        return HomeScreen(self.engine, self._attention)

    async def on_load(self) -> None:
        await self._use_theme()
        await self._attention.look()

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._theme_changed)
        self.set_interval(0.5, self._tend)
        self._watching = self._watch_history()

    async def on_event(self, event: events.Event) -> None:
        """A message covers the footer, so the next key clears it. An error waits for Esc."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            for message in list(self._notifications):
                if message.severity != "error" or event.key == "escape":
                    self._unnotify(message)
        elif isinstance(event, events.Paste):
            event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        await super().on_event(event)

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
        timeout = timeout or (_ERROR_SECONDS if severity == "error" else None)
        super().notify(message, severity=severity, timeout=timeout, markup=False)

    def open_url(self, url: str, *, new_tab: bool = True) -> None:
        self.notify(f"Links are not opened: {url}")

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield SystemCommand("Change the theme", "The choice is remembered", self.action_change_theme)
        for node, binding in keys.on_screen(screen):
            if keys.is_command(binding) and node.check_action(binding.action, ()) is not False:
                pressed = f"{' or '.join(keys.keys_of(binding, self._keymap))} · {keys.group_of(binding)}"
                yield SystemCommand(binding.tooltip, pressed, partial(keys.press, node, binding))

    def action_help(self) -> None:
        from allheard.tui.dashboard.screens.help import HelpScreen

        self.push_screen(HelpScreen(self.screen, self._keymap))

    def action_leave(self) -> None:
        if self.screen.get_selected_text() or getattr(self.focused, "selected_text", ""):
            raise SkipAction
        self.exit()

    @work(group="settings")
    async def action_settings(self) -> None:
        from allheard.tui.dashboard.settings_file import edit_settings

        try:
            await edit_settings(self, self.engine.home.config)
            dashboard = self.engine.reload_settings().dashboard
        except InputError as error:
            self.notify(f"{error} The settings in use stay.", severity="error")
            return
        self.clear_notifications()
        try:
            keymap = keys.checked_keymap(dashboard.keys)
            await self._use_theme()
        except InputError as error:
            self.notify(f"{error} The theme and keys in use stay; the rest is reloaded.", severity="error")
        else:
            self.set_keymap(keymap)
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
        if self._watching.error and not self._notifications:  # The store may be readable again.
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
            if self._driver:
                self._driver.write(f"\x1b]9;allheard: {alerts[0].sentence}{more}\x1b\\")
        if not self.screen.query("#inbox") and not self.is_showing(alerts[0].discussion):
            for earlier in [each for each in self._notifications if each.severity == "information"]:
                self._unnotify(earlier)
            self.notify(alerts[0].sentence + more)

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        if isinstance(cause, NoScreen | ScreenStackError | NoMatches) and not self.is_running:
            return  # Work that was waiting when the user quit finds its screen gone.
        if isinstance(error, WorkerFailed) and isinstance(cause, AllheardError):
            self.notify(str(cause), severity="error")  # No reason to interrupt what is running.
            return
        self.crash = self.crash or cause
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual's own report prints every local variable, keys among them."""
