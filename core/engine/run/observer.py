"""What the engine's news is kept for: the recovery log, and the breakers that other processes see."""

import asyncio
import time
from contextlib import suppress

from allheard.core.discussion import events as e
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import verdict_of
from allheard.core.engine.run.runtime import Observer
from allheard.core.recovery.breaker import BreakerView
from allheard.core.result.limitations import limitations_of
from allheard.core.store.store import Store
from allheard.core.store.upkeep.room import SPARE_BYTES, clear_out, free_bytes

_STEPS = (
    e.AttemptStarted, e.Answered, e.AttemptFailed, e.TaskHeld, e.FlawFound,
    e.HealthChecked, e.Escalated, e.Skipped, e.Withdrawn,
)  # fmt: skip


class StoreObserver(Observer):
    def __init__(self, store: Store) -> None:
        self._store = store
        store.on_notice = self._log_notice
        for notice in store.notices:
            self._log_notice(notice)

    def recorded(self, discussion: Discussion, event: e.Event, stack: str = "") -> None:
        if _is_worth_logging(discussion, event):
            from allheard.core.reports.log import entries

            if text := entries(discussion, event, stack):
                self._store.log.append(text)

    def breaker_changed(self, view: BreakerView) -> None:
        self._store.breakers.changed(view)

    def short_of_room(self) -> None:
        home = self._store.home
        with suppress(OSError):
            if free_bytes(home.data) < SPARE_BYTES:  # Otherwise it was memory, or another machine's disk.
                clear_out(home)

    async def until_room(self) -> None:
        while self._store.writer.holding:
            await asyncio.sleep(0.1)

    def _log_notice(self, notice: str) -> None:
        from allheard.core.reports.log import line

        self._store.log.append(line(time.time(), f"Store: {notice}"))


def _is_worth_logging(discussion: Discussion, event: e.Event) -> bool:
    if isinstance(event, _STEPS):
        task = discussion.tasks[event.task]
        return bool(task.failures or (task.carries and isinstance(event, e.Answered)))
    if isinstance(event, e.Stopped) and event.reason == "finished":
        return any(each.code for each in limitations_of(discussion, verdict_of(discussion)))
    return isinstance(event, e.Stopped) and event.reason != "quit"
