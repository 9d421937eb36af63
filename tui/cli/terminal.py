"""Standard input, and whether a person is there to see a dashboard or answer a prompt."""

import os
import stat
import sys

import click

from allheard.core.errors import InputError
from allheard.core.limits import QUESTION_BYTES
from allheard.core.text import printable, read_stream
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import is_terminal, tell

SHORTEN = "Shorten it, or give the long part as a file with -f."


def read_input(what: str) -> str:
    """All of standard input. It stops at the limit, even if the input does not."""
    if sys.stdin is None:
        return ""
    if sys.stdin.isatty():
        tell(f"Type the {what}, then press Ctrl-{'Z' if os.name == 'nt' else 'D'} on a line of its own.")
    try:
        return read_stream(sys.stdin.buffer, f"The {what} on standard input", QUESTION_BYTES, SHORTEN)
    except OSError as error:
        raise InputError(f"Cannot read the {what} from standard input: {error.strerror}.") from None


def input_is_piped() -> bool:
    """Found out without reading it, since it may belong to a loop that calls this command."""
    try:
        return sys.stdin is not None and stat.S_ISFIFO(os.fstat(sys.stdin.fileno()).st_mode)
    except OSError:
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
