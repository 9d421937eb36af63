"""`recovery.log` as a file that several processes append to. Trouble with it stops nothing."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from allheard.core.background import start_soon
from allheard.core.errors import StoreError
from allheard.core.files import private, replacing, with_suffix
from allheard.core.home import Home
from allheard.core.store.processes.locks import holding
from allheard.core.store.sqlite.connections import UNFINISHED

ROTATE_BYTES = 2 * 1024**2
_OLD_LOGS = 3
_LOCK_SECONDS = 2


def old_logs(home: Home) -> list[Path]:
    """The latest comes first."""
    return [with_suffix(home.log, f".{number + 1}") for number in range(_OLD_LOGS)]


class LogFile:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._entries: list[str] = []
        self._unwritten = b""
        """It goes with the next entry: a shortage that makes calls fail can keep the log from opening too."""
        self._writing: asyncio.Task[None] | None = None

    def append(self, entries: str) -> None:
        self._entries.append(entries)
        if self._writing is None or self._writing.done():
            self._writing = start_soon(self._write())

    async def flush(self) -> None:
        if self._unwritten:
            self.append("")
        if self._writing:
            await asyncio.wait([self._writing])

    async def rewrite(self, change: Callable[[str], str]) -> list[Path]:
        """Change the text of the log and of the old logs. Returns those that could not be changed."""
        await self.flush()
        paths = [self._home.log, *old_logs(self._home)]
        try:
            async with holding(self._home.locks / "log", _LOCK_SECONDS):
                return [path for path in paths if not await asyncio.to_thread(_rewrite, path, change)]
        except StoreError:
            return [path for path in paths if path.exists()]

    async def _write(self) -> None:
        while self._entries:
            data = self._unwritten + "".join(self._entries).encode(errors="replace")
            self._entries, self._unwritten = [], data if len(data) < ROTATE_BYTES else b""
            with suppress(OSError, StoreError):
                async with holding(self._home.locks / "log", _LOCK_SECONDS):
                    await asyncio.to_thread(self._append, data)
                    self._unwritten = b""

    def _append(self, data: bytes) -> None:
        log = self._home.log
        if log.exists() and log.stat().st_size + len(data) > ROTATE_BYTES:
            paths = [log, *old_logs(self._home)]
            for newer, older in reversed(list(pairwise(paths))):
                with suppress(FileNotFoundError):
                    newer.replace(older)
        with open(log, "ab", buffering=0, opener=private) as file:
            end = file.tell()
            if file.write(data) < len(data):  # Half an entry would swallow the start of the next.
                os.ftruncate(file.fileno(), end)


def _rewrite(path: Path, change: Callable[[str], str]) -> bool:
    try:
        text = path.read_bytes().decode(errors="replace")
        if (changed := change(text)) != text:
            with replacing(path, suffix=UNFINISHED) as unfinished:
                unfinished.write_bytes(changed.encode())
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return True
