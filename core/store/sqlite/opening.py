"""Opening the store: creating, upgrading or rebuilding it first. The caller holds the store's lock."""

import sqlite3
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from allheard.core.files import with_suffix
from allheard.core.home import Home
from allheard.core.store.processes.locks import remove_stale
from allheard.core.store.sqlite.connections import connect, creating
from allheard.core.store.sqlite.migrations import MIGRATIONS, version_of
from allheard.core.store.sqlite.trouble import Damaged, trouble_of
from allheard.core.store.upkeep.backup_files import backups_of


class Opened(NamedTuple):
    writing: sqlite3.Connection
    reading: sqlite3.Connection
    inode: int


class FoundDamage(NamedTuple):
    inode: int
    cause: str


def open_store(
    home: Home, damage_found: FoundDamage | None, in_hand: Collection[str], on_rebuild: Callable[[str], None]
) -> Opened:
    """`in_hand` are the discussions that the caller holds whole, and will store again."""
    remove_stale(home.locks)
    try:
        try:
            _look_at(home, damage_found)
            return _connect(home)
        except Damaged as damage:
            from allheard.core.store.upkeep.repair import repair

            on_rebuild(repair(home, str(damage), in_hand))
        return _connect(home)
    except (OSError, sqlite3.Error) as error:
        raise trouble_of(error, home.data) from None


def _look_at(home: Home, damage_found: FoundDamage | None) -> None:
    """We look first, since SQLite would take an empty file for a new one and delete its write-ahead log."""
    path = home.database
    if home.repairing.exists():
        raise Damaged("an earlier rebuild was cut short")
    if not path.exists():
        if backups_of(home) or with_suffix(path, "-wal").exists():
            raise Damaged("the file was gone")
        with creating(path):
            return
    status = path.stat()
    if not status.st_size:
        raise Damaged("the file was empty")
    if damage_found and damage_found.inode == status.st_ino:  # Otherwise another process has seen to it.
        raise Damaged(damage_found.cause)


def _connect(home: Home) -> Opened:
    path = home.database
    status = path.stat()
    # A copy from elsewhere may be open to all, and a file that was read-only leaves such companions.
    for each in (with_suffix(path, suffix) for suffix in ("", "-wal", "-shm") if status.st_mode & 0o200):
        with suppress(OSError):
            if each.stat().st_mode & 0o777 != 0o600:
                each.chmod(0o600)
    writing = connect(path)
    try:
        if not (version := version_of(writing)):
            raise Damaged("it is no allheard store")
        if version < len(MIGRATIONS):
            from allheard.core.store.upkeep.upgrade import upgrade

            writing.close()
            upgrade(home)
            writing = connect(path)
        writing.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
        )
        return Opened(writing, connect(path, "ro", patience=30), status.st_ino)
    except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:
        writing.close()
        raise trouble_of(error, path.parent) from None
    except BaseException:
        writing.close()
        raise
