"""One discussion as it is stored, and the rows that it comes to."""

from dataclasses import dataclass

from msgspec.json import encode

from allheard.core.discussion.events import Answered, Event, Started
from allheard.core.discussion.inbox import WEIGHTS, inbox_of
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import verdict_of
from allheard.core.result.summary import summary_of
from allheard.core.store.codec import StoredText
from allheard.core.store.sqlite.batch import Batch, Statement
from allheard.core.store.sqlite.checksums import sealed

KEY_REF = 0

_CLEAR_INBOX = Statement(1, "DELETE FROM inbox WHERE discussion = ?")
_SET_TEXT = Statement(2, "REPLACE INTO texts VALUES (?, ?, ?, ?, ?)")
_ADD_EVENT = Statement(2, "INSERT INTO events VALUES (?, ?, ?, ?)")
_ADD_TO_INBOX = Statement(2, "INSERT INTO inbox VALUES (?, ?, ?, ?)")
_SET_SUMMARY = Statement(
    2,
    """INSERT INTO discussions (id, key, events, updated, summary, unsettled) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
    ON CONFLICT (id) DO UPDATE SET (events, updated, summary, unsettled) = (?3, ?4, ?5, ?6)""",
)


@dataclass(slots=True)
class StoredDiscussion:
    """A discussion with every event and text, so that all can be stored again after a rebuild."""

    discussion: Discussion
    bodies: list[bytes]
    texts: list[StoredText]
    key: str | None

    def add_rows(self, batch: Batch, after_event: int = 0, after_text: int = 0) -> None:
        rows, name = batch.rows, self.discussion.id
        if self.key and not after_event:
            rows[_SET_TEXT].append(sealed(name, KEY_REF, 0, self.key))
        self.add_texts(batch, after_text)
        rows[_ADD_EVENT] += [
            sealed(name, seq, body) for seq, body in enumerate(self.bodies[after_event:], after_event + 1)
        ]
        self.derive(batch, after_text)

    def add_texts(self, batch: Batch, after_text: int) -> None:
        batch.rows[_SET_TEXT] += [
            sealed(self.discussion.id, ref, int(searchable), _storable(text))
            for ref, searchable, text in self.texts[after_text:]
        ]

    def derive(self, batch: Batch, after_text: int = 0) -> None:
        """It adds the rows that make lists and search quick. They hold facts, and no sentences of ours."""
        rows, discussion = batch.rows, self.discussion
        name, verdict = discussion.id, verdict_of(discussion)
        if words := [_storable(text) for _, searchable, text in self.texts[after_text:] if searchable]:
            batch.words.append((name, "\n".join(words)))
        summary = summary_of(discussion, verdict)
        rows[_SET_SUMMARY].append(
            (name, self.key, len(self.bodies), discussion.updated, encode(summary), summary.unsettled)
        )
        if any(task.failures for task in discussion.tasks.values()):
            rows[_CLEAR_INBOX].append((name,))
            rows[_ADD_TO_INBOX] += [
                (name, WEIGHTS.index(failed.severity), failed.failed_at, encode(failed))
                for failed in inbox_of(discussion, verdict)
            ]


def searchable_in(event: Event, discussion: Discussion) -> Text | None:
    """Search covers the question and the answers, but no source."""
    if isinstance(event, Answered) and discussion.tasks[event.task].kind.asks != "source":
        return event.answer.text
    return event.setup.question if isinstance(event, Started) else None


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
