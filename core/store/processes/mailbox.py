"""Commands on their way to a discussion's driver, from this process or another."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec

from allheard.core.discussion.commands import Command
from allheard.core.store.sqlite.batch import Batch, Statement
from allheard.core.store.sqlite.connections import AMONG, array
from allheard.core.store.store import Store

_KEPT_SECONDS = 86_400
_POST = Statement(0, "INSERT INTO commands (discussion, at, body) VALUES {}")
_GONE = "The command is gone: the discussion was deleted, or the store was rebuilt."


class Letter(NamedTuple):
    number: int
    discussion: str
    at: float
    command: Command


async def post(store: Store, commands: Sequence[tuple[str, Command]], at: float) -> list[int]:
    batch = Batch(store.generation)
    batch.rows[_POST] += [(name, at, msgspec.json.encode(command)) for name, command in commands]

    def insert(connection: sqlite3.Connection) -> list[int]:
        connection.execute("DELETE FROM commands WHERE body IS NULL AND at < ?", (at - _KEPT_SECONDS,))
        batch.write(connection)
        ((last,),) = connection.execute("SELECT last_insert_rowid()")
        return list(range(last - len(commands) + 1, last + 1))

    return await store.writer.transact(insert)


async def waiting(store: Store, name: str | None = None) -> list[Letter]:
    """What has not been acknowledged, for one discussion or for all, in the order sent."""
    query = "SELECT id, discussion, at, body FROM commands WHERE body IS NOT NULL"

    def read(connection: sqlite3.Connection) -> list[Letter]:
        rows = (
            connection.execute(f"{query} AND discussion = ?", (name,)) if name else connection.execute(query)
        )
        return [
            Letter(number, discussion, at, msgspec.json.decode(body, type=Command))
            for number, discussion, at, body in sorted(rows)
        ]

    return await store.query(read)


async def receipts(store: Store, numbers: Collection[int]) -> dict[int, str | None]:
    """For those that are settled: why each was refused, or None."""
    rows = await store.read(
        f"SELECT id, body IS NULL, refusal FROM commands WHERE id {AMONG}", array(numbers)
    )
    gone: dict[int, str | None] = dict.fromkeys(set(numbers) - {row[0] for row in rows}, _GONE)
    return gone | {number: refusal for number, acknowledged, refusal in rows if acknowledged}
