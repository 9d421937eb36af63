"""Making room on a full disk, with only what is ours and of no lasting worth."""

import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from allheard.core.home import Home
from allheard.core.store.logfile import old_logs
from allheard.core.store.processes.locks import is_held, remove_stale

SPARE_BYTES = 64 * 1024**2


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def clear_out(home: Home) -> None:
    leftovers = [] if is_held(home.locks / "backups") else list(home.backups.glob("*.unfinished"))
    for path in (*old_logs(home), *leftovers):
        with suppress(OSError):
            path.unlink()
    remove_stale(home.locks)


def fold_log_in(connection: sqlite3.Connection) -> bool:
    """Move the write-ahead log into the file and cut it to nothing. False if a reader is in the way."""
    ((blocked, _, _),) = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return not blocked
