"""The real `allheard` command, in the test's own environment.

result = allheard("ask", "Move it?", "--json")       # in this process, which is quick
result.code, result.out, result.err, result.json
allheard("ask", "-", input="Move it?")
spawn("ask", "Move it?")                             # the same, as a process of its own
with started("ask", "Move it?") as process:          # a process to signal; it is killed on leaving
    process.send_signal(signal.SIGINT);  finish(process)
with on_terminal("delete", name) as terminal:        # on a pty of 100x30
    terminal.wait_for("Delete");  terminal.type("y\\n");  terminal.wait();  terminal.text
"""

import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from click.testing import CliRunner

from allheard.core.text import printable
from allheard.tui.cli.group import execute

COMMAND = (sys.executable, "-m", "allheard.tui")
PATIENCE = 60


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def allheard(*arguments, input=None):
    """In a thread, so that async tests can call it too. It borrows the standard streams: one at a time."""
    with CliRunner().isolation(input=input) as (out, err, _), ThreadPoolExecutor(1) as thread:
        code = thread.submit(execute, [str(each) for each in arguments]).result()
        sys.stdout.flush()
        return Result(code, out.getvalue().decode(), err.getvalue().decode())


def spawn(*arguments, input=None, **options):
    with started(
        *arguments, **{"stdin": subprocess.PIPE if input else subprocess.DEVNULL, **options}
    ) as process:
        return finish(process, input)


@contextmanager
def started(*arguments, env=None, **options):
    """`env` adds to the environment. The other options are those of `Popen`."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [*COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, env=os.environ | (env or {}), **streams | options) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process, input=None):
    out, err = process.communicate(input.encode() if isinstance(input, str) else input, PATIENCE)
    return Result(process.returncode, (out or b"").decode(), (err or b"").decode())


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self.raw, self._descriptor = process, b"", descriptor

    @property
    def text(self):
        """All that was written so far, without the escape sequences."""
        return printable(self.raw.decode(errors="replace"))

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def resize(self, size):
        import termios

        termios.tcsetwinsize(self._descriptor, size[::-1])
        self.process.send_signal(signal.SIGWINCH)

    def read_for(self, seconds, until=None):
        deadline = time.monotonic() + seconds
        while self._read(max(0, deadline - time.monotonic())) and time.monotonic() < deadline:
            if until and until in self.raw:
                return

    def wait_for(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern, self.text)):
            assert self._read() and time.monotonic() < deadline, f"no {pattern!r} in {self.text[-3000:]}"
        return found

    def wait(self):
        """The exit code."""
        deadline = time.monotonic() + PATIENCE
        while self._read():
            assert time.monotonic() < deadline, f"it still runs: {self.text[-3000:]}"
        return self.process.wait(PATIENCE)

    def _read(self, seconds=0.1):
        """Whether there may be more."""
        if not select.select([self._descriptor], [], [], seconds)[0]:
            return self.process.poll() is None
        try:
            self.raw += (more := os.read(self._descriptor, 1 << 16))
        except OSError:
            return False
        return bool(more)


@contextmanager
def on_terminal(*arguments, size=(100, 30), **options):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, size[::-1])
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    try:
        with started(*arguments, start_new_session=True, **streams | options) as process:
            os.close(theirs)
            yield Terminal(process, ours)
    finally:
        os.close(ours)
