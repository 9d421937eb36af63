"""Grouped commits: whatever is waiting goes to disk in one transaction, in the order it came."""

import asyncio
import sqlite3
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

import aiosqlite

from allheard.core.errors import StoreError

Rows = dict[str, list[tuple[Any, ...]]]
"""Parameters by statement."""
_Result = TypeVar("_Result")
_Operation = Callable[[aiosqlite.Connection], Awaitable[Any]]


class Pending(Protocol):
    def hand_over(self, rows: Rows) -> None:
        """Add what is not stored yet."""


class Writer:
    def __init__(self, connection: aiosqlite.Connection, name: str, on_commit: Callable[[], None]) -> None:
        self._connection = connection
        self._name = name
        self._on_commit = on_commit
        self._pending: dict[Pending, None] = {}
        self._operations: list[tuple[_Operation, asyncio.Future[Any]]] = []
        self._waiting: list[asyncio.Future[Any]] = []
        self._task: asyncio.Task[None] | None = None
        self._failure: StoreError | None = None

    def include(self, pending: Pending) -> None:
        self._pending[pending] = None
        self._start()

    async def committed(self) -> None:
        """Returns once everything included so far is on disk."""
        if self._task or self._failure:
            self._waiting.append(future := asyncio.get_running_loop().create_future())
            self._start()
            await future

    async def transact(self, operation: Callable[[aiosqlite.Connection], Awaitable[_Result]]) -> _Result:
        """Run `operation` in the next commit. It must be safe to run again after a rollback."""
        future: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._operations.append((operation, future))
        self._start()
        return await future

    async def execute(self, statement: str, *parameters: object) -> list[Any]:
        return list(
            await self.transact(lambda connection: connection.execute_fetchall(statement, parameters))
        )

    def _start(self) -> None:
        self._task = self._task or asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self._pending or self._operations or self._waiting:
            pending, operations, waiting = self._pending, self._operations, self._waiting
            self._pending, self._operations, self._waiting = {}, [], []
            futures = [future for _, future in operations] + waiting
            try:
                results = await self._commit(pending, [operation for operation, _ in operations])
            except Exception as error:
                # Later events would leave a gap in the journal, so nothing more is written.
                self._failure = self._failure or StoreError(f"Cannot write to {self._name}: {error}.")
                for future in futures:
                    if not future.done():
                        future.set_exception(self._failure)
            else:
                for future, result in zip(futures, results + [None] * len(waiting), strict=True):
                    if not future.done():
                        future.set_result(result)
        self._task = None

    async def _commit(self, pending: dict[Pending, None], operations: list[_Operation]) -> list[Any]:
        if self._failure:
            raise self._failure
        if not pending and not operations:
            return []
        rows: Rows = defaultdict(list)
        for each in pending:
            each.hand_over(rows)
        connection = self._connection
        await connection.execute("BEGIN IMMEDIATE")
        try:
            for statement in sorted(rows, key=lambda statement: not statement.startswith("DELETE")):
                await connection.executemany(statement, rows[statement])
            results = [await operation(connection) for operation in operations]
            await connection.commit()
        except sqlite3.Error:
            await connection.rollback()
            raise
        self._on_commit()
        return results
