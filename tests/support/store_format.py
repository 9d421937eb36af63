"""What the store's format is made of, a line for each table, field and literal value.

`python -m tests.support.store_format` writes it down again after a change, unless the format is released.
"""

import sqlite3
from contextlib import closing
from hashlib import sha256

import msgspec
from msgspec import inspect

from allheard.core.discussion.commands import Command
from allheard.core.discussion.events import Event
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.recovery.breaker import BreakerView
from allheard.core.result.summary import Summary
from allheard.core.store.sqlite.migrations import MIGRATIONS, migrate_tables
from tests.support.paths import ROOT

SAMPLES = ROOT / "tests/data/stores"
FORMAT = len(MIGRATIONS)
STORED = (Event, Command, Summary, FailedQuestion, BreakerView)


def schema_file(number):
    return SAMPLES / f"format-{number}.txt"


def digest(number):
    return sha256(schema_file(number).read_text().encode()).hexdigest()


def released():
    """The digest of each released format's schema, by its number."""
    lines = (SAMPLES / "released.txt").read_text().splitlines()
    return {int(number): digest for number, digest in map(str.split, lines)}


def schema(types=STORED):
    lines = set()
    for each in inspect.multi_type_info(types):
        for member in getattr(each, "types", [each]):
            lines.add(f"stored: {_describe(member, '', lines)}")
    with closing(sqlite3.connect(":memory:")) as connection:
        migrate_tables(connection)
        # What FTS5 makes for itself depends on the version of SQLite.
        query = "SELECT sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT GLOB 'search_*'"
        lines |= {" ".join(sql.split()) for (sql,) in connection.execute(query)}
    return sorted(lines)


def _describe(kind, place, lines):
    """The type in a word or two. Its fields and values go to `lines`."""
    if isinstance(kind, inspect.LiteralType | inspect.EnumType):
        values = kind.values if isinstance(kind, inspect.LiteralType) else [each.value for each in kind.cls]
        lines |= {f"{place} may be {value!r}" for value in values}
        return "literal"
    if not hasattr(kind, "fields"):
        values = msgspec.structs.astuple(kind)
        inner = [part for value in values for part in (value if isinstance(value, tuple) else [value])]
        parts = [_describe(part, place, lines) for part in inner if isinstance(part, inspect.Type)]
        name = getattr(kind, "cls", type(kind)).__name__.removesuffix("Type")
        return f"{name}[{', '.join(parts)}]" if parts else name
    name = getattr(kind, "tag", None) or kind.cls.__name__
    by_position = isinstance(kind, inspect.NamedTupleType) or getattr(kind, "array_like", False)
    if (heading := f"{name} is {'an array' if by_position else 'an object'}") not in lines:
        lines.add(heading)
        for position, field in enumerate(kind.fields):
            where = f"{name}.{position if by_position else field.encode_name}"
            lines.add(f"{where}: {_describe(field.type, where, lines)}{_default(field)}")
    return name


def _default(field):
    """A value that equals its default is not stored, so a new default changes what old events mean."""
    if field.required:
        return ""
    value = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return f" = {msgspec.json.encode(value, enc_hook=str, order='deterministic').decode()}"


if __name__ == "__main__":
    if FORMAT in released():
        raise SystemExit(f"Format {FORMAT} is released. Add a migration to MIGRATIONS, then run this again.")
    schema_file(FORMAT).write_text("".join(f"{line}\n" for line in schema()))
