"""Rotating backups, made beside the work."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress

from allheard.core.background import start_soon
from allheard.core.errors import StoreError
from allheard.core.home import Home
from allheard.core.store.processes.locks import holding
from allheard.core.store.sqlite.connections import connect
from allheard.core.store.sqlite.database import Database
from allheard.core.store.sqlite.trouble import Damaged, Locked, trouble_of
from allheard.core.store.upkeep.backup_files import back_up, backups_of

EVERY_SECONDS = 3600
KEPT = 3


class Backups:
    def __init__(self, database: Database, tell: Callable[[str], None]) -> None:
        self._database, self._home, self._tell = database, database.home, tell
        self._latest = float("-inf")
        self._making: asyncio.Task[None] | None = None
        self._abandoned = False

    def make_if_due(self, now: float) -> None:
        """The backup is made in the background."""
        if _is_due(self._latest, now) and (self._making is None or self._making.done()):
            self._making = start_soon(self._make(now))

    async def close(self) -> None:
        """It lets a backup finish, unless this is cancelled."""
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
        except Locked:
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


def _is_due(latest: float, now: float) -> bool:
    return abs(now - latest) >= EVERY_SECONDS  # A clock that was set back must not stop them.


def _copy(home: Home, now: float, abandoned: Callable[[], bool]) -> None:
    try:
        with closing(connect(home.database, "ro", patience=30)) as source:
            back_up(source, home, now, abandoned)
    except sqlite3.Error as error:
        raise trouble_of(error, home.data) from None
    for old in backups_of(home)[KEPT:]:
        with suppress(OSError):
            old.unlink()
