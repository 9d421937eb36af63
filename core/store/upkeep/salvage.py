"""All that can be read of a damaged store and its backups, gathered in a scratch database."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from allheard.core.discussion import events as e
from allheard.core.discussion.commands import Command
from allheard.core.discussion.fold import apply, fold
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.errors import StoreError
from allheard.core.store.codec import Codec, decode
from allheard.core.store.record import KEY_REF, StoredDiscussion
from allheard.core.store.sqlite.checksums import is_intact
from allheard.core.store.sqlite.migrations import MIGRATIONS, STAMP, migrated, setup_in
from allheard.core.store.sqlite.trouble import Newer
from allheard.core.store.upkeep.pages import Pages

LOST = Text("[This text was lost when the store was damaged.]")

_SCRATCH = """
    CREATE TABLE events (discussion, seq, body, UNIQUE (discussion, seq));
    CREATE TABLE texts (discussion, ref, searchable, body, UNIQUE (discussion, ref));
    CREATE TABLE traces (discussion, events, title)"""


class _Titled(msgspec.Struct):
    """The part of a summary that every format has."""

    title: str


class Loss(NamedTuple):
    name: str
    title: str
    events: int
    """How many it is known to have had."""
    record: StoredDiscussion | None
    """What is left."""
    texts: int = 0
    """How many of the texts in what is left are lost."""


def refuse_newer(path: Path) -> None:
    """It raises `Newer` if a rebuild from this file would drop a row whose checksum holds."""
    with Pages(path) as pages:
        for _, row in pages.rows():
            _event_in(row)


def _event_in(row: tuple[Any, ...]) -> bytes | None:
    """It gives the event that this row holds intact, if any."""
    match row:
        case (str(name), int(), bytes(body), int()) if is_intact(row):
            if name != STAMP:
                Codec.decode_without_texts([migrated(body, {})])
                return body
            if int(body[1:]) > len(MIGRATIONS):
                raise Newer
    return None


class Salvage:
    def __init__(self, scratch: sqlite3.Connection) -> None:
        self.drafts: list[tuple[Any, ...]] = []
        self.commands: list[tuple[int, str, float, bytes | None, str | None]] = []
        self._scratch = scratch
        scratch.executescript(_SCRATCH)
        scratch.execute("BEGIN")

    def read(self, path: Path) -> set[str]:
        """Take in what is new. Returns the tables of which every row could be read."""
        roots: dict[str, int] = {}
        found: Counter[str] = Counter()
        with Pages(path) as pages:
            for rowid, row in pages.rows():
                match row:
                    case ("table", str(table), _, int(root), str()):
                        roots[table] = root
                    case _:
                        with suppress(msgspec.DecodeError, UnicodeDecodeError):
                            found[self._take(rowid, row)] += 1
            return {table for table, root in roots.items() if pages.count_rows(root) == found[table]}

    def discussions(self) -> Iterator[Loss]:
        """Every discussion of which there is a trace comes, the oldest first."""
        known = self._scratch.execute(
            """SELECT discussion, max(events), max(title) FROM (
                SELECT *, NULL AS at FROM traces UNION ALL SELECT DISTINCT discussion, 0, '', NULL FROM texts
                UNION ALL SELECT discussion, seq, '',
                iif(seq = 1, json_extract(CAST(body AS TEXT), '$.at'), NULL) FROM events)
            GROUP BY discussion ORDER BY max(at)"""
        ).fetchall()
        for name, events, title in known:
            record, texts = self._piece_together(name)
            yield Loss(name, record.discussion.setup.title if record else title, events, record, texts)

    def _take(self, rowid: int, row: tuple[Any, ...]) -> str:
        """The table that the row is from, if it is one of worth."""
        execute = self._scratch.execute
        match row:
            case _ if body := _event_in(row):
                execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?)", (*row[:2], body))
                return "events"
            case (str(), int(), int(), str(), int()) if is_intact(row):
                execute("INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?)", row[:-1])
                return "texts"
            case (str(), str(), str() | None, int()) if is_intact(row):
                self.drafts.append(row)
                return "drafts"
            case (None, str(name), str() | None, int(events), _, bytes(summary), *_):
                title = msgspec.json.decode(summary, type=_Titled).title
                execute("INSERT INTO traces VALUES (?, ?, ?)", (name, events, title))
                return "discussions"
            case (None, str(name), int() | float() as at, bytes() | None as body, str() | None as refusal):
                if body is not None:
                    msgspec.json.decode(body, type=Command)
                self.commands.append((rowid, name, at, body, refusal))
                return "commands"
        return ""

    def _piece_together(self, name: str) -> tuple[StoredDiscussion | None, int]:
        """A journal ends before the first lost event, or the first lost text that a vote would rest on."""
        execute = self._scratch.execute
        rows = execute("SELECT ref, searchable, body FROM texts WHERE discussion = ?", (name,)).fetchall()
        texts = {ref: Text(body) for ref, _, body in rows}
        discussion: Discussion | None = None
        bodies: list[bytes] = []
        last_ref, wanted = 0, set[int]()

        def text_for(ref: int) -> Text:
            wanted.add(ref)
            return texts.get(ref, LOST)

        setup: dict[str, Any] = {}
        for seq, old in execute("SELECT seq, body FROM events WHERE discussion = ? ORDER BY seq", (name,)):
            wanted.clear()
            body = migrated(old, setup := setup or setup_in(old))
            try:
                (event,) = decode([body], text_for)
                if seq != len(bodies) + 1 or not (wanted <= texts.keys() or _stands_without_texts(event)):
                    break
                if discussion:
                    apply(discussion, event)
                else:
                    discussion = fold([event])
            except (StoreError, LookupError):
                break
            bodies.append(body)
            last_ref = max([last_ref, *wanted])
        if discussion is None:
            return None, 0
        refs, indexed = range(1, last_ref + 1), {ref for ref, searchable, _ in rows if searchable}
        kept = [(ref, ref in indexed, texts.get(ref, LOST)) for ref in refs]
        key = str(texts[KEY_REF]) if KEY_REF in texts else None
        return StoredDiscussion(discussion, bodies, kept, key), sum(ref not in texts for ref in refs)


def _stands_without_texts(event: e.Event) -> bool:
    if isinstance(event, e.Answered):
        return event.answer.position not in (None, "PROPOSAL")
    return isinstance(event, e.AttemptStarted | e.AttemptFailed)
