"""Rotating backups, made beside the work. A copy counts only once it is whole and proven sound."""

import asyncio
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from allheard.core.background import start_soon
from allheard.core.errors import StoreError
from allheard.core.home import Home
from allheard.core.store.checksums import verified
from allheard.core.store.connections import connect, replacing, unlogged
from allheard.core.store.database import Database
from allheard.core.store.files import make_folder
from allheard.core.store.locks import holding
from allheard.core.store.opening import backups_of
from allheard.core.store.room import free_bytes
from allheard.core.store.trouble import Busy, Damaged, Full, trouble_of

EVERY_SECONDS = 3600
KEPT = 3
_PASSING = ("drafts", "commands", "streams", "drivers", "awaited", "breakers")


class Backups:
    def __init__(self, database: Database, tell: Callable[[str], None]) -> None:
        self._database, self._home, self._tell = database, database.home, tell
        self._latest = float("-inf")
        self._making: asyncio.Task[None] | None = None
        self._abandoned = False

    def make_if_due(self, now: float) -> None:
        """Returns at once."""
        if _is_due(self._latest, now) and (self._making is None or self._making.done()):
            self._making = start_soon(self._make(now))

    async def close(self) -> None:
        """Lets a backup finish, unless this is cancelled."""
        try:
            if self._making:
                await asyncio.wait([self._making])
        finally:
            self._abandoned = True

    async def _make(self, now: float) -> None:
        try:
            async with holding(self._home.locks / "backups", patience=0):
                self._latest = next((path.stat().st_mtime for path in backups_of(self._home)), self._latest)
                if _is_due(self._latest, now):
                    self._latest = now
                    await self._copy_or_rebuild(now)
        except Busy:
            pass  # Another process is at it.
        except (StoreError, OSError) as error:
            self._latest = now
            self._tell(f"No backup was made. {trouble_of(error, self._home.backups)}")

    async def _copy_or_rebuild(self, now: float) -> None:
        while not self._abandoned:
            generation = await self._generation()
            try:
                await asyncio.to_thread(_copy, self._home, now, lambda: self._abandoned)
                return
            except Damaged as damage:
                self._database.found_damaged(generation, damage)
            except StoreError:
                if await self._generation() == generation:
                    raise

    async def _generation(self) -> int:
        await self._database.read(lambda _: None)  # Another file may have taken the place of ours.
        return self._database.generation


def check(connection: sqlite3.Connection) -> None:
    """Raises `Damaged` unless every page, checksum and journal is as it should be."""
    if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise Damaged("SQLite finds it malformed")
    for table in ("events", "texts", "drafts"):
        rows = connection.execute(f"SELECT * FROM {table}")
        while verified(rows.fetchmany(64)):
            pass
    if connection.execute(
        "SELECT 1 FROM discussions WHERE events != (SELECT count(*) FROM events WHERE discussion = id)"
    ).fetchall():
        raise Damaged("a journal has a gap")


def _is_due(latest: float, now: float) -> bool:
    return abs(now - latest) >= EVERY_SECONDS  # A clock that was set back must not stop them.


def _copy(home: Home, now: float, abandoned: Callable[[], bool]) -> None:
    earlier = backups_of(home)
    number = int(earlier[0].stem[-6:]) + 1 if earlier else 1
    try:
        make_folder(home.backups)
        if free_bytes(home.backups) < 2 * home.database.stat().st_size:
            raise Full(home.backups, "a backup would leave too little")
        with replacing(home.backups / f"allheard-{number:06}.db") as unfinished:
            with closing(connect(home.database, "ro", patience=30)) as source:
                source.set_progress_handler(abandoned, 1_000_000)
                source.execute("VACUUM INTO ?", (str(unfinished),))
            _prove(unfinished, abandoned)
            os.utime(unfinished, (now, now))
    except (OSError, sqlite3.Error, MemoryError, UnicodeDecodeError) as error:
        raise trouble_of(error, home.backups) from None
    for old in earlier[KEPT - 1 :]:
        with suppress(OSError):
            old.unlink()


def _prove(copy: Path, abandoned: Callable[[], bool]) -> None:
    with unlogged(copy) as connection:
        connection.set_progress_handler(abandoned, 1_000_000)
        check(connection)
        connection.execute("INSERT INTO search (search) VALUES ('integrity-check')")
        connection.executescript("".join(f"DELETE FROM {table};" for table in _PASSING))
