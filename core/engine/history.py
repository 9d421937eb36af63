"""The stored discussions: lists, search, the inbox, drafts, and what comes in from outside."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any

from msgspec.structs import replace

from allheard.core.discussion.events import Event, Started
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.summary import Summary, as_json
from allheard.core.engine.dispatch import Dispatch
from allheard.core.engine.follow import IDLE_SECONDS, read_truthfully
from allheard.core.engine.runtime import Runtime
from allheard.core.store import drafts, queries
from allheard.core.store.drafts import Draft
from allheard.core.store.journal import Journal
from allheard.core.store.reading import Reading
from allheard.core.store.store import Store

__all__ = ["Draft", "History"]


class History:
    def __init__(self, store: Store, dispatch: Dispatch, runtime: Runtime) -> None:
        self._store, self._dispatch, self._runtime = store, dispatch, runtime

    async def load(self, name: str) -> Discussion:
        reading = Reading(self._store, name)
        await read_truthfully(reading, self._dispatch)
        return reading.discussion

    async def summaries(self, *, search: str = "", limit: int | None = None) -> list[Summary]:
        """The running ones first, then the latest."""
        driven = await self._dispatch.ownership.driven()
        if search.strip():
            found = await queries.summaries(self._store, await queries.matching(self._store, search, limit))
        else:
            alive = await queries.summaries(self._store, [name for name in driven if driven[name]])
            found = list(
                {each.id: each for each in [*alive, *await queries.recent(self._store, limit)]}.values()
            )
        if any(each.state == "running" and not driven.get(each.id) for each in found):
            driven |= await self._dispatch.ownership.driven()  # It may have started since we looked.
        truthful = [
            replace(each, state="interrupted", stopped_by="crash")
            if each.state == "running" and not driven.get(each.id)
            else each
            for each in found
        ]
        return sorted(truthful, key=lambda each: (each.state != "running", -each.updated))[:limit]

    async def summaries_of(self, names: Sequence[str]) -> list[Summary]:
        """As stored: one whose process died still reads as running."""
        return await queries.summaries(self._store, names)

    async def as_json(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """The JSON of each, without rounds."""
        stored = await queries.listings(self._store, names)
        return [stored.get(name) or as_json(await self.load(name), rounds=False) for name in names]

    async def inbox(self, limit: int | None = None) -> list[FailedQuestion]:
        """The open failed questions of all discussions, the ones that matter most first."""
        return await queries.inbox(self._store, limit)

    def outlines(self, since: float = 0) -> AsyncIterator[Discussion]:
        """Every discussion that changed since then, with "…" in place of each text. For statistics."""
        return queries.outlines(self._store, since)

    async def with_key(self, key: str) -> str | None:
        return await queries.with_key(self._store, key)

    async def add(self, key: str, events_for: Callable[[str], Sequence[Event]]) -> tuple[str, bool]:
        """Store a discussion from elsewhere, once for each key. Returns its id, and whether it is new."""
        if (name := await self._dispatch.ownership.reserve(self._runtime.random, key)) is None:
            return await self.with_key(key) or "", False
        started, *events = events_for(name)
        assert isinstance(started, Started)
        journal = Journal.begin(self._store.writer, started, key)
        for event in events:
            journal.record(event)
        await journal.release()
        return name, True

    async def draft(self, name: str) -> Draft:
        """`name` is a task's id, or any other name for a form."""
        return await drafts.load_draft(self._store, name)

    async def keep_draft(self, name: str, draft: Draft) -> None:
        """An empty draft removes it."""
        text = self._runtime.pool.redactor.content(draft.text.encode(errors="replace").decode())[0]
        await drafts.save_draft(self._store, name, draft._replace(text=text))

    async def changes(self) -> AsyncIterator[None]:
        """Yields at once, and again after anything in the store has changed or a driving process has died."""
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
