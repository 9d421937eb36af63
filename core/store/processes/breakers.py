"""The breakers as the last process to change each one saw it."""

import os
import sqlite3

import msgspec

from allheard.core.recovery.breaker import BreakerView
from allheard.core.store.sqlite.batch import Batch, Statement
from allheard.core.store.sqlite.database import Database
from allheard.core.store.sqlite.writer import Writer

_SET = Statement(2, "REPLACE INTO breakers (scope, seen_by, body) VALUES (?, ?, ?)")


class Breakers:
    def __init__(self, database: Database, writer: Writer) -> None:
        self._database, self._writer = database, writer
        self._us = os.urandom(8).hex()
        self._changed: dict[str, BreakerView] = {}
        self._handed: dict[str, BreakerView] = {}
        self._heard = 0

    def changed(self, view: BreakerView) -> None:
        self._changed[view.scope] = view
        self._writer.include(self)

    async def all(self) -> list[BreakerView]:
        stored = {view.scope: view for _, view in await self._read("")}
        return [view for _, view in sorted((stored | self._changed).items())]

    async def news(self) -> list[BreakerView]:
        """What other processes have learned since the last call, and we have not overtaken."""
        rows = await self._read("WHERE id > ? AND seen_by != ?", self._heard, self._us)
        news = [view for number, view in rows if number > self._heard and view.scope not in self._changed]
        self._heard = max([self._heard, *(number for number, _ in rows)])
        return news

    def hand_over(self, batch: Batch) -> None:
        self._handed = dict(self._changed)
        batch.rows[_SET] += [(scope, self._us, msgspec.json.encode(v)) for scope, v in self._handed.items()]

    def settled(self, failure: Exception | None) -> None:
        self._changed = {scope: v for scope, v in self._changed.items() if v is not self._handed.get(scope)}

    async def _read(self, condition: str, *parameters: object) -> list[tuple[int, BreakerView]]:
        def read(connection: sqlite3.Connection) -> list[tuple[int, BreakerView]]:
            rows = connection.execute(f"SELECT id, body FROM breakers {condition}", parameters).fetchall()
            return [(number, msgspec.json.decode(body, type=BreakerView)) for number, body in rows]

        return await self._database.read(read)
