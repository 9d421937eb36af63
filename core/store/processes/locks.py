"""Locks that die with their process. SQLite's file locks do that on every system."""

import asyncio
import os
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from allheard.core.files import make_empty, make_folder
from allheard.core.store.sqlite.trouble import Locked, trouble_of


class FileLock:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    def acquire(self, patience: float = 0) -> bool:
        make_folder(self.path.parent)
        connection = sqlite3.connect(
            self.path, timeout=patience, isolation_level=None, check_same_thread=False
        )
        try:
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            self.path.chmod(0o600)
        except (sqlite3.Error, OSError) as error:
            connection.close()
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_NOTADB:  # It should be empty.
                make_empty(self.path)
                return False
            # If it is gone, its last holder removed it as we were waiting.
            if isinstance(error, FileNotFoundError) or _is_busy(error):
                return False
            raise
        self._connection = connection
        return True

    def release(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def remove(self) -> None:
        """The file goes while it is held, so that nobody is left holding a file that others cannot find."""
        try:
            self.path.unlink()
        except OSError:  # Windows removes only what nobody has open.
            self.release()
            with suppress(OSError):
                self.path.unlink()
        self.release()


@asynccontextmanager
async def holding(path: Path, patience: float) -> AsyncIterator[None]:
    lock, loop = FileLock(path), asyncio.get_running_loop()
    give_up = loop.time() + patience
    try:
        while not lock.acquire():
            if loop.time() >= give_up:
                raise Locked(path.parent.parent)
            await asyncio.sleep(0.01)
    except (OSError, sqlite3.Error) as error:
        raise trouble_of(error, path.parent if os.path.exists(path.parent) else path.parent.parent) from None
    try:
        yield
    finally:
        lock.release()


def is_held(path: Path) -> bool:
    """This only reads, so two processes that both ask do not take each other for the holder."""
    try:
        connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)
    except sqlite3.OperationalError:
        return path.exists()  # We may just be out of file descriptors.
    try:
        connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return _is_busy(error)
    finally:
        connection.close()
    return False


def owners_locks(folder: Path) -> list[Path]:
    """These locks belong to the processes that drive discussions, or did when they died."""
    return list(folder.glob("[0-9a-f]" * 16))


def remove_stale(folder: Path) -> None:
    for path in owners_locks(folder):
        with suppress(OSError, sqlite3.Error):
            if not is_held(path) and (lock := FileLock(path)).acquire():
                lock.remove()


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY
