"""Standard input, and whether a person is there to see a dashboard or answer a prompt."""

import os
import select
import stat
import struct
import sys
from contextlib import suppress
from pathlib import Path

import click

from allheard.core.errors import InputError
from allheard.core.limits import QUESTION_BYTES
from allheard.core.text import printable, read_stream
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import is_terminal, tell

_PIPELINE_SECONDS = 10


def read_input(what: str, limit: int = QUESTION_BYTES) -> str:
    """All of standard input. It stops at the limit, even if the input does not."""
    from allheard.core.surface import refuse_key_file

    if sys.stdin is None:
        return ""
    refuse_key_file(Path(os.path.realpath("/dev/stdin")))
    if sys.stdin.isatty():
        tell(f"Type the {what}, then press Ctrl-{'Z' if os.name == 'nt' else 'D'} on a line of its own.")
    advice = (
        "Shorten it, or give the long part as a file with -f." if limit == QUESTION_BYTES else "Shorten it."
    )
    try:
        return read_stream(sys.stdin.buffer, f"The {what} on standard input", limit, advice)
    except OSError as error:
        raise InputError(f"Cannot read the {what} from standard input: {error.strerror}.") from None


def input_waits(*, patient: bool = False) -> bool:
    """A pipe or a file may have text for us. None is read, since it may belong to a loop around us."""
    if sys.stdin is None or sys.stdin.isatty():
        return False
    try:
        status = os.fstat(number := sys.stdin.fileno())
        if stat.S_ISREG(status.st_mode):
            return os.lseek(number, 0, os.SEEK_CUR) < status.st_size
        if sys.platform == "win32" or stat.S_ISCHR(status.st_mode):
            return False
        import fcntl
        import termios

        if patient and not select.select([number], [], [], 0)[0] and _ends_a_pipeline(status):
            select.select([number], [], [], _PIPELINE_SECONDS)
        return bool(struct.unpack("i", fcntl.ioctl(number, termios.FIONREAD, bytes(4)))[0])
    except OSError:
        return False


def _ends_a_pipeline(pipe: os.stat_result) -> bool:
    """A command's output must lead into it. A CI runner's pipe may stay open and silent for ever."""
    for output in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(output / "fd/1") == f"pipe:[{pipe.st_ino}]":
                return True
    return False


def may_prompt() -> bool:
    given = invocation()
    return not (given.as_json or given.plain) and is_terminal(sys.stdin) and is_terminal(sys.stderr)


def confirmed(question: str, *, default: bool = False) -> bool:
    return click.confirm(printable(question), default=default, err=True)


def wants_dashboard(*, input_was_read: bool = False) -> bool:
    """Once a piped text has been read, the keyboard takes the pipe's place."""
    given = invocation()
    if given.as_json or given.plain or os.environ.get("TERM") == "dumb":
        return False
    if not (is_terminal(sys.stdout) and is_terminal(sys.stderr)) or _in_the_background():
        return False
    return is_terminal(sys.stdin) or (input_was_read and _take_the_keyboard())


def _in_the_background() -> bool:
    try:
        return sys.platform != "win32" and os.tcgetpgrp(sys.stdout.fileno()) != os.getpgrp()
    except OSError:
        return False


def _take_the_keyboard() -> bool:
    if sys.platform == "win32":
        return False
    try:
        # By its own name, since macOS cannot poll /dev/tty.
        keyboard = os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR | os.O_NOCTTY)
    except OSError:
        return False
    os.dup2(keyboard, 0)
    os.close(keyboard)
    return True
