"""Appending to one discussion's journal. Only the process that drives it has a `Journal`."""

import msgspec

from allheard.core.discussion.events import Event, Started
from allheard.core.discussion.fold import apply, fold
from allheard.core.discussion.inbox import SEVERITIES, inbox_of
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.summary import as_json, summary_of
from allheard.core.discussion.verdict import verdict_of
from allheard.core.store.codec import Codec
from allheard.core.store.writer import Rows, Writer

_ADD_TEXT = "INSERT INTO texts (discussion, ref, searchable, body) VALUES (?, ?, ?, ?)"
_ADD_EVENT = "INSERT INTO events VALUES (?, ?, ?)"
_ADD_STREAM = "INSERT INTO streams (discussion, task, attempt, text, thinking) VALUES (?, ?, ?, ?, ?)"
_SET_SUMMARY = """INSERT INTO discussions VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
    SET updated = excluded.updated, summary = excluded.summary, listing = excluded.listing"""
_CLEAR_INBOX = "DELETE FROM inbox WHERE discussion = ?"
_ADD_TO_INBOX = "INSERT INTO inbox VALUES (?, ?, ?, ?, ?)"
_ACKNOWLEDGE = "UPDATE commands SET body = NULL, refusal = ? WHERE id = ?"
_CLEAR_STREAMS = "DELETE FROM streams WHERE discussion = ?"
_RELEASE = "DELETE FROM drivers WHERE discussion = ?"


class Journal:
    def __init__(self, writer: Writer, discussion: Discussion, codec: Codec, key: str | None = None) -> None:
        self.discussion = discussion
        self._writer = writer
        self._codec = codec
        self._key = key
        self._events: list[tuple[str, int, bytes]] = []
        self._receipts: list[tuple[str | None, int]] = []
        self._streams: list[tuple[str, str, int, str, str]] = []
        self._releasing = False

    @classmethod
    def begin(cls, writer: Writer, started: Started, key: str | None) -> "Journal":
        journal = cls(writer, fold([started]), Codec(), key)
        journal._append(journal._codec.encode(started))
        return journal

    def record(self, event: Event) -> None:
        """Fold it in now, and store it with the next commit."""
        body = self._codec.encode(event)
        apply(self.discussion, event)
        self._append(body)

    def acknowledge(self, command: int, refusal: str | None) -> None:
        """Stored in one transaction with the events that the command caused."""
        self._receipts.append((refusal, command))
        self._writer.include(self)

    def publish(self, task: str, attempt: int, text: str, thinking: str) -> None:
        """Streaming text, for a dashboard in another process."""
        self._streams.append((self.discussion.id, task, attempt, text, thinking))
        self._writer.include(self)

    async def stored(self) -> None:
        await self._writer.committed()

    async def release(self) -> None:
        self._releasing = True
        self._writer.include(self)
        await self.stored()

    def _append(self, body: bytes) -> None:
        self._events.append((self.discussion.id, self.discussion.seq, body))
        self._writer.include(self)

    def hand_over(self, rows: Rows) -> None:
        name = self.discussion.id
        if self._events:
            rows[_ADD_TEXT] += [(name, *text) for text in self._codec.take_new_texts()]
            rows[_ADD_EVENT] += self._events
            derive(self.discussion, self._key, rows)
        if self._receipts:
            rows[_ACKNOWLEDGE] += self._receipts
        if self._releasing:
            rows[_CLEAR_STREAMS].append((name,))
            rows[_RELEASE].append((name,))
        elif self._streams:
            rows[_ADD_STREAM] += self._streams
        self._events, self._receipts, self._streams = [], [], []


def derive(discussion: Discussion, key: str | None, rows: Rows) -> None:
    """The rows that make lists quick. They can always be made again from the journal."""
    name, encode, verdict = discussion.id, msgspec.json.encode, verdict_of(discussion)
    listing = None
    if discussion.state != "running":
        listing = encode(as_json(discussion, rounds=False) | {"question": None})
    summary = encode(summary_of(discussion, verdict))
    rows[_SET_SUMMARY].append((name, key, discussion.updated, summary, listing))
    if any(task.failures for task in discussion.tasks.values()):
        rows[_CLEAR_INBOX].append((name,))
        rows[_ADD_TO_INBOX] += [
            (name, failed.id, SEVERITIES.index(failed.severity), failed.failed_at, encode(failed))
            for failed in inbox_of(discussion, verdict)
        ]
