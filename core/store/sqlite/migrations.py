"""The store's formats, as an append-only list of migrations. `PRAGMA user_version` counts those applied.

Any change to a stored type needs a new format, so that an older release never meets data that it does not
know. A rebuild knows the rows with a checksum by their shape (salvage.py), in backups of any age too.
"""

import sqlite3
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from allheard.core.store.sqlite.checksums import sealed
from allheard.core.store.sqlite.trouble import Newer

PAGE_BYTES = 4096

_FIRST_TABLES = (
    # The truth. Text 0 is the discussion's key, and text 1 its question.
    """CREATE TABLE events (discussion TEXT NOT NULL, seq INTEGER NOT NULL, body BLOB NOT NULL,
    checksum INTEGER NOT NULL, UNIQUE (discussion, seq))""",
    """CREATE TABLE texts (discussion TEXT NOT NULL, ref INTEGER NOT NULL, searchable INTEGER NOT NULL,
    body TEXT NOT NULL, checksum INTEGER NOT NULL, UNIQUE (discussion, ref))""",
    # What a person has typed but not sent
    "CREATE TABLE drafts (name TEXT PRIMARY KEY, text TEXT NOT NULL, position TEXT, checksum INTEGER)",
    # Derived from the truth, in the same transaction
    """CREATE TABLE discussions (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT UNIQUE,
    events INTEGER NOT NULL, updated REAL NOT NULL, summary BLOB NOT NULL, listing BLOB)""",
    "CREATE INDEX discussions_by_time ON discussions (updated)",
    """CREATE TABLE inbox (discussion TEXT NOT NULL, rank INTEGER NOT NULL, at REAL NOT NULL,
    body BLOB NOT NULL)""",
    "CREATE INDEX inbox_by_discussion ON inbox (discussion)",
    "CREATE INDEX inbox_by_rank ON inbox (rank, at DESC)",
    # The row of a discussion is its number. Without content, inserting it again adds to its words.
    """CREATE VIRTUAL TABLE search USING fts5 (body, content = '', columnsize = 0, detail = none,
    prefix = '1 2 3', tokenize = 'unicode61 remove_diacritics 2')""",
    # Small pages let a search for a rare word skip through the matches of a common one.
    "INSERT INTO search (search, rank) VALUES ('pgsz', 256)",
    "CREATE VIRTUAL TABLE words USING fts5vocab (search, instance)",
    # Between processes
    """CREATE TABLE drivers (discussion TEXT PRIMARY KEY, owner TEXT NOT NULL, key TEXT UNIQUE,
    watched INTEGER NOT NULL DEFAULT 0)""",
    # Those that were driving at a rebuild, until they have said again what they drive
    "CREATE TABLE awaited (owner TEXT PRIMARY KEY)",
    """CREATE TABLE commands (id INTEGER PRIMARY KEY AUTOINCREMENT, discussion TEXT NOT NULL,
    at REAL NOT NULL, body BLOB, refusal TEXT)""",
    "CREATE INDEX commands_waiting ON commands (discussion) WHERE body IS NOT NULL",
    """CREATE TABLE streams (id INTEGER PRIMARY KEY AUTOINCREMENT, discussion TEXT NOT NULL,
    task TEXT NOT NULL, attempt INTEGER NOT NULL, text TEXT NOT NULL, thinking TEXT NOT NULL)""",
    "CREATE INDEX streams_by_discussion ON streams (discussion)",
    """CREATE TABLE breakers (id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL UNIQUE,
    seen_by TEXT NOT NULL, body BLOB NOT NULL)""",
)

STAMP = "format"
"""The name in the one row that gives the format even where the file's header is destroyed."""


class Migration(NamedTuple):
    """The step to one format from the one before. Summaries, inbox and search are derived anew after it."""

    tables: Callable[[sqlite3.Connection], None]
    event: Callable[[dict[str, Any], dict[str, Any]], None] = lambda *_: None
    """It changes one event's JSON in place, given the setup of its discussion. An event that is in a later
    format already must stay as it is, since a rebuild passes every event through it."""


def _tables_1(connection: sqlite3.Connection) -> None:
    for statement in _FIRST_TABLES:
        connection.execute(statement)


def _tables_2(connection: sqlite3.Connection) -> None:
    for statement in (
        "CREATE TABLE stamp (name TEXT, seq INTEGER, body BLOB, checksum INTEGER)",
        # This drops the column `listing`, which SQLite before 3.35 cannot do in one statement.
        "ALTER TABLE discussions RENAME TO earlier",
        """CREATE TABLE discussions (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT UNIQUE,
        events INTEGER NOT NULL, updated REAL NOT NULL, summary BLOB NOT NULL, unsettled INTEGER NOT NULL)""",
        "INSERT INTO discussions SELECT number, id, key, events, updated, summary, 0 FROM earlier",
        "DROP TABLE earlier",
        "DROP TABLE words",
        "CREATE INDEX discussions_by_time ON discussions (updated)",
        "CREATE INDEX discussions_unsettled ON discussions (updated) WHERE unsettled",
        # A provider's words can quote a discussion, and would outlive its deletion here.
        "UPDATE breakers SET body = json_remove(CAST(body AS TEXT), '$.fault.detail')",
    ):
        connection.execute(statement)


def _event_2(event: dict[str, Any], setup: dict[str, Any]) -> None:
    """A task's purpose and key become its kind and parent."""
    if event["type"] != "TaskOpened" or not (purpose := event.pop("purpose", None)):
        return
    key, kind = event["task"], purpose
    lead = setup["seats"][0]["expert"]["name"] if setup and setup.get("mode") != "review" else None
    if purpose == "turn":
        kind = "review" if lead is None else "proposal" if event["expert"] == lead else "vote"
    elif purpose == "user":
        kind = "scope" if key == "0.user.scope" else "better_sources"
    elif purpose == "mend":
        kind = "mend_claims" if key.endswith("E401") else "mend_citations"
        event["parent"] = event.pop("subject")
    elif purpose == "condense":
        event["part"] = int(key.rpartition("-")[2])
    elif purpose in ("claims", "score"):
        event["parent"] = f"{event['round']}.{lead}{'.E401' if key.endswith('-again') else ''}"
    event["kind"] = kind


MIGRATIONS = (Migration(_tables_1), Migration(_tables_2, _event_2))


def version_of(connection: sqlite3.Connection) -> int:
    """The file's format. That of a newer release is refused, before anything is written to it."""
    ((version,),) = connection.execute("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise Newer
    return int(version)


def migrate_tables(connection: sqlite3.Connection) -> None:
    for migration in MIGRATIONS[version_of(connection) :]:
        migration.tables(connection)
    # Release 0.1.0 repairs before it looks at the format, and would drop all that it does not know. This row
    # has the shape of a first event but holds no JSON, which ends that repair before it replaces anything.
    connection.execute("DELETE FROM stamp")
    connection.execute("INSERT INTO stamp VALUES (?, ?, ?, ?)", sealed(STAMP, 1, b"#%d" % len(MIGRATIONS)))
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def setup_in(first_event: bytes) -> dict[str, Any]:
    return dict(msgspec.json.decode(first_event).get("setup", {}))


def migrated(body: bytes, setup: dict[str, Any]) -> bytes:
    """This brings an event of any earlier format to today's. Without its setup, only its form is right."""
    event = msgspec.json.decode(body)
    for migration in MIGRATIONS:
        migration.event(event, setup)
    return msgspec.json.encode(event)
