"""Opening the SQLite file: private to the user, durable, and in today's format."""

import asyncio
import os
import sqlite3
from pathlib import Path

import aiosqlite

from allheard.core.errors import StoreError
from allheard.core.store.migrations import MIGRATIONS, migrate, version_of

BUSY_SECONDS = 60


async def connect(path: Path) -> aiosqlite.Connection:
    return await aiosqlite.connect(path, timeout=BUSY_SECONDS, isolation_level=None)


async def open_database(path: Path) -> aiosqlite.Connection:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():  # Closing any descriptor of a database drops this process's locks on it.
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        connection = await connect(path)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StoreError(
            f"E304: Cannot write to {path.parent}: {cause}. Correct its permissions, or set ALLHEARD_HOME."
        ) from None
    try:
        if await version_of(connection, str(path)) < len(MIGRATIONS):
            await _use_write_ahead_log(connection)
            await migrate(connection, str(path))
        await connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
    except BaseException as error:
        await connection.close()
        if isinstance(error, sqlite3.Error):
            raise StoreError(f"Cannot open {path}: {error}.") from error
        raise
    return connection


async def _use_write_ahead_log(connection: aiosqlite.Connection) -> None:
    # SQLite does not wait by itself when two processes make this switch at once.
    for patience in range(BUSY_SECONDS * 50, -1, -1):
        try:
            await connection.execute_fetchall("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not patience:
                raise
            await asyncio.sleep(0.02)
        else:
            return
