"""Commands on their way to a discussion's driver, from this process or another."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec

from allheard.core.discussion.commands import Command
from allheard.core.store.sqlite.connections import AMONG, array
from allheard.core.store.store import Store

_KEPT_SECONDS = 86_400
_POST = "INSERT INTO commands (discussion, at, body) VALUES (?, ?, ?)"
_GONE = "The command is gone: the discussion was deleted, or the store was rebuilt."


class Posted(NamedTuple):
    number: int
    discussion: str
    at: float
    command: Command


async def post(store: Store, commands: Sequence[tuple[str, Command]], at: float) -> list[int]:
    """It stores them for their drivers, and returns their numbers."""

    def insert(connection: sqlite3.Connection) -> list[int]:
        connection.execute("DELETE FROM commands WHERE body IS NULL AND at < ?", (at - _KEPT_SECONDS,))
        rows = ((name, at, msgspec.json.encode(command)) for name, command in commands)
        return [connection.execute(_POST, row).lastrowid or 0 for row in rows]

    return await store.writer.transact(insert)


async def waiting(store: Store, name: str | None = None) -> list[Posted]:
    """What has not been acknowledged, for one discussion or for all, in the order sent."""
    query = "SELECT id, discussion, at, body FROM commands WHERE body IS NOT NULL"

    def read(connection: sqlite3.Connection) -> list[Posted]:
        rows = (
            connection.execute(f"{query} AND discussion = ?", (name,)) if name else connection.execute(query)
        )
        return [
            Posted(number, discussion, at, msgspec.json.decode(body, type=Command))
            for number, discussion, at, body in sorted(rows)
        ]

    return await store.query(read)


async def receipts(store: Store, numbers: Collection[int]) -> dict[int, str | None]:
    """Each command that is settled maps to why it was refused, or to None."""
    rows = await store.read(
        f"SELECT id, body IS NULL, refusal FROM commands WHERE id {AMONG}", array(numbers)
    )
    gone: dict[int, str | None] = dict.fromkeys(set(numbers) - {row[0] for row in rows}, _GONE)
    return gone | {number: refusal for number, acknowledged, refusal in rows if acknowledged}
