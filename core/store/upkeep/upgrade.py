"""Bringing a store of an earlier format up to date: alone, after a backup, and in one transaction."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from allheard.core.discussion.fold import fold
from allheard.core.discussion.setup import Text
from allheard.core.errors import InputError
from allheard.core.home import Home
from allheard.core.store.codec import Codec
from allheard.core.store.record import KEY_REF, StoredDiscussion, searchable_in
from allheard.core.store.sqlite.batch import Batch
from allheard.core.store.sqlite.checksums import sealed
from allheard.core.store.sqlite.connections import connect, transaction
from allheard.core.store.sqlite.migrations import migrate_tables, migrated, setup_in
from allheard.core.store.upkeep.backup_files import back_up
from allheard.core.text import listed, one_line

PATIENCE_SECONDS = 2.0
_DISCUSSIONS_AT_ONCE = 100


def upgrade(home: Home) -> None:
    with closing(connect(home.database, patience=PATIENCE_SECONDS)) as connection:
        _keep_others_out(connection, home.database)
        backup = back_up(connection, home, time.time())  # It checks every checksum too.
        try:
            with transaction(connection):
                migrate_tables(connection)
                _rewrite(connection)
        except Exception:
            backup.unlink()  # Nothing has changed, and each new try would add another.
            raise


def _keep_others_out(connection: sqlite3.Connection, path: Path) -> None:
    """An older release that has the store open would take what we write for damage.

    With a write-ahead log even an idle connection holds a shared lock, so the exclusive lock finds them all.
    """
    try:
        connection.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "BEGIN EXCLUSIVE; COMMIT"
        )
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise InputError(
            f"This release must upgrade {path}, but it is open in {listed(_users_of(path))}. Quit every "
            "older allheard, dashboards and MCP servers too, and try again. Nothing was changed."
        ) from None


def _users_of(path: Path) -> list[str]:
    import psutil

    users, real = [], os.path.realpath(path)
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and any(file.path == real for file in process.open_files()):
                words = [os.path.basename(word) for word in process.cmdline()[:4]]
                users.append(f"process {process.pid} ({one_line(' '.join(words), 60)})")
    return users or ["another process"]


def _rewrite(connection: sqlite3.Connection) -> None:
    """It migrates every event, and derives all else anew."""
    connection.execute("DELETE FROM inbox")
    connection.execute("INSERT INTO search (search) VALUES ('delete-all')")
    stored = connection.execute("SELECT id, key FROM discussions ORDER BY number").fetchall()
    for start in range(0, len(stored), _DISCUSSIONS_AT_ONCE):
        batch = Batch(0)
        for name, key in stored[start : start + _DISCUSSIONS_AT_ONCE]:
            _migrate(connection, batch, name, key)
        batch.write(connection)


def _migrate(connection: sqlite3.Connection, batch: Batch, name: str, key: str | None) -> None:
    execute, codec, bodies = connection.execute, Codec(), []
    setup: dict[str, Any] = {}
    for seq, old in execute(
        "SELECT seq, body FROM events WHERE discussion = ? ORDER BY seq", (name,)
    ).fetchall():
        bodies.append(body := migrated(old, setup := setup or setup_in(old)))
        if body != old:
            execute("REPLACE INTO events VALUES (?, ?, ?, ?)", sealed(name, seq, body))
    query = "SELECT ref, searchable, body FROM texts WHERE discussion = ? AND ref > ? ORDER BY ref"
    codec.learn(texts := [(ref, found, Text(body)) for ref, found, body in execute(query, (name, KEY_REF))])
    discussion = fold(events := codec.decode(bodies))
    for event in events:
        codec.make_searchable(searchable_in(event, discussion))
    stored = StoredDiscussion(discussion, bodies, [*texts, *codec.take_new_texts()], key)
    stored.add_texts(batch, after_text=len(texts))
    stored.derive(batch)
