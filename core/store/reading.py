"""Reading a discussion back from its journal, at once or as it grows."""

import sqlite3
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from allheard.core.discussion.events import Event
from allheard.core.discussion.fold import apply, crashed, fold
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.errors import unknown
from allheard.core.store import queries
from allheard.core.store.codec import Codec, StoredText
from allheard.core.store.record import KEY_REF, StoredDiscussion
from allheard.core.store.sqlite.checksums import verified
from allheard.core.store.sqlite.connections import transaction
from allheard.core.store.sqlite.trouble import Damaged
from allheard.core.store.store import Store


class JournalReader:
    """A stored discussion as any process sees it. `catch_up` brings it up to date."""

    discussion: Discussion
    """One object, changed in place."""

    def __init__(self, store: Store, name: str) -> None:
        self.generation = 0
        """It is the generation of the file that was read."""
        self._store, self._name = store, name
        self._codec = Codec()
        self._bodies: list[bytes] = []
        self._texts: list[StoredText] = []
        self._key: str | None = None
        self._shows_crash = False
        self._stream_row = 0

    @property
    def events_read(self) -> int:
        return len(self._bodies)

    def record(self) -> StoredDiscussion:
        return StoredDiscussion(self.discussion, self._bodies, self._texts, self._key)

    async def catch_up(self) -> list[Event]:
        """Fold in and return the events that are new. The first call reads them all."""
        known = len(self._bodies)
        generation, events, texts = await self._store.query(self._read)
        if not events and not known:
            await require(self._store, [self._name])
            return await self.catch_up()
        if not events:
            return []
        if afresh := generation != self.generation:
            self.generation, self._codec, self._bodies, self._texts = generation, Codec(), [], []
        self._learn(texts)
        self._bodies += (bodies := [row[2] for row in events])
        if afresh or self._shows_crash:
            self._show(fold(all_events := self._codec.decode(self._bodies)), in_place=bool(known))
            return all_events[known:]
        for event in (new := self._codec.decode(bodies)):
            apply(self.discussion, event)
        return new

    def show_crash(self) -> Event:
        """Fold in the event that its process could not write, until the journal goes on."""
        apply(self.discussion, stop := crashed(self.discussion))
        self.discussion.seq, self._shows_crash = len(self._bodies), True
        return stop

    async def new_stream_text(self) -> list[tuple[str, int, str, str]]:
        """The task, attempt, text and thinking that its driver has published since the last call."""
        rows = await self._store.read(
            "SELECT id, task, attempt, text, thinking FROM streams WHERE discussion = ? AND id > ? "
            "ORDER BY id",
            self._name,
            self._stream_row,
        )
        self._stream_row = rows[-1][0] if rows else self._stream_row
        return [row[1:] for row in rows]

    def _read(self, connection: sqlite3.Connection) -> tuple[int, list[Any], list[Any]]:
        name, generation = self._name, self._store.generation
        seq, ref = (len(self._bodies), len(self._codec.texts)) if generation == self.generation else (0, -1)
        with transaction(connection):
            listed = connection.execute("SELECT events FROM discussions WHERE id = ?", (name,)).fetchall()
            if not listed or (seq and listed == [(seq,)]):
                return generation, [], []
            events = connection.execute(
                "SELECT * FROM events WHERE discussion = ? AND seq > ? ORDER BY seq", (name, seq)
            ).fetchall()
            texts = connection.execute(
                "SELECT * FROM texts WHERE discussion = ? AND ref > ? ORDER BY ref", (name, ref)
            ).fetchall()
        if listed != [(seq + len(events),)]:
            raise Damaged("a journal has a gap")
        return generation, verified(events), verified(texts)

    def _learn(self, texts: list[Any]) -> None:
        if texts and texts[0][1] == KEY_REF:
            self._key = texts.pop(0)[3]
        self._codec.learn(new := [(ref, bool(found), Text(body)) for _, ref, found, body, _ in texts])
        self._texts += new

    def _show(self, discussion: Discussion, *, in_place: bool) -> None:
        self._shows_crash = False
        if not in_place:
            self.discussion = discussion
            return
        for field in fields(discussion):
            setattr(self.discussion, field.name, getattr(discussion, field.name))


async def require(store: Store, names: Collection[str]) -> None:
    """It raises `InputError` unless each is a stored discussion."""
    if await queries.absent(store, names):
        await store.until_drivers_return()
        if absent := await queries.absent(store, names):
            recent = await store.read("SELECT id FROM discussions ORDER BY updated DESC LIMIT 500")
            raise unknown("discussion", absent[0], (row[0] for row in recent))
