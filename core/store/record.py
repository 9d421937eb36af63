"""One discussion as it is stored, and the rows that it comes to."""

from dataclasses import dataclass

from msgspec.json import encode

from allheard.core.discussion.inbox import SEVERITIES, inbox_of
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import verdict_of
from allheard.core.result.as_json import as_json
from allheard.core.result.summary import summary_of
from allheard.core.store.codec import StoredText
from allheard.core.store.sqlite.batch import Batch, Statement
from allheard.core.store.sqlite.checksums import sealed

KEY_REF = 0

_CLEAR_INBOX = Statement(1, "DELETE FROM inbox WHERE discussion IN (VALUES {})")
_ADD_TEXT = Statement(2, "INSERT INTO texts VALUES {}")
_ADD_EVENT = Statement(2, "INSERT INTO events VALUES {}")
_ADD_TO_INBOX = Statement(2, "INSERT INTO inbox VALUES {}")
_SET_SUMMARY = Statement(
    2,
    """INSERT INTO discussions (id, key, events, updated, summary, listing) VALUES {} ON CONFLICT (id) DO
    UPDATE SET (events, updated, summary, listing)
    = (excluded.events, excluded.updated, excluded.summary, excluded.listing)""",
)
# In the order of the numbers: FTS5 writes a segment each time that they fall.
_INDEX = Statement(
    3,
    """INSERT INTO search (rowid, body)
    SELECT number, column2 FROM (VALUES {}) CROSS JOIN discussions ON id = column1 ORDER BY number""",
)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


@dataclass(slots=True)
class Record:
    discussion: Discussion
    bodies: list[bytes]
    """Every event, so that all can be stored again after a rebuild."""
    texts: list[StoredText]
    key: str | None

    def add_rows(self, batch: Batch, after_event: int = 0, after_text: int = 0) -> None:
        rows, name = batch.rows, self.discussion.id
        if self.key and not after_event:
            rows[_ADD_TEXT].append(sealed(name, KEY_REF, 0, self.key))
        rows[_ADD_TEXT] += [
            sealed(name, ref, int(searchable), _storable(text))
            for ref, searchable, text in self.texts[after_text:]
        ]
        rows[_ADD_EVENT] += [
            sealed(name, seq, body) for seq, body in enumerate(self.bodies[after_event:], after_event + 1)
        ]
        self.derive(batch, after_text)

    def derive(self, batch: Batch, after_text: int = 0) -> None:
        """Adds the rows that make lists and search quick."""
        rows, discussion = batch.rows, self.discussion
        name, verdict = discussion.id, verdict_of(discussion)
        if words := [_storable(text) for _, searchable, text in self.texts[after_text:] if searchable]:
            rows[_INDEX].append((name, "\n".join(words)))
        listing = None
        if discussion.state != "running":
            listing = encode(as_json(discussion, rounds=False) | {"question": None})
        summary = encode(summary_of(discussion, verdict))
        rows[_SET_SUMMARY].append((name, self.key, len(self.bodies), discussion.updated, summary, listing))
        if any(task.failures for task in discussion.tasks.values()):
            rows[_CLEAR_INBOX].append((name,))
            rows[_ADD_TO_INBOX] += [
                (name, SEVERITIES.index(failed.severity), failed.failed_at, encode(failed))
                for failed in inbox_of(discussion, verdict)
            ]
