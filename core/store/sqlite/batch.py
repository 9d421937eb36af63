"""What goes to disk in one transaction."""

import sqlite3
from collections import defaultdict
from itertools import chain
from typing import Any, NamedTuple

from allheard.core.store.sqlite.connections import Work, transaction
from allheard.core.store.sqlite.migrations import version_of

_ROWS_AT_ONCE = 256


class Statement(NamedTuple):
    turn: int
    """Lower ones run first."""
    sql: str
    """With `{}` where the rows of a VALUES clause go."""


class Batch:
    def __init__(self, generation: int) -> None:
        self.generation = generation
        """That of the file that it is for."""
        self.rows: dict[Statement, list[tuple[Any, ...]]] = defaultdict(list)
        self.operations: list[Work[None]] = []

    def commit(self, connection: sqlite3.Connection) -> bool:
        """Whether it changed anything."""
        before = connection.total_changes
        with transaction(connection, "IMMEDIATE"):
            version_of(connection)
            self.write(connection)
        return connection.total_changes != before

    def write(self, connection: sqlite3.Connection) -> None:
        # Not executemany: that gives the GIL away for each row, and waits 5 ms for it beside a busy loop.
        for statement, rows in sorted(self.rows.items()):
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                some = rows[start : start + _ROWS_AT_ONCE]
                values = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
                connection.execute(statement.sql.format(values), list(chain.from_iterable(some)))
        for operation in self.operations:
            operation(connection)
