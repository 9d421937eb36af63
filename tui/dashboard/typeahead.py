"""Input is handed on one event at a time, so a key acts on what the keys before it have opened or closed.

Textual sends each key to the widget that has the focus when it arrives. In a burst that widget may be about
to go, and letters that were meant for a dialog would be taken as commands by the screen under it.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen

COMMANDS = "commands"
"""A worker of this group may be about to open a dialog."""
_PATIENCE_SECONDS = 1
_POLL_SECONDS = 0.005


class Trailer(Message):
    """It bubbles up to the app behind an event, which has been dealt with when it arrives."""

    def __init__(self) -> None:
        super().__init__()
        self.arrived = asyncio.get_running_loop().create_future()


def _is_on_a_ghost(screen: Screen[Any], event: events.MouseEvent) -> bool:
    """A widget that was removed stays on Textual's map until the next layout, and selecting there fails."""
    return any(not widget.is_attached for widget, _ in screen.get_widgets_at(event.x, event.y))


class Typeahead:
    def __init__(self, app: App[Any], hand_on: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._hand_on = app, hand_on
        self._waiting: deque[events.Event] = deque()
        self._settling: asyncio.Task[None] | None = None

    async def take(self, event: events.Event) -> None:
        self._waiting.append(event)
        await self._go_on()

    def forget(self) -> None:
        self._waiting.clear()

    async def _go_on(self) -> None:
        while self._waiting and not self._settling and self._app.screen_stack:
            event, screen = self._waiting.popleft(), self._app.screen
            target = (
                screen.focused if not isinstance(event, events.MouseEvent) else self._app.mouse_over
            ) or screen
            if isinstance(event, events.MouseDown | events.MouseMove) and _is_on_a_ghost(screen, event):
                continue
            earlier = set(self._app.workers)
            await self._hand_on(event)
            if isinstance(event, events.Key | events.Paste | events.MouseUp):
                self._settling = asyncio.create_task(self._settle(screen, target, earlier))

    async def _settle(self, screen: object, target: DOMNode, earlier: set[Any]) -> None:
        """Slow work, such as a command to a busy process, holds the keys up for only so long."""
        app = self._app
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._trail(target)
                while app.screen_stack:
                    if app.screen is not screen:
                        await self._trail(screen := app.screen)
                    elif any(
                        each.group == COMMANDS and not each.is_finished for each in set(app.workers) - earlier
                    ):
                        await asyncio.sleep(_POLL_SECONDS)
                    else:
                        break
        except TimeoutError:
            pass
        self._settling = None
        if self._waiting:
            app.call_later(self._go_on)

    async def _trail(self, start: DOMNode) -> None:
        trailer = Trailer()
        if start.post_message(trailer):
            while not trailer.arrived.done() and start.is_attached:
                await asyncio.wait([trailer.arrived], timeout=_POLL_SECONDS)
