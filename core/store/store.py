"""The store as one process holds it: its database, backups and log, and news of changes."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from allheard.core.background import waited
from allheard.core.errors import StoreError
from allheard.core.home import Home
from allheard.core.store.logfile import LogFile
from allheard.core.store.processes.breakers import Breakers
from allheard.core.store.processes.locks import is_held
from allheard.core.store.sqlite.connections import Returned, Work
from allheard.core.store.sqlite.database import Database
from allheard.core.store.sqlite.trouble import Full
from allheard.core.store.sqlite.writer import Pending, Writer
from allheard.core.store.upkeep.backup_files import check
from allheard.core.store.upkeep.backups import Backups
from allheard.core.store.upkeep.room import clear_out, fold_log_in

_LOOKS_FOR_DRIVERS = 100


class Store:
    """The parts of the store, wired together. An engine opens one."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.version = 0
        """It rises with each commit and notice of ours, and each time that `poll` finds another's commit."""
        self.notices: list[str] = []
        """What the user must be told about the store itself."""
        self.on_notice: Callable[[str], None] | None = None
        self.database = Database(home, self._in_hand, self._reopened)
        self.writer = Writer(self.database, self._changed, self.tell, self.make_room)
        self.backups = Backups(self.database, self.tell)
        self.breakers = Breakers(self.database, self.writer)
        self.log = LogFile(home)
        self._kept: dict[Pending, str | None] = {}
        self._change = asyncio.Event()
        self._looked = 0.0
        self._others_version = (0, 0)
        self._opened = 0.0

    @classmethod
    async def open(cls, home: Home) -> "Store":
        store = cls(home)
        try:
            for _ in range(2):
                with suppress(Full):
                    await store.database.ready()
                    break
                clear_out(home)
            await store.database.ready()
        except BaseException:
            await store.database.close()
            raise
        return store

    async def close(self) -> None:
        try:
            await self.writer.close()
            await self.backups.close()
            await self.writer.close()
            await self.log.flush()
        finally:
            await asyncio.shield(self.database.close())

    @property
    def generation(self) -> int:
        return self.database.generation

    async def query(self, work: Work[Returned]) -> Returned:
        """If `work` meets damage, it runs again on the rebuilt store."""
        return await self.database.read(work)

    async def read(self, statement: str, *parameters: object) -> list[Any]:
        return await self.query(lambda connection: connection.execute(statement, parameters).fetchall())

    async def examine(self) -> None:
        """Read all of it. If it is damaged, it is rebuilt, and `notices` says so."""
        await self.query(check)

    async def poll(self) -> int:
        """`version`, after a look at whether another process has committed."""
        ((number,),) = await self.database.read(
            lambda connection: connection.execute("PRAGMA data_version").fetchall(),
            on_writing_connection=True,
        )
        if (self.generation, number) != self._others_version:
            self._others_version = (self.generation, number)
            self._changed()
        return self.version

    async def wait_for_change(self, seen: int, patience: float) -> None:
        """It waits until `version` is past `seen`, or for `patience` seconds and then looks at others."""
        if self.version == seen and not await waited(self._change, patience):
            now = asyncio.get_running_loop().time()
            if now - self._looked >= patience * 0.9:  # One look serves all who wait.
                self._looked = now
                await self.poll()

    async def until_drivers_return(self) -> None:
        """Just after a rebuild, a running discussion may be absent until its driver has stored it again."""
        if self._in_hand():
            with suppress(StoreError):
                await self.writer.transact(lambda _: None)
        for _ in range(_LOOKS_FOR_DRIVERS):
            owners = await self.read("SELECT owner FROM awaited")
            if not any(is_held(self.home.locks / owner) for (owner,) in owners):
                return
            await asyncio.sleep(0.02)

    def keep(self, pending: Pending, discussion: str | None = None) -> None:
        """Have it hand over again after a rebuild. `discussion` is one that it holds whole."""
        self._kept[pending] = discussion

    def let_go(self, pending: Pending) -> None:
        del self._kept[pending]

    def tell(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)
            if self.on_notice:
                self.on_notice(notice)
        self._changed()

    async def make_room(self) -> None:
        clear_out(self.home)
        with suppress(StoreError):
            await self.database.ready()
            await self.database.write(fold_log_in)

    def _in_hand(self) -> set[str]:
        return {name for name in self._kept.values() if name}

    def _reopened(self, reports: list[str]) -> None:
        if not reports and self.generation > 1:
            from allheard.core.store.upkeep.repair import repaired_since

            reports = [repaired_since(self.home, self._opened)]
        self._opened = time.time()
        for report in reports:
            self.tell(report)
        for pending in self._kept:
            self.writer.include(pending)

    def _changed(self) -> None:
        self.version += 1
        self._change.set()
        self._change = asyncio.Event()
