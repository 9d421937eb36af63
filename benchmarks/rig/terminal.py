"""A program on a pseudo-terminal, which is read as fast as it writes."""

import os
import pty
import re
import termios
import time
from contextlib import contextmanager, suppress
from threading import Condition, Thread

import psutil

from benchmarks.rig.trial import require

COLUMNS, ROWS = 120, 40
_PATIENCE = 120
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_DASHBOARD_OPENS = b"\x1b[?1049h"


class Terminal:
    def __init__(self, process, descriptor, began):
        self.process, self._descriptor = process, descriptor
        self._since, self._output, self._last_output = began, bytearray(), began
        self._opened = self._closed = False
        self._news = Condition()
        self.reader = Thread(target=self._read, daemon=True)
        self.reader.start()

    @property
    def text(self):
        """What the full-screen program has drawn since the last key."""
        return _ESCAPE.sub("", self._output.decode(errors="replace")) if self._opened else ""

    def press(self, keys):
        with self._news:
            self._since, self._output = time.monotonic(), bytearray()
        os.write(self._descriptor, keys.encode())

    def seconds_until(self, pattern):
        """From the last key, or from the start of the process, until this was drawn."""
        with self._news:
            while not re.search(pattern, self.text):
                alive = not self._closed and time.monotonic() < self._since + _PATIENCE
                require(alive, f"{pattern!r} was never drawn: {self.text[-1500:] or self._output[-1500:]}")
                self._news.wait(1)
            return self._last_output - self._since

    def settle(self):
        """Until it has used no CPU for a moment."""
        for _ in range(50):
            if self.cpu_share(0.15) < 0.1:
                return

    def cpu_share(self, seconds):
        process = psutil.Process(self.process.pid)
        before, began = sum(process.cpu_times()[:2]), time.monotonic()
        time.sleep(seconds)
        require(not self._closed, f"It ended while it was measured: {self.text[-1500:]}")
        return (sum(process.cpu_times()[:2]) - before) / (time.monotonic() - began)

    def _read(self):
        with suppress(OSError):
            while block := os.read(self._descriptor, 1 << 20):
                with self._news:
                    self._last_output = time.monotonic()
                    self._output += block
                    if not self._opened and _DASHBOARD_OPENS in self._output:
                        self._opened, self._output = True, self._output.partition(_DASHBOARD_OPENS)[2]
                    self._news.notify()
        with self._news:
            self._closed = True
            self._news.notify()


@contextmanager
def on_terminal(trial, *command):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
    began = time.monotonic()
    with trial.started(*command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        yield (terminal := Terminal(process, ours, began))
    terminal.reader.join()
    os.close(ours)
