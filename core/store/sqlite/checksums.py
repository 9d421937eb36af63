"""SQLite does not notice when the bytes of a long value change, so what cannot be derived has a checksum."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

from msgspec.msgpack import encode

from allheard.core.store.sqlite.trouble import Damaged


def sealed(*fields: object) -> tuple[Any, ...]:
    return *fields, crc32(encode(fields))


def is_intact(row: Sequence[Any]) -> bool:
    return bool(crc32(encode(row[:-1])) == row[-1])


def verified(rows: list[Any]) -> list[Any]:
    if not all(map(is_intact, rows)):
        raise Damaged("a record does not match its checksum")
    return rows
