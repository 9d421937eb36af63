"""The guard tells the one reaper process what to clean up should we die without doing it ourselves."""

import atexit
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from allheard.core.process import reaper
from allheard.core.process.environment import environment
from allheard.core.process.failures import starting

if sys.platform == "win32":
    OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
else:
    OWN_GROUP = 0  # `start_new_session` does it


class _Guard:
    def __init__(self) -> None:
        self._reaper: subprocess.Popen[bytes] | None = None
        self._held: set[str] = set()

    def hold(self, entry: str) -> None:
        if not self._tell(f"+{entry}\n"):
            self.dismiss()
            self._reaper = subprocess.Popen(
                [sys.executable, "-S", "-P", reaper.__file__],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=os.path.abspath(os.sep),
                env=environment() | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))},
                start_new_session=True,
                creationflags=OWN_GROUP,
            )
            for held in (*self._held, entry):
                self._tell(f"+{held}\n")
        self._held.add(entry)

    def release(self, entry: str) -> None:
        self._held.discard(entry)
        self._tell(f"-{entry}\n")

    def dismiss(self) -> None:
        """Let the reaper clean up whatever is still held, and wait until it has."""
        if self._reaper:
            self._reaper.communicate()
            self._reaper = None

    def _tell(self, line: str) -> bool:
        with suppress(OSError):
            if self._reaper and self._reaper.stdin:
                return bool(self._reaper.stdin.write(line.encode()))
        return False


_guard = _Guard()
atexit.register(_guard.dismiss)


@contextmanager
def guarded(kind: Literal["child", "folder"], name: str) -> Iterator[None]:
    _guard.hold(f"{kind} {name}")
    try:
        yield
    finally:
        _guard.release(f"{kind} {name}")


@contextmanager
def private_folder(program: str) -> Iterator[Path]:
    """A new folder for `program` that only the user can enter. It is removed however we end."""
    with ExitStack() as stack:
        with starting(program):
            # Named before it exists, so that the reaper always knows of it.
            folder = Path(tempfile.gettempdir()).resolve() / f"allheard-{os.urandom(12).hex()}"
            stack.enter_context(guarded("folder", os.fsencode(folder).hex()))
            folder.mkdir(0o700)
        stack.callback(reaper.remove, str(folder))
        yield folder
