"""Grouped commits: whatever is waiting goes to disk in one transaction, or is held until it can."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Generic, Protocol

from allheard.core.background import start_soon, waited
from allheard.core.errors import AllheardError, StoreError
from allheard.core.store.sqlite.batch import Batch
from allheard.core.store.sqlite.connections import Returned, Work
from allheard.core.store.sqlite.database import Database
from allheard.core.store.sqlite.trouble import Damaged, Full, Locked, Replaced, Unavailable

HOLD_SECONDS = 1.0
_RETRIES = 2
_BUSY_RETRIES = 30
"""Each waits a second."""
_BUSY_RETRIES_WHEN_LEAVING = 5
_HOLDING = (
    " No more calls start, and the answers in hand are kept until they can be stored."
    " If you quit before then, resuming asks for them again."
)


class Pending(Protocol):
    """Something with rows for the next commit."""

    def hand_over(self, batch: Batch) -> None:
        """Add all that is not known to be stored. It is asked again if the commit is repeated."""

    def settled(self, failure: Exception | None) -> None:
        """What it last handed over is on disk, or never will be."""


class _Operation(Generic[Returned]):
    _result: Returned

    def __init__(self, work: Work[Returned]) -> None:
        self.outcome: asyncio.Future[Returned] = asyncio.get_running_loop().create_future()
        self._work = work

    def hand_over(self, batch: Batch) -> None:
        batch.operations.append(self._run)

    def settled(self, failure: Exception | None) -> None:
        if self.outcome.done():
            return
        if failure:
            self.outcome.set_exception(failure)
        else:
            self.outcome.set_result(self._result)

    def _run(self, connection: sqlite3.Connection) -> None:
        self._result = self._work(connection)


class Writer:
    """The process's one way to write to the store.

    It commits all that is `Pending` in one transaction, and repeats that after a rebuild. While the disk is
    full or locked, it holds the journals' events in memory.
    """

    def __init__(
        self,
        database: Database,
        on_change: Callable[[], None],
        tell: Callable[[str], None],
        make_room: Callable[[], Awaitable[None]],
    ) -> None:
        self.holding = False
        """The store cannot be written, and what is waiting stays in memory."""
        self._database, self._on_change, self._tell, self._make_room = database, on_change, tell, make_room
        self._pending: dict[Pending, None] = {}
        self._task: asyncio.Task[None] | None = None
        self._try_now = asyncio.Event()
        self._leaving = False

    def include(self, pending: Pending) -> None:
        self._pending[pending] = None
        if self._task is None:
            self._task = start_soon(self._run())

    async def transact(self, work: Work[Returned]) -> Returned:
        """Run `work` in the next commit, again after a rollback. It is never held: it fails instead."""
        self.include(operation := _Operation(work))
        self._try_now.set()
        return await operation.outcome

    async def execute(self, statement: str, *parameters: object) -> list[Any]:
        return await self.transact(lambda connection: connection.execute(statement, parameters).fetchall())

    def stop_holding(self) -> None:
        """From now on, what cannot be stored after a last try fails."""
        self._leaving = True
        self._try_now.set()

    async def close(self) -> None:
        self.stop_holding()
        while self._task:
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        failures = 0
        try:
            while self._pending:
                for _ in range(3):  # An answer leads to the next question in so many turns of the loop.
                    await asyncio.sleep(0)
                self._try_now.clear()
                unsettled, self._pending = self._pending, {}
                try:
                    await self._store(list(unsettled), unsettled)
                except Unavailable as trouble:
                    failures += 1
                    await self._bear(trouble, failures, unsettled)
                    self._pending = unsettled | self._pending
                else:
                    failures = 0
                    if self.holding:
                        self.holding = False
                        self._tell("The store can be written again, and the answers in hand are stored.")
        finally:
            self._task = None

    async def _store(self, group: list[Pending], unsettled: dict[Pending, None]) -> None:
        failure: Exception | None = None
        try:
            await self._commit(group)
        except Unavailable:
            raise
        except Exception as error:
            if half := len(group) // 2:  # Only the one at fault is to fail.
                await self._store(group[:half], unsettled)
                await self._store(group[half:], unsettled)
                return
            known = isinstance(error, AllheardError)
            failure = error if known else StoreError(f"Cannot store it: {type(error).__name__}: {error}.")
        for each in group:
            del unsettled[each]
            each.settled(failure)

    async def _commit(self, group: list[Pending]) -> None:
        while True:
            await self._database.ready()
            batch = Batch(self._database.generation)
            for each in group:
                each.hand_over(batch)
            with suppress(Damaged, Replaced):
                if await self._database.write(batch.commit):
                    self._on_change()
                return

    async def _bear(self, trouble: Unavailable, failures: int, unsettled: dict[Pending, None]) -> None:
        """It returns when it is time for the next try, with what is still to be tried in `unsettled`."""
        busy_retries = _BUSY_RETRIES_WHEN_LEAVING if self._leaving else _BUSY_RETRIES
        if failures <= (busy_retries if isinstance(trouble, Locked) else _RETRIES):
            if isinstance(trouble, Full):
                await self._make_room()
            await asyncio.sleep(HOLD_SECONDS / 20)
            return
        leaving = self._leaving
        self.holding &= not leaving
        operations: list[Pending] = [each for each in unsettled if isinstance(each, _Operation)]
        if operations and len(unsettled) > 1:
            with suppress(Unavailable):  # They may fit where the answers do not, and a delete makes room.
                await self._store(operations, unsettled)
        for each in list(unsettled):
            if leaving or isinstance(each, _Operation):
                del unsettled[each]
                each.settled(trouble)
        if unsettled:
            if not self.holding:
                self.holding = True
                self._tell(f"{trouble}{_HOLDING}")
            await waited(self._try_now, HOLD_SECONDS)
