"""Appending to one discussion's journal. Only the process that has claimed it has a `Journal`."""

import asyncio
from typing import NamedTuple

from allheard.core.discussion.events import Event, Started
from allheard.core.discussion.fold import apply, fold
from allheard.core.store.codec import Codec
from allheard.core.store.processes.ownership import Ownership
from allheard.core.store.record import StoredDiscussion, searchable_in
from allheard.core.store.sqlite.batch import Batch, Statement

_FORGET = [
    Statement(0, f"DELETE FROM {table} WHERE discussion = ?") for table in ("events", "texts", "inbox")
]
_ADD_STREAM = Statement(
    2, "INSERT INTO streams (discussion, task, attempt, text, thinking) VALUES (?, ?, ?, ?, ?)"
)
_ACKNOWLEDGE = Statement(2, "UPDATE commands SET body = NULL, refusal = ?2 WHERE id = ?1")


class _Mark(NamedTuple):
    """How far the journal reached at some moment."""

    generation: int
    changes: int = 0
    events: int = 0
    texts: int = 0
    receipts: int = 0
    streams: int = 0
    released: bool = False


class Journal:
    """One discussion's events, from the moment that they are recorded until they are on disk.

    `record` folds an event in at once, and the `Writer` takes what is new into its next commit. The journal
    keeps all of it in memory, so it can store the discussion again in a store that was rebuilt.
    """

    def __init__(self, ownership: Ownership, record: StoredDiscussion, read_from: int | None = None) -> None:
        """`read_from` is the generation of the file that holds `record`. None for a new discussion."""
        self.discussion = record.discussion
        self._ownership, self._store, self._record = ownership, ownership.store, record
        self._codec = Codec()
        self._codec.learn(record.texts)
        self._receipts: list[tuple[int, str | None]] = []
        self._streams: list[tuple[str, str, int, str, str]] = []
        self._changes = 0
        self._releasing = False
        self._failure: Exception | None = None
        self._waiting: list[tuple[int, asyncio.Future[None]]] = []
        self._saved = self._handed = self._mark(read_from) if read_from else _Mark(self._store.generation)
        self._store.keep(self, self.discussion.id)
        if self._saved.generation != self._store.generation or not read_from:
            self._changed()

    @classmethod
    def begin(cls, ownership: Ownership, started: Started, key: str | None) -> "Journal":
        codec = Codec()
        codec.make_searchable(searchable_in(started, discussion := fold([started])))
        body = codec.encode(started)
        return cls(ownership, StoredDiscussion(discussion, [body], codec.take_new_texts(), key or None))

    @property
    def events_stored(self) -> int:
        return self._saved.events

    def record(self, event: Event) -> None:
        """Fold it in now, and store it with the next commit."""
        self._codec.make_searchable(searchable_in(event, self.discussion))
        body = self._codec.encode(event)
        apply(self.discussion, event)
        self._record.bodies.append(body)
        self._record.texts += self._codec.take_new_texts()
        self._changed()

    def acknowledge(self, command: int, refusal: str | None) -> None:
        """The receipt is stored in one transaction with the events that the command caused."""
        self._receipts.append((command, refusal))
        self._changed()

    def publish(self, task: str, attempt: int, text: str, thinking: str) -> None:
        """A dashboard in another process reads this streaming text."""
        self._streams.append((self.discussion.id, task, attempt, text, thinking))
        self._changed()

    async def stored(self) -> None:
        """It returns once all so far is on disk. While the disk is full, it waits."""
        if self._saved.changes < self._changes and not self._failure:
            self._waiting.append((self._changes, done := asyncio.get_running_loop().create_future()))
            await done
        if self._failure:
            raise self._failure

    async def release(self) -> None:
        self._releasing = True
        self._changed()
        await self.stored()

    def abandon(self, reason: Exception) -> None:
        """Store no more of it: later events would leave a gap."""
        if not self._failure and not self._saved.released:
            self._failure = reason
            self._store.let_go(self)
            self._ownership.give_up(self.discussion.id)
            self._wake(self._changes)

    def hand_over(self, batch: Batch) -> None:
        saved, name = self._saved, self.discussion.id
        if self._failure or saved.released:
            return
        self._handed = self._mark(batch.generation)
        if saved.generation != batch.generation:  # A rebuilt store may lack any part of it.
            saved = _Mark(batch.generation)
            for statement in _FORGET:
                batch.rows[statement].append((name,))
        if saved.events < len(self._record.bodies):
            self._record.add_rows(batch, saved.events, saved.texts)
        if receipts := self._receipts[saved.receipts :]:
            batch.rows[_ACKNOWLEDGE] += receipts
        if self._releasing:
            self._ownership.add_release(batch, name)
        elif self._streams:
            batch.rows[_ADD_STREAM] += self._streams

    def settled(self, failure: Exception | None) -> None:
        if failure:
            self.abandon(failure)
        elif not self._failure and not self._saved.released:
            self._saved = self._handed
            del self._streams[: self._saved.streams]
            if self._saved.released:
                self._store.let_go(self)
                self._ownership.released(self.discussion.id)
            self._wake(self._saved.changes)

    def _mark(self, generation: int) -> _Mark:
        events, texts = len(self._record.bodies), len(self._record.texts)
        return _Mark(
            generation, self._changes, events, texts, len(self._receipts), len(self._streams), self._releasing
        )

    def _changed(self) -> None:
        if not self._failure and not self._saved.released:
            self._changes += 1
            self._store.writer.include(self)

    def _wake(self, changes: int) -> None:
        while self._waiting and self._waiting[0][0] <= changes:
            if not (done := self._waiting.pop(0)[1]).done():
                done.set_result(None)
