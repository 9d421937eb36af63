"""One process drives a discussion. Its claim holds for as long as it holds its lock file."""

import os
import sqlite3
from contextlib import suppress
from random import Random

import aiosqlite

from allheard.core.errors import StoreError
from allheard.core.store.locks import FileLock, is_held
from allheard.core.store.store import Store

_ID_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_ID_CHARACTERS = _ID_LETTERS + "23456789"


class Ownership:
    def __init__(self, store: Store) -> None:
        self._store = store
        # One lock for the process, not one for each discussion: a thousand would use up its open files.
        self.token = os.urandom(8).hex()
        self._lock: FileLock | None = None

    def is_alive(self, owner: str) -> bool:
        return owner == self.token or is_held(self._store.home.locks / owner)

    async def driven(self) -> dict[str, bool]:
        """The discussions that have an owner, and whether it is alive."""
        rows = await self._store.read("SELECT discussion, owner FROM drivers")
        alive = {owner: self.is_alive(owner) for owner in {owner for _, owner in rows}}
        return {name: alive[owner] for name, owner in rows}

    async def live_owner(self, name: str) -> str | None:
        rows = await self._store.read("SELECT owner FROM drivers WHERE discussion = ?", name)
        return rows[0][0] if rows and self.is_alive(rows[0][0]) else None

    async def reserve(self, random: Random, key: str | None) -> str | None:
        """A short new id, claimed for us. None if a discussion with this key exists."""
        self._hold_lock()

        async def insert(connection: aiosqlite.Connection) -> str | None:
            if key and await connection.execute_fetchall("SELECT 1 FROM discussions WHERE key = ?", (key,)):
                return None
            length = 3.0
            while True:
                name = random.choice(_ID_LETTERS) + "".join(random.choices(_ID_CHARACTERS, k=int(length)))
                if await connection.execute_fetchall(
                    """INSERT OR IGNORE INTO drivers (discussion, owner) SELECT ?1, ?2
                    WHERE NOT EXISTS (SELECT 1 FROM events WHERE discussion = ?1) RETURNING 1""",
                    (name, self.token),
                ):
                    return name
                length += 0.5

        return await self._store.writer.transact(insert)

    async def claim(self, name: str) -> bool:
        """Take a discussion over, unless a living process has it."""
        self._hold_lock()

        async def take(connection: aiosqlite.Connection) -> bool:
            for (owner,) in await connection.execute_fetchall(
                "SELECT owner FROM drivers WHERE discussion = ?", (name,)
            ):
                if self.is_alive(owner):
                    return False
                (self._store.home.locks / owner).unlink(missing_ok=True)
            await connection.execute(
                "REPLACE INTO drivers (discussion, owner) VALUES (?, ?)", (name, self.token)
            )
            return True

        return await self._store.writer.transact(take)

    async def give_up(self, name: str) -> None:
        await self._store.writer.execute(
            "DELETE FROM drivers WHERE discussion = ? AND owner = ?", name, self.token
        )

    async def watch(self, name: str) -> None:
        """Ask its driver to publish the text that it streams."""
        await self._store.writer.execute(
            "UPDATE drivers SET watched = 1 WHERE discussion = ? AND NOT watched", name
        )

    async def watched(self) -> list[str]:
        rows = await self._store.read(
            "SELECT discussion FROM drivers WHERE owner = ? AND watched", self.token
        )
        return [name for (name,) in rows]

    def close(self) -> None:
        if self._lock:
            self._lock.release()
            with suppress(OSError):
                self._lock.path.unlink()

    def _hold_lock(self) -> None:
        if self._lock is None:
            lock = FileLock(self._store.home.locks / self.token)
            try:
                lock.acquire()
            except (OSError, sqlite3.Error) as error:
                raise StoreError(
                    f"E304: Cannot write to {lock.path.parent}: {error}. Correct its permissions."
                ) from None
            self._lock = lock
