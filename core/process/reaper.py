"""Ending a child with all that it started, and the script that does so once allheard itself is gone.

The script reads lines such as `+child 123` and `-folder 2f746d70` until its input closes, which happens
however allheard ends. It imports nothing of allheard, to start quickly and stay small.
"""

import os
import shutil
import sys
from contextlib import suppress

import psutil

GRACE = 0.5
"""Seconds between asking a child to end and killing it."""


class Family:
    """A child and its descendants, even those that moved to a group or a session of their own."""

    def __init__(self, pid: int, *, running: bool) -> None:
        self._pid = pid
        self.members: set[psutil.Process] = set()
        for root in self._session() or ([pid] if running else []):
            with suppress(psutil.Error, OSError):
                process = psutil.Process(root)
                self.members.update((process, *process.children(recursive=True)))

    def _session(self) -> list[int]:
        found: list[int] = []
        if sys.platform != "win32":
            with suppress(OSError):  # with no file descriptor left, the group is still killed
                for pid in psutil.pids():
                    with suppress(OSError):
                        if os.getsid(pid) == self._pid:
                            found.append(pid)
        return found

    def terminate(self) -> None:
        for member in self.members:
            with suppress(psutil.Error, OSError):
                member.terminate()

    def kill(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._pid, 9)  # also those that were born since we looked
        for member in self.members:
            with suppress(psutil.Error, OSError):
                member.kill()


def remove(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _end(pids: list[int]) -> None:
    families = [Family(pid, running=True) for pid in pids]
    for family in families:
        family.terminate()
    psutil.wait_procs([member for family in families for member in family.members], timeout=GRACE)
    for family in families:
        family.kill()


def main() -> None:
    held: dict[str, set[str]] = {"child": set(), "folder": set()}
    for line in sys.stdin:
        kind, name = line[1:].split()
        (held[kind].add if line[0] == "+" else held[kind].discard)(name)
    try:
        if held["child"]:
            _end([int(pid) for pid in held["child"]])
    finally:
        for folder in held["folder"]:
            remove(os.fsdecode(bytes.fromhex(folder)))


if __name__ == "__main__":
    main()
