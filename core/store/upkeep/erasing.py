"""Deleting a discussion, so that its words are in none of our files."""

import asyncio
import mmap
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from allheard.core.errors import StoreError
from allheard.core.files import replacing
from allheard.core.home import Home
from allheard.core.store.processes.locks import holding
from allheard.core.store.sqlite.connections import UNFINISHED, Work, connect, unlogged
from allheard.core.store.store import Store
from allheard.core.store.upkeep.backup_files import backups_of
from allheard.core.store.upkeep.room import fold_log_in
from allheard.core.text import listed

_LOCK_SECONDS = 120
_TRIES = 5
_FOLLOWERS = """SELECT id FROM discussions CROSS JOIN events ON discussion = id AND seq = 1
    WHERE instr(body, CAST(json_quote(?1) AS BLOB))
    AND ?1 IN (SELECT value FROM json_each(CAST(body AS TEXT), '$.setup.follows'))"""


async def erase(store: Store, name: str) -> list[str]:
    """The caller has claimed it. Returns where some of it remains, a sentence each."""
    home = store.home
    # The backups go first: if we die in between, it is still listed, and can be deleted again.
    async with holding(home.locks / "backups", _LOCK_SECONDS):
        remains = await asyncio.to_thread(_erase_from_backups, home, name)
        await store.writer.transact(partial(_delete_rows, name))
    if not await _leave_no_traces(store):
        remains.append(
            f"Traces may stay in the unused parts of {home.database} and its -wal file, because the disk is "
            "too full or another program is reading it. The next delete removes them."
        )
    if followers := [each for (each,) in await store.read(_FOLLOWERS, name)]:
        remains.append(f"Its verdict and proposal are still quoted in {listed(followers)}.")
    if copies := await asyncio.to_thread(_damaged_copies_with, home, name):
        remains.append(
            f"A damaged store that was set aside still holds it: delete {listed(copies)} yourself."
        )
    return remains


def _delete_rows(name: str, connection: sqlite3.Connection) -> None:
    execute = connection.execute
    for (number,) in execute("SELECT number FROM discussions WHERE id = ?", (name,)).fetchall():
        texts = execute("SELECT body FROM texts WHERE discussion = ? AND searchable", (name,)).fetchall()
        words = "\n".join(body for (body,) in texts)
        execute("INSERT INTO search (search, rowid, body) VALUES ('delete', ?, ?)", (number, words))
    # Until the index is merged, a deleted word is in it twice.
    execute("INSERT INTO search (search) VALUES ('optimize')")
    for table in ("events", "texts", "inbox", "commands", "streams"):
        execute(f"DELETE FROM {table} WHERE discussion = ?", (name,))
    execute("DELETE FROM discussions WHERE id = ?", (name,))
    execute("DELETE FROM breakers WHERE scope GLOB 'web/*'")  # They name the sites that were read.
    execute("UPDATE drivers SET key = NULL WHERE discussion = ?", (name,))
    execute("DELETE FROM drafts WHERE ':' || name || ':' GLOB ?", (f"*:{name}[.:]*",))


async def _leave_no_traces(store: Store) -> bool:
    """Even with `secure_delete`, a page can keep a copy of a row that has moved to another."""
    return await _in_a_few_tries(store, _vacuum) & await _in_a_few_tries(store, fold_log_in)


async def _in_a_few_tries(store: Store, work: Work[bool]) -> bool:
    for _ in range(_TRIES):
        with suppress(StoreError):
            await store.database.ready()
            if await store.database.write(work):
                return True
    return False


def _vacuum(connection: sqlite3.Connection) -> bool:
    connection.execute("VACUUM")
    return True


def _erase_from_backups(home: Home, name: str) -> list[str]:
    remains = []
    for path in [*home.backups.glob("*.unfinished"), *backups_of(home)]:
        if path.suffix == ".db":
            with suppress(OSError, sqlite3.Error):
                _erase_from_backup(path, name)
                continue
        try:
            path.unlink()
        except OSError as error:
            raise StoreError(
                f"E304: Cannot remove {name} from the backup {path}: {error.strerror}. "
                "It is still in the store."
            ) from None
        if path.suffix == ".db":
            remains.append(f"The backup {path} could not be rewritten without it, and was removed.")
    return remains


def _erase_from_backup(path: Path, name: str) -> None:
    with closing(connect(path, "ro")) as backup:
        if not backup.execute("SELECT 1 FROM discussions WHERE id = ?", (name,)).fetchall():
            return
    made = path.stat().st_mtime
    with replacing(path, suffix=UNFINISHED) as unfinished:
        shutil.copyfile(path, unfinished)
        with unlogged(unfinished) as copy:
            _delete_rows(name, copy)
            _vacuum(copy)
        os.utime(unfinished, (made, made))


def _damaged_copies_with(home: Home, name: str) -> list[str]:
    folders = {str(path.parent) for path in home.data.glob("damaged-*/*") if _may_hold(path, name.encode())}
    return sorted(folders)


def _may_hold(path: Path, name: bytes) -> bool:
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(name) >= 0
    except ValueError:  # It is empty.
        return False
    except OSError:
        return True
