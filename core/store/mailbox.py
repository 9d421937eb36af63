"""Commands on their way to a discussion's driver, from this process or another."""

from collections.abc import Sequence
from typing import NamedTuple

import aiosqlite
import msgspec

from allheard.core.discussion.commands import Command
from allheard.core.store.store import Store

_KEPT_SECONDS = 86_400


class Letter(NamedTuple):
    number: int
    discussion: str
    at: float
    command: Command


class Receipt(NamedTuple):
    refusal: str | None


async def post(store: Store, commands: Sequence[tuple[str, Command]], now: float) -> list[int]:
    async def insert(connection: aiosqlite.Connection) -> list[int]:
        await connection.execute("DELETE FROM commands WHERE body IS NULL AND at < ?", (now - _KEPT_SECONDS,))
        rows = [(name, now, msgspec.json.encode(command)) for name, command in commands]
        await connection.executemany("INSERT INTO commands (discussion, at, body) VALUES (?, ?, ?)", rows)
        ((last,),) = await connection.execute_fetchall("SELECT last_insert_rowid()")
        return list(range(last - len(rows) + 1, last + 1))

    return await store.writer.transact(insert)


async def waiting(store: Store, name: str | None = None) -> list[Letter]:
    """What has not been acknowledged, for one discussion or for all, in the order sent."""
    query = "SELECT id, discussion, at, body FROM commands WHERE body IS NOT NULL"
    rows = await (store.read(f"{query} AND discussion = ?", name) if name else store.read(query))
    return [
        Letter(number, discussion, at, msgspec.json.decode(body, type=Command))
        for number, discussion, at, body in sorted(rows)
    ]


async def receipt(store: Store, number: int) -> Receipt | None:
    rows = await store.read("SELECT body IS NULL, refusal FROM commands WHERE id = ?", number)
    if not rows:
        return Receipt("The discussion was deleted.")
    return Receipt(rows[0][1]) if rows[0][0] else None
