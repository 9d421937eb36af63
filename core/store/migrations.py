"""The store's format, as an append-only list of migrations. `PRAGMA user_version` counts those applied."""

import aiosqlite

from allheard.core.errors import StoreError

_JOURNAL = (
    # The truth
    """CREATE TABLE events (
        discussion TEXT NOT NULL, seq INTEGER NOT NULL, body BLOB NOT NULL,
        PRIMARY KEY (discussion, seq)) WITHOUT ROWID""",
    """CREATE TABLE texts (
        id INTEGER PRIMARY KEY, discussion TEXT NOT NULL, ref INTEGER NOT NULL,
        searchable INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (discussion, ref))""",
    # Derived from it, in the same transaction
    """CREATE TABLE discussions (
        id TEXT PRIMARY KEY, key TEXT UNIQUE, updated REAL NOT NULL, summary BLOB NOT NULL, listing BLOB)""",
    "CREATE INDEX discussions_by_time ON discussions (updated)",
    """CREATE TABLE inbox (
        discussion TEXT NOT NULL, id TEXT NOT NULL, rank INTEGER NOT NULL, at REAL NOT NULL,
        body BLOB NOT NULL, PRIMARY KEY (discussion, id)) WITHOUT ROWID""",
    "CREATE INDEX inbox_by_rank ON inbox (rank, at DESC)",
    """CREATE VIRTUAL TABLE search USING fts5 (
        body, content = texts, content_rowid = id, columnsize = 0,
        tokenize = 'unicode61 remove_diacritics 2')""",
    """CREATE TRIGGER text_added AFTER INSERT ON texts WHEN new.searchable BEGIN
        INSERT INTO search (rowid, body) VALUES (new.id, new.body); END""",
    """CREATE TRIGGER text_deleted AFTER DELETE ON texts WHEN old.searchable BEGIN
        INSERT INTO search (search, rowid, body) VALUES ('delete', old.id, old.body); END""",
    # Between processes
    """CREATE TABLE drivers (
        discussion TEXT PRIMARY KEY, owner TEXT NOT NULL, watched INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE commands (
        id INTEGER PRIMARY KEY AUTOINCREMENT, discussion TEXT NOT NULL, at REAL NOT NULL,
        body BLOB, refusal TEXT)""",
    "CREATE INDEX commands_waiting ON commands (discussion) WHERE body IS NOT NULL",
    """CREATE TABLE streams (
        id INTEGER PRIMARY KEY AUTOINCREMENT, discussion TEXT NOT NULL, task TEXT NOT NULL,
        attempt INTEGER NOT NULL, text TEXT NOT NULL, thinking TEXT NOT NULL)""",
    "CREATE INDEX streams_by_discussion ON streams (discussion)",
    "CREATE TABLE breakers (scope TEXT PRIMARY KEY, body BLOB NOT NULL)",
    # What a person has typed but not sent
    "CREATE TABLE drafts (name TEXT PRIMARY KEY, text TEXT NOT NULL, position TEXT)",
)

MIGRATIONS = (_JOURNAL,)


async def version_of(connection: aiosqlite.Connection, name: str) -> int:
    """Refuses a store from a newer release, before anything is written to it."""
    ((version,),) = await connection.execute_fetchall("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise StoreError(f"{name} was written by a newer allheard, and is left untouched. Upgrade allheard.")
    return int(version)


async def migrate(connection: aiosqlite.Connection, name: str) -> None:
    await connection.execute("BEGIN IMMEDIATE")
    try:
        # Read again under the lock: another process may have just done it.
        for statements in MIGRATIONS[await version_of(connection, name) :]:
            for statement in statements:
                await connection.execute(statement)
        await connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        await connection.commit()
    except BaseException:
        await connection.rollback()
        raise
