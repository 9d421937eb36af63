"""The backups as files. A copy counts only once it is whole and proven sound."""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path

from allheard.core.files import make_folder, replacing
from allheard.core.home import Home
from allheard.core.store.sqlite.checksums import verified
from allheard.core.store.sqlite.connections import UNFINISHED, unlogged
from allheard.core.store.sqlite.trouble import Damaged, Full, trouble_of
from allheard.core.store.upkeep.room import free_bytes

_PASSING = ("drafts", "commands", "streams", "drivers", "awaited", "breakers")


def backups_of(home: Home) -> list[Path]:
    """The latest comes first."""
    return sorted(home.backups.glob(f"allheard-{'[0-9]' * 6}.db"), reverse=True)


def back_up(
    source: sqlite3.Connection, home: Home, now: float, abandoned: Callable[[], bool] = lambda: False
) -> Path:
    earlier = backups_of(home)
    path = home.backups / f"allheard-{int(earlier[0].stem[-6:]) + 1 if earlier else 1:06}.db"
    try:
        make_folder(home.backups)
        if free_bytes(home.backups) < 2 * home.database.stat().st_size:
            raise Full(home.backups, "a backup would leave too little")
        with replacing(path, suffix=UNFINISHED) as unfinished:
            source.set_progress_handler(abandoned, 1_000_000)
            source.execute("VACUUM INTO ?", (str(unfinished),))
            _prove(unfinished, abandoned)
            os.utime(unfinished, (now, now))
    except (OSError, sqlite3.Error, MemoryError, UnicodeDecodeError) as error:
        raise trouble_of(error, home.backups) from None
    return path


def check(connection: sqlite3.Connection) -> None:
    """It raises `Damaged` unless every page, checksum and journal is as it should be."""
    if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise Damaged("SQLite finds it malformed")
    for table in ("events", "texts", "drafts"):
        rows = connection.execute(f"SELECT * FROM {table}")
        while verified(rows.fetchmany(64)):
            pass
    if connection.execute(
        "SELECT 1 FROM discussions WHERE events != (SELECT count(*) FROM events WHERE discussion = id)"
    ).fetchall():
        raise Damaged("a journal has a gap")


def _prove(copy: Path, abandoned: Callable[[], bool]) -> None:
    with unlogged(copy) as connection:
        connection.set_progress_handler(abandoned, 1_000_000)
        check(connection)
        connection.execute("INSERT INTO search (search) VALUES ('integrity-check')")
        connection.executescript("".join(f"DELETE FROM {table};" for table in _PASSING))
