"""The store's format, as an append-only list of migrations. `PRAGMA user_version` counts those applied.

A rebuild knows the rows with a checksum by their shape (salvage.py), in backups of any age too.
"""

import sqlite3
from pathlib import Path

from allheard.core.errors import StoreError

PAGE_BYTES = 4096

_JOURNAL = (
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

MIGRATIONS = (_JOURNAL,)


def version_of(connection: sqlite3.Connection, path: Path) -> int:
    """Refuses a store from a newer release, before anything is written to it."""
    ((version,),) = connection.execute("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise StoreError(f"{path} was written by a newer allheard, and is left untouched. Upgrade allheard.")
    return int(version)


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    if missing := MIGRATIONS[version_of(connection, path) :]:
        statements = "".join(f"{statement};" for migration in missing for statement in migration)
        with connection:
            connection.executescript(f"BEGIN IMMEDIATE; {statements} PRAGMA user_version = {len(MIGRATIONS)}")
