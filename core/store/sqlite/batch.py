"""What goes to disk in one transaction."""

import sqlite3
from collections import defaultdict
from typing import Any, NamedTuple

from allheard.core.store.sqlite.connections import Work, transaction
from allheard.core.store.sqlite.migrations import version_of

_ROWS_AT_ONCE = 256


class Statement(NamedTuple):
    turn: int
    """Lower ones run first."""
    sql: str


class Batch:
    def __init__(self, generation: int) -> None:
        self.generation = generation
        """It is the generation of the file that the batch is for."""
        self.rows: dict[Statement, list[tuple[Any, ...]]] = defaultdict(list)
        self.words: list[tuple[str, str]] = []
        """Each is a discussion, and text that search is to find it by."""
        self.operations: list[Work[None]] = []

    def commit(self, connection: sqlite3.Connection) -> bool:
        """The result says whether it changed anything."""
        before = connection.total_changes
        with transaction(connection, "IMMEDIATE"):
            version_of(connection)
            self.write(connection)
        return connection.total_changes != before

    def write(self, connection: sqlite3.Connection) -> None:
        for statement, rows in sorted(self.rows.items()):
            connection.executemany(statement.sql, rows)
        # FTS5 writes a segment after each statement, and each time that the numbers fall. With a statement
        # for each row, a thousand discussions at once take 30% more time.
        for start in range(0, len(self.words), _ROWS_AT_ONCE):
            some = self.words[start : start + _ROWS_AT_ONCE]
            values = ",".join(["(?, ?)"] * len(some))
            connection.execute(
                f"""INSERT INTO search (rowid, body) SELECT number, column2 FROM (VALUES {values})
                CROSS JOIN discussions ON id = column1 ORDER BY number""",
                [field for row in some for field in row],
            )
        for operation in self.operations:
            operation(connection)
