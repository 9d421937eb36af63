"""The store as one process holds it: a connection that writes, one that reads, and news of changes."""

import asyncio
import sqlite3
from contextlib import suppress
from typing import Any

import aiosqlite

from allheard.core.errors import StoreError
from allheard.core.home import Home
from allheard.core.store.database import connect, open_database
from allheard.core.store.writer import Writer


class Store:
    def __init__(self, home: Home, connection: aiosqlite.Connection) -> None:
        self.home = home
        self.writer = Writer(connection, str(home.database), self._changed)
        self.version = 0
        """Rises with each commit of ours, and each time that `poll` finds another's."""
        self.notices: list[str] = []
        """What the user must be told about the store itself."""
        self._connection = connection
        self._reader: asyncio.Future[aiosqlite.Connection] | None = None
        self._change = asyncio.Event()
        self._others_version: int | None = None

    @classmethod
    async def open(cls, home: Home) -> "Store":
        return cls(home, await open_database(home.database))

    async def close(self) -> None:
        with suppress(StoreError):
            await self.writer.committed()
        if self._reader:
            await (await self._reader).close()
        await self._connection.close()

    async def read(self, statement: str, *parameters: object) -> list[Any]:
        """On a connection of its own, so that nothing is seen before it is committed."""
        self._reader = self._reader or asyncio.ensure_future(connect(self.home.database))
        try:
            return list(await (await asyncio.shield(self._reader)).execute_fetchall(statement, parameters))
        except sqlite3.Error as error:
            raise StoreError(f"Cannot read {self.home.database}: {error}.") from error

    async def poll(self) -> int:
        """A number that changes whenever another process has committed."""
        ((version,),) = await self._connection.execute_fetchall("PRAGMA data_version")
        if version != self._others_version:
            self._others_version = version
            self._changed()
        return int(version)

    async def wait_for_change(self, seen: int, patience: float) -> None:
        """Until `version` is past `seen`. After `patience` seconds, it looks at other processes instead."""
        if self.version == seen:
            try:
                async with asyncio.timeout(patience):
                    await self._change.wait()
            except TimeoutError:
                await self.poll()

    def _changed(self) -> None:
        self.version += 1
        self._change.set()
        self._change = asyncio.Event()
