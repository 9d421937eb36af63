"""A feed keeps a scene up to date with whichever process drives its discussion."""

import asyncio
from collections.abc import Callable

from allheard.core.errors import InputError
from allheard.core.result.result import Result
from allheard.core.surface import BreakerView, Engine, FindingRuled, Preflight, Skipped, Update
from allheard.tui.dashboard.pages.scene import Scene

_BREAKER_SECONDS = 0.2


class Feed:
    scene: Scene

    def __init__(self, engine: Engine, discussion: str, preflight: Preflight | None) -> None:
        self._engine, self._preflight = engine, preflight
        self._updates = engine.follow(discussion)
        self.breakers: list[BreakerView] = []
        self.undoable: list[str] = []

    async def open(self) -> None:
        self.breakers = await self._engine.breakers()
        self._renew(await anext(self._updates))

    async def follow(self, show: Callable[[bool], None]) -> None:
        """`show` is told whether anything has changed but the text that is arriving."""
        async for update in self._updates:
            # One with neither events nor new text says that the discussion was read afresh.
            if changed := bool(update.events) or update.streams == self.scene.streams:
                self._renew(update)
            self.scene.streams = update.streams
            show(changed)

    async def watch_the_store(self, show: Callable[[], None]) -> None:
        """Other discussions open and close the breakers too, and anyone may delete this one."""
        history, name = self._engine.history, self.scene.discussion.id
        async for _ in history.changes():
            if self.scene.discussion.state != "running" and not await history.summaries_of([name]):
                try:
                    await self._engine.load(name)  # It waits for a store that is being rebuilt.
                except InputError:
                    raise InputError(f"{name} has been deleted.") from None
            if (breakers := await self._engine.breakers()) != self.breakers:
                self.breakers = breakers
                show()
            await asyncio.sleep(_BREAKER_SECONDS)

    def _renew(self, update: Update) -> None:
        self.scene = Scene(Result(update.discussion), self._engine.now(), self._preflight, update.streams)
        for event in update.events:
            if isinstance(event, Skipped | FindingRuled):
                self.undoable.append(event.task if isinstance(event, Skipped) else f"F{event.finding}")
