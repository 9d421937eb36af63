"""Reading a discussion back from its journal, at once or as it grows."""

from allheard.core.discussion.events import Event
from allheard.core.discussion.fold import apply, fold
from allheard.core.discussion.state import Discussion
from allheard.core.errors import InputError, unknown
from allheard.core.store.codec import Codec
from allheard.core.store.store import Store


class Reading:
    discussion: Discussion

    def __init__(self, store: Store, name: str) -> None:
        self.codec = Codec()
        self._store = store
        self._name = name
        self._seq = 0
        self._stream_row = 0

    async def catch_up(self) -> list[Event]:
        """Fold in and return the events that are new. The first call reads them all."""
        store, name = self._store, self._name
        rows = await store.read(
            "SELECT body FROM events WHERE discussion = ? AND seq > ? ORDER BY seq", name, self._seq
        )
        if not rows:
            if not self._seq:
                raise await unknown_discussion(store, name)
            return []
        known = len(self.codec.texts)
        self.codec.learn(
            await store.read("SELECT ref, body FROM texts WHERE discussion = ? AND ref > ?", name, known)
        )
        events = self.codec.decode(body for (body,) in rows)
        if self._seq:
            for event in events:
                apply(self.discussion, event)
        else:
            self.discussion = fold(events)
        self._seq += len(events)
        self.discussion.seq = self._seq
        return events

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


async def unknown_discussion(store: Store, name: str) -> InputError:
    recent = await store.read("SELECT id FROM discussions ORDER BY updated DESC LIMIT 500")
    return unknown("discussion", name, (row[0] for row in recent))
