"""The rows of a damaged SQLite file, read page by page, so that one lost page loses only its own.

The format: https://www.sqlite.org/fileformat2.html
"""

import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from allheard.core.files import with_suffix
from allheard.core.store.sqlite.migrations import PAGE_BYTES

_INTERIOR, _LEAF = 0x05, 0x0D
_FILE_HEADER, _LOG_HEADER, _FRAME_HEADER = 100, 32, 24
_MOST_LOCAL, _LEAST_LOCAL = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
_WIDTHS = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)
_UNREADABLE = (IndexError, ValueError, struct.error)

NumberedRow = tuple[int, tuple[Any, ...]]
"""A row is its rowid and its fields."""


class Pages(ExitStack):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._places: dict[int, tuple[BinaryIO, int]] = {}
        with suppress(OSError):
            file = self.enter_context(path.open("rb"))
            starts = range(0, os.fstat(file.fileno()).st_size, PAGE_BYTES)
            self._places = {number: (file, start) for number, start in enumerate(starts, 1)}
        with suppress(OSError):
            self._lay_over(self.enter_context(with_suffix(path, "-wal").open("rb")))

    def rows(self) -> Iterator[NumberedRow]:
        """The rows of all tables come in no order."""
        for number in sorted(self._places):
            with suppress(*_UNREADABLE):
                page, kind, cells, _ = self._node(number)
                for cell in cells if kind == _LEAF else ():
                    with suppress(*_UNREADABLE):
                        yield self._row(page, cell)

    def count_rows(self, root: int) -> int | None:
        """How many rows the table with this root page has. None if a page of it is unreadable."""
        total, waiting, seen = 0, [root], set()
        with suppress(*_UNREADABLE):
            while waiting:
                page, kind, cells, last_child = self._node(number := waiting.pop())
                if number in seen or kind not in (_INTERIOR, _LEAF):
                    return None
                seen.add(number)
                if kind == _LEAF:
                    total += len(cells)
                else:
                    waiting += [last_child, *(struct.unpack_from(">I", page, cell)[0] for cell in cells)]
            return total
        return None

    def _lay_over(self, log: BinaryIO) -> None:
        """The pages of the transactions that the write-ahead log holds."""
        salts, uncommitted = log.read(_LOG_HEADER)[16:24], {}
        while len(header := log.read(_FRAME_HEADER)) == _FRAME_HEADER:
            number, size_after_commit = struct.unpack_from(">II", header)
            if header[8:16] == salts:
                uncommitted[number] = (log, log.tell())
                if size_after_commit:
                    self._places |= uncommitted
                    uncommitted = {}
            log.seek(PAGE_BYTES, os.SEEK_CUR)

    def _page(self, number: int) -> bytes:
        try:
            file, start = self._places[number]
            file.seek(start)
            return file.read(PAGE_BYTES)
        except (KeyError, OSError):
            raise ValueError from None

    def _node(self, number: int) -> tuple[bytes, int, tuple[int, ...], int]:
        page, start = self._page(number), _FILE_HEADER if number == 1 else 0
        kind, count, last_child = struct.unpack_from(">B2xH3xI", page, start)
        cells = struct.unpack_from(f">{count}H", page, start + (8 if kind == _LEAF else 12))
        return page, kind, cells, last_child

    def _row(self, page: bytes, cell: int) -> NumberedRow:
        size, at = _varint(page, cell)
        rowid, at = _varint(page, at)
        if size > len(self._places) * PAGE_BYTES:
            raise ValueError
        local = size
        if size > _MOST_LOCAL:
            local = _LEAST_LOCAL + (size - _LEAST_LOCAL) % (PAGE_BYTES - 4)
            local = local if local <= _MOST_LOCAL else _LEAST_LOCAL
        record, link = bytearray(page[at : at + local]), page[at + local : at + local + 4]
        while len(record) < size:
            overflow = self._page(int.from_bytes(link))
            if len(overflow) <= 4:
                raise ValueError
            record += overflow[4:]
            link = overflow[:4]
        return rowid, _fields(bytes(record[:size]))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at + 1, at + 9):
        value = value << 7 | data[end - 1] & 0x7F
        if data[end - 1] < 0x80:
            return value, end
    return value << 8 | data[at + 8], at + 9


def _fields(record: bytes) -> tuple[Any, ...]:
    header_end, at = _varint(record, 0)
    start, fields = header_end, list[Any]()
    while at < header_end:
        kind, at = _varint(record, at)
        end = start + ((kind - 12) // 2 if kind >= 12 else _WIDTHS[kind])
        data, start = record[start:end], end
        if kind >= 12:
            fields.append(data.decode() if kind % 2 else data)
        elif kind == 7:
            fields += struct.unpack(">d", data)
        else:
            fields.append({0: None, 9: 1}.get(kind, int.from_bytes(data, signed=True)))
    if start != len(record):
        raise ValueError
    return tuple(fields)
