"""A command in a tmux server of its own, with the test's environment."""

import os
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager


class Tmux:
    def __init__(self, program, socket):
        self._program, self._socket = program, socket

    def run(self, *arguments):
        command = [self._program, "-u", "-f", "/dev/null", "-S", self._socket, *map(str, arguments)]
        # Named, since importing readline puts a COLUMNS where only children would see it.
        return subprocess.run(command, env=os.environ, check=True, capture_output=True, text=True).stdout

    @property
    def screen(self):
        return self.run("capture-pane", "-p")

    def press(self, *keys):
        self.run("send-keys", *keys)

    def type(self, text):
        self.run("send-keys", "-l", text)

    def wait_for(self, condition, timeout=30):
        """The screen, once it shows this text or meets this condition."""
        give_up = time.monotonic() + timeout
        while not (
            condition(screen := self.screen) if callable(condition) else condition in (screen := self.screen)
        ):
            assert time.monotonic() < give_up, f"Waited in vain for {condition} on:\n{screen}"
            time.sleep(0.05)
        return screen


@contextmanager
def in_tmux(program, command, size=(100, 30)):
    """When the command ends, the screen says with which status."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # A socket's path must be short.
        tmux = Tmux(program, f"{folder}/tmux")
        script = f'{shlex.join(map(str, command))}; echo "exit status $?"; cat'
        tmux.run("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script)
        try:
            yield tmux
        finally:
            tmux.run("kill-server")
