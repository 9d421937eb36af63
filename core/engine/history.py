"""The stored discussions: lists, search, the inbox, drafts, and what comes in from outside."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from allheard.core.changes.change import Change
from allheard.core.discussion.events import Event, Started
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.discussion.state import Discussion
from allheard.core.engine.follow import IDLE_SECONDS, read_truthfully
from allheard.core.engine.run.dispatch import Dispatch
from allheard.core.engine.run.runtime import Runtime
from allheard.core.errors import Refused
from allheard.core.result.as_json import as_json
from allheard.core.result.summary import Summary
from allheard.core.store import drafts, queries
from allheard.core.store.drafts import Draft
from allheard.core.store.journal import Journal
from allheard.core.store.queries import Listed
from allheard.core.store.reading import JournalReader, require
from allheard.core.store.store import Store

__all__ = ["Draft", "History"]


class History:
    def __init__(self, store: Store, dispatch: Dispatch, runtime: Runtime) -> None:
        self._store, self._dispatch, self._runtime = store, dispatch, runtime

    async def load(self, name: str) -> Discussion:
        reading = JournalReader(self._store, name)
        await read_truthfully(reading, self._dispatch)
        return reading.discussion

    async def summaries(self, *, search: str = "", limit: int | None = None) -> list[Summary]:
        """The running ones come first, then the latest."""
        store = self._store
        found = await (
            queries.matching(store, search, limit) if search.strip() else queries.recent(store, limit)
        )
        summaries = [each.summary for each in await self._truthful(found)]
        return sorted(summaries, key=lambda each: (each.state != "running", -each.updated))[:limit]

    async def summaries_of(self, names: Sequence[str]) -> list[Summary]:
        """The latest comes first."""
        found = await self._truthful(await queries.named(self._store, names))
        return sorted((each.summary for each in found), key=lambda each: -each.updated)

    async def keyed(self, prefix: str) -> AsyncIterator[tuple[str, Summary]]:
        """The key and summary of each discussion whose key starts so, in the order of the keys."""
        async for page in queries.keyed(self._store, prefix):
            for each in await self._truthful(page):
                yield each.key or "", each.summary

    async def reviews_of(self, change: Change) -> list[Summary]:
        """They are of the same branch, in a repository of the same name. The last to start comes first."""
        return [each.summary for each in await self._truthful(await queries.reviews_of(self._store, change))]

    async def key_of(self, name: str) -> str:
        """The key is empty if it has none, or if there is no such discussion."""
        return "".join(each.key or "" for each in await queries.named(self._store, [name]))

    async def as_json(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """The JSON has no rounds. It is worded now, since the store holds no sentences."""
        return [as_json(await self.load(name), rounds=False) for name in names]

    async def inbox(self, limit: int | None = None) -> list[FailedQuestion]:
        """The open failed questions of all discussions, the ones that matter most first."""
        return await queries.inbox(self._store, limit)

    async def unsettled(self, limit: int | None = None) -> list[Summary]:
        """These reviews have a finding that waits for the user. The latest comes first."""
        return [each.summary for each in await queries.unsettled(self._store, limit)]

    def outlines(self, since: float = 0) -> AsyncIterator[Discussion]:
        """Statistics get every discussion that changed since then, with "…" in place of each text."""
        return queries.outlines(self._store, since)

    async def with_key(self, key: str) -> str | None:
        return await queries.with_key(self._store, key)

    async def add(self, key: str, events_for: Callable[[str], Sequence[Event]]) -> tuple[str, bool]:
        """Store a discussion from elsewhere, once for each key. Returns its id, and whether it is new."""
        ownership = self._dispatch.ownership
        if (name := await ownership.reserve(self._runtime.random, key)) is None:
            return await self.with_key(key) or "", False
        try:
            started, *events = events_for(name)
            assert isinstance(started, Started)
            journal = Journal.begin(ownership, started, key)
        except BaseException:
            ownership.give_up(name)
            raise
        try:
            for event in events:
                journal.record(event)
        except Exception as error:
            journal.abandon(error)
            raise
        await journal.release()
        return name, True

    async def delete(self, name: str) -> None:
        """Remove a discussion from the store, its backups and the log. `notices` says what remains."""
        from allheard.core.reports.log import without
        from allheard.core.store.upkeep.erasing import erase

        store, ownership = self._store, self._dispatch.ownership
        await require(store, [name])
        await self._claim(name)
        try:
            logs = await store.log.rewrite(partial(without, name))
            remains = await erase(store, name)
        finally:
            ownership.give_up(name)
        remains += [f"Its errors are still in {path}, which could not be rewritten." for path in logs]
        if remains:
            store.tell(" ".join([f"{name} is deleted.", *remains]))

    def log_recovery(self, subject: str, error: str, action: str, outcome: str | None = None) -> None:
        """Write to `recovery.log` about something that is no task of a discussion."""
        from allheard.core.reports.log import recovery

        entries = recovery(self._runtime.clock.now(), subject, error, action, outcome)
        self._store.log.append(self._runtime.pool.redactor.known(entries))

    async def draft(self, name: str) -> Draft:
        """`name` is a task's id, or any other name for a form. `ID.x` and `x:ID` are deleted with ID."""
        return await drafts.load_draft(self._store, name)

    async def keep_draft(self, name: str, draft: Draft) -> None:
        """An empty draft removes it."""
        text = self._runtime.pool.redactor.content(draft.text.encode(errors="replace").decode())[0]
        await drafts.save_draft(self._store, name, draft._replace(text=text))

    async def changes(self) -> AsyncIterator[None]:
        """It yields at once, and again whenever the store has changed or a driving process has died."""
        seen, others = -1, dict[str, bool]()
        while True:
            changed, seen = self._store.version != seen, self._store.version
            before = others
            if changed or any(others.values()):
                driven = await self._dispatch.ownership.driven()
                others = {name: alive for name, alive in driven.items() if name not in self._dispatch.drivers}
            if changed or others != before:
                yield
            await self._store.wait_for_change(seen, IDLE_SECONDS)

    async def _claim(self, name: str) -> None:
        dispatch, ownership = self._dispatch, self._dispatch.ownership
        while True:
            await dispatch.interrupt([name])
            if await ownership.claim(name):
                return
            if await ownership.live_owner(name) not in (None, ownership.token):
                raise Refused(f"Another process is running {name}. Stop it first, or let it finish.")
            if self._store.writer.holding:
                raise Refused(f"{name} has answers that wait for room on the disk. Free some space first.")
            await asyncio.sleep(0.01)

    async def _truthful(self, found: list[Listed]) -> list[Listed]:
        """One whose process died is interrupted."""
        is_alive = cache(self._dispatch.ownership.is_alive)
        orphans = [e.summary.id for e in found if e.summary.state == "running" and not is_alive(e.owner)]
        if not orphans:
            return found
        # Its process may instead have finished it and left since the read, and then the row has changed.
        again = {each.summary.id: each for each in await queries.named(self._store, orphans)}
        return [
            each._replace(summary=replace(each.summary, state="interrupted", stopped_by="crash"))
            if again.get(each.summary.id) == each
            else again.get(each.summary.id, each)
            for each in found
        ]
