"""The faults that come from the operating system rather than from what a program says."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from allheard.core.recovery.faults import Fault, FaultError, Kind

_KINDS: dict[int | None, Kind] = {
    errno.ENOMEM: "resource_exhausted",
    errno.ENOSPC: "resource_exhausted",
    errno.EDQUOT: "resource_exhausted",
    errno.E2BIG: "config",
}
_KILLED = (-9, 128 + 9)  # SIGKILL, seen directly or through a wrapper script
_CANNOT_RUN = (126, 127)  # how sh and env report a program or interpreter that they cannot start


def not_installed(program: str) -> Fault:
    return Fault("not_installed", f"The program {program} was not found, or is not executable.")


@contextmanager
def starting(program: str) -> Iterator[None]:
    """Turn the system's refusal to give a process, a file or memory into a fault."""
    try:
        yield
    except OSError as error:
        kind = _KINDS.get(error.errno, "spawn_failed")
        raise FaultError(Fault(kind, f"Cannot start {program}: {error.strerror or error}.")) from None


def exit_fault(program: str, code: int, stderr: str) -> Fault | None:
    """The fault that an exit code tells by itself."""
    if code in _KILLED:
        return Fault("resource_exhausted", f"{program} was killed, most likely for lack of memory.")
    if code in _CANNOT_RUN:
        return Fault("not_installed", stderr.strip() or f"{program} could not be run (exit code {code}).")
    return None
