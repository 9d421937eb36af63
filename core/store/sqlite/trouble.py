"""What can go wrong with the store, told apart by what helps."""

import errno
import sqlite3
from pathlib import Path

import msgspec

from allheard.core.errors import StoreError

_OF_THE_MACHINE = (
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
)
_SIGNS_OF_DAMAGE = ("no such", "unsupported file", "vtable constructor", "invalid fts5", "Could not decode")


class Damaged(StoreError):
    """The file does not hold what was written. A rebuild helps."""


class Newer(StoreError):
    """The store holds sound data that this release does not know. Only an upgrade helps."""

    def __init__(self, cause: object = "") -> None:
        super().__init__(
            f"The store was written by a newer allheard{f' ({cause})' if cause else ''}, and is left "
            "untouched. Upgrade allheard."
        )


class Replaced(StoreError):
    """Another file has taken the place of the one that we have open. Opening it again helps."""


class Unavailable(StoreError):
    """It cannot be written now. Time or a person may help."""


class Full(Unavailable):
    def __init__(self, folder: Path, cause: object) -> None:
        super().__init__(f"E304: There is no room to write to {folder} ({cause}). Free some space.")


class Locked(Unavailable):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"Another process keeps the store in {folder} locked. If it is suspended, wake or end it."
        )


def trouble_of(error: Exception, folder: Path, connection: sqlite3.Connection | None = None) -> Exception:
    """`error` as one of the kinds above. With `connection`, an unclear one leads to a look at the file."""
    if isinstance(error, OSError):
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        return Full(folder, error.strerror) if is_full else _unwritable(folder, error.strerror)
    if isinstance(error, msgspec.DecodeError | UnicodeDecodeError):
        return Damaged("a record cannot be read")
    if not isinstance(error, sqlite3.Error | MemoryError):
        return error
    exact = getattr(error, "sqlite_errorcode", 0)
    code = exact & 0xFF
    # SQLite reports a used-up quota as a failed write.
    if code == sqlite3.SQLITE_FULL or exact in (sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE):
        return Full(folder, error)
    if code == sqlite3.SQLITE_BUSY:
        return Locked(folder)
    if code in _OF_THE_MACHINE:
        return _unwritable(folder, error)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return Damaged("SQLite finds it malformed")
    if str(error).startswith(_SIGNS_OF_DAMAGE) or (connection and _is_malformed(connection)):
        return Damaged("a table cannot be read")
    return StoreError(f"Cannot use the store in {folder}: {error}.")


def _unwritable(folder: Path, cause: object) -> Unavailable:
    return Unavailable(
        f"E304: Cannot write to {folder}: {cause}. Correct its permissions, or set ALLHEARD_HOME."
    )


def _is_malformed(connection: sqlite3.Connection) -> bool:
    try:
        return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.Error as error:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CORRUPT
