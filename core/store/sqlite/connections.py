"""Connections to an SQLite file, and making a new one."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import aiosqlite
import msgspec

from allheard.core.files import replacing
from allheard.core.store.sqlite.migrations import PAGE_BYTES, migrate_tables

Returned = TypeVar("Returned")
Work = Callable[[sqlite3.Connection], Returned]

UNFINISHED = ".unfinished"
AMONG = "IN (SELECT value FROM json_each(?))"
"""This piece of SQL takes an `array`."""


class Link(aiosqlite.Connection):
    """A connection on a thread of its own, which does a whole piece of work for one trip there and back."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(lambda: connection, iter_chunk_size=64)
        self._sqlite = connection

    async def run(self, work: Work[Returned]) -> Returned:
        # No public method runs a function there. A trip for each statement would let another task's
        # statements into an open transaction.
        result: Returned = await self._execute(work, self._sqlite)  # type: ignore[no-untyped-call]
        return result


def array(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


def connect(path: Path, mode: str = "rw", patience: float = 1) -> sqlite3.Connection:
    """This never creates the file: a store that has gone must not come back empty."""
    return sqlite3.connect(
        f"{path.as_uri()}?mode={mode}",
        uri=True,
        timeout=patience,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=64,
    )


@contextmanager
def transaction(connection: sqlite3.Connection, kind: str = "DEFERRED") -> Iterator[None]:
    connection.execute(f"BEGIN {kind}")
    try:
        yield
        connection.commit()
    finally:
        connection.rollback()


def unlogged(path: Path) -> closing[sqlite3.Connection]:
    """This suits only a file that is thrown away if anything fails."""
    connection = connect(path)
    connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
    return closing(connection)


@contextmanager
def creating(path: Path) -> Iterator[sqlite3.Connection]:
    """A store appears whole or not at all, so an empty file is always damage."""
    with replacing(path, suffix=UNFINISHED) as unfinished, unlogged(unfinished) as connection:
        connection.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        migrate_tables(connection)
        yield connection
        connection.execute("PRAGMA journal_mode = WAL")
