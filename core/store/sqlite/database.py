"""The SQLite file as one process has it open, followed through damage and through others' rebuilds."""

import asyncio
import os
import sqlite3
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from allheard.core.background import start_soon
from allheard.core.errors import StoreError
from allheard.core.home import Home
from allheard.core.store.processes.locks import holding
from allheard.core.store.sqlite.connections import Link, Returned, Work
from allheard.core.store.sqlite.opening import FoundDamage, open_store
from allheard.core.store.sqlite.trouble import Damaged, Replaced, trouble_of

_LOCK_SECONDS = 300
_MOST_REBUILDS = 5


class Database:
    """One connection that writes and one that reads, which are opened anew when the file is rebuilt."""

    def __init__(
        self,
        home: Home,
        in_hand: Callable[[], Collection[str]],
        on_reopen: Callable[[list[str]], None],
    ) -> None:
        """`on_reopen` is called for each file that is opened, with the reports of our own rebuilds."""
        self.home = home
        self.generation = 0
        """It rises with each file that is opened. What an earlier one held, the next may lack."""
        self._in_hand, self._on_reopen = in_hand, on_reopen
        self._path, self._inode = str(home.database), 0
        self._links: list[Link] = []
        self._opening: asyncio.Task[None] | None = None
        self._damage_found: FoundDamage | None = None
        self._stale, self._closed = True, False
        self._rebuilds = 0

    async def ready(self) -> None:
        while self._stale:
            if self._closed:
                raise StoreError("The store is closed.")
            if self._opening is None or self._opening.done():
                self._opening = start_soon(self._open())
                self._opening.add_done_callback(lambda task: task.cancelled() or task.exception())
            await asyncio.shield(self._opening)

    async def read(self, work: Work[Returned], *, on_writing_connection: bool = False) -> Returned:
        """The work runs on a connection of its own, so that nothing is seen before it is committed."""
        while True:
            await self.ready()
            with suppress(Damaged, Replaced):
                return await self._run(self._links[0 if on_writing_connection else 1], work)

    async def write(self, work: Work[Returned]) -> Returned:
        """Call it straight after `ready`. After `Damaged` or `Replaced`, the next file needs the work too."""
        return await self._run(self._links[0], work)

    def found_damaged(self, generation: int, damage: Damaged) -> None:
        if self._rebuilds >= _MOST_REBUILDS:
            raise StoreError(f"{self._path} is damaged again and again ({damage}). Check the disk.")
        if generation == self.generation and not self._stale:
            self._stale, self._damage_found = True, FoundDamage(self._inode, str(damage))

    async def close(self) -> None:
        self._closed = True
        if self._opening:
            await asyncio.wait([self._opening])
        self._stale = True
        await self._close_links()

    async def _run(self, link: Link, work: Work[Returned]) -> Returned:
        generation = self.generation
        try:
            return await link.run(partial(self._guarded, work, self._inode))
        except Damaged as damage:
            self.found_damaged(generation, damage)
            raise
        except Replaced:
            self._stale |= generation == self.generation
            raise

    def _guarded(self, work: Work[Returned], inode: int, connection: sqlite3.Connection) -> Returned:
        # A rebuild moves the file before it reads it, so it sees each commit that passes the check after.
        try:
            return work(connection)
        except Exception as error:
            trouble = trouble_of(error, self.home.data, connection)
            raise trouble from (None if trouble is error else error)
        finally:
            self._check_file(inode)

    def _check_file(self, inode: int) -> None:
        try:
            status = os.stat(self._path)
        except OSError:
            raise Replaced from None
        if status.st_ino != inode:
            raise Replaced
        if not status.st_size:
            raise Damaged("the file was empty")

    async def _open(self) -> None:
        reports: list[str] = []
        try:
            async with holding(self.home.locks / "store", _LOCK_SECONDS):
                with suppress(OSError):  # Its number may go to a newer file once we have closed it.
                    if self._links and os.stat(self._path).st_ino != self._inode:
                        self._damage_found = None
                await self._close_links()
                damage_found, self._damage_found = self._damage_found, None
                opened = await asyncio.to_thread(
                    open_store, self.home, damage_found, self._in_hand(), reports.append
                )
        except Damaged as damage:
            raise StoreError(f"{self._path} is damaged even after a rebuild ({damage}).") from None
        links = [Link(opened.writing), Link(opened.reading)]
        for link in links:
            await link
        self._links = links
        self._inode, self._stale = opened.inode, False
        self.generation += 1
        self._rebuilds += len(reports)
        self._on_reopen(reports)

    async def _close_links(self) -> None:
        # The one that writes goes last, since only that one can fold the write-ahead log into the file.
        while self._links:
            with suppress(sqlite3.Error):
                await self._links.pop().close()
