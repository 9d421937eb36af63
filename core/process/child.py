"""Starting a child, talking to it, and ending it."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple, cast

from allheard.core.background import waited
from allheard.core.limits import MB
from allheard.core.process.environment import environment, find_program
from allheard.core.process.failures import not_installed, starting
from allheard.core.process.guard import OWN_GROUP, guarded
from allheard.core.process.reaper import GRACE, Family
from allheard.core.recovery.faults import Fault, FaultError

_CHUNK = 64 * 1024
_STDERR_KEPT = 16 * 1024
_DEFAULT_LIMIT = 16 * MB

# The program starts only after a first line of input, which is sent once the reaper knows of it: if we
# are killed in between, it never starts. The arguments pass through "$@" and are not interpreted.
_GATE = () if sys.platform == "win32" else ("/bin/sh", "-c", 'read -r _ && exec "$@"', "sh")

# When a start is cancelled, asyncio may collect the child twice, and then warns on the user's terminal.
logging.getLogger("asyncio").addFilter(lambda record: "will report returncode 255" not in str(record.msg))


class OutputTooLarge(FaultError):
    def __init__(self, limit: int) -> None:
        super().__init__(Fault("bad_output", f"The program's output is over the limit of {limit / MB:g} MB."))


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: str


class Child(asyncio.SubprocessProtocol):
    """A running program. Its input is written and its standard error drained in the background."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._stdout = asyncio.StreamReader(limit)
        self._stderr = b""
        self._paused = False
        self._exited = asyncio.Event()
        self._closed = asyncio.Event()

    @property
    def pid(self) -> int:
        return self._transport.get_pid()

    @property
    def stderr(self) -> str:
        """The end of what it has written to standard error."""
        return self._stderr.decode(errors="replace")

    def send(self, data: bytes) -> None:
        """Queue input. A child that has stopped reading is no error: its exit tells why."""
        if not self._stdin.is_closing():
            self._stdin.write(data)

    def close_input(self) -> None:
        self._stdin.close()

    async def read(self) -> bytes:
        """The next output, or nothing at its end."""
        return await self._stdout.read(_CHUNK)

    async def readline(self) -> bytes:
        """The next line of output with its line feed, or nothing at the end."""
        try:
            return await self._stdout.readline()
        except ValueError:
            raise OutputTooLarge(self._limit) from None

    async def wait(self) -> int:
        """The exit code, negative for a signal. Read the output first."""
        await self._closed.wait()
        return cast(int, self._transport.get_returncode())

    async def end(self) -> None:
        """Ask it and its descendants to end, so that they can drop their locks, then kill them."""
        try:
            if not self._exited.is_set():
                family = Family(self.pid, running=True)
                family.terminate()
                try:
                    await waited(self._exited, GRACE)
                finally:
                    family.kill()
                await waited(self._exited, 10 * GRACE)
        finally:
            if self._stdin.get_write_buffer_size():
                self._stdin.abort()
            self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        self._output = cast(asyncio.ReadTransport, self._transport.get_pipe_transport(1))
        self._stdout.set_transport(cast(asyncio.ReadTransport, self))

    # The reader pauses the pipe through us, since a pipe has no `is_reading` in early releases of 3.11.
    def pause_reading(self) -> None:
        self._paused = True
        self._output.pause_reading()

    def resume_reading(self) -> None:
        self._paused = False
        self._output.resume_reading()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 1:
            self._stdout.feed_data(data)
        else:
            self._stderr = (self._stderr + data)[-_STDERR_KEPT:]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._stdout.feed_eof()

    def process_exited(self) -> None:
        self._exited.set()
        # A daemon that it left behind may hold the pipes open for ever.
        asyncio.get_running_loop().call_later(2 * GRACE, self._stop_reading)
        Family(self.pid, running=False).kill()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closed.set()

    def _stop_reading(self) -> None:
        if self._output.is_closing() or not self._paused:
            self._transport.close()
        else:  # paused for a slow reader, with output still in the pipe
            asyncio.get_running_loop().call_later(2 * GRACE, self._stop_reading)


@asynccontextmanager
async def spawn(
    argv: Sequence[str],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    limit: int = _DEFAULT_LIMIT,
) -> AsyncIterator[Child]:
    """Run a program for the length of the block. `limit` bounds a line. Raises `FaultError`."""
    if any("\0" in argument for argument in argv):
        raise FaultError(Fault("config", f"An argument for {argv[0]!r} holds a NUL character."))
    if (program := find_program(argv[0])) is None:
        raise FaultError(not_installed(argv[0]))
    with starting(argv[0]):
        _, child = await asyncio.get_running_loop().subprocess_exec(
            lambda: Child(limit),
            *_GATE,
            program,
            *argv[1:],
            env=environment() if env is None else env,
            cwd=cwd,
            start_new_session=True,
            creationflags=OWN_GROUP,
        )
    with ExitStack() as stack:
        try:
            with starting(argv[0]):
                stack.enter_context(guarded("child", str(child.pid)))
            if _GATE:
                child.send(b"\n")
            yield child
        finally:
            await child.end()


async def run(
    argv: Sequence[str],
    *,
    input: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    limit: int = _DEFAULT_LIMIT,
) -> Finished:
    """Run a program to its end. More than `limit` bytes of output end it with `OutputTooLarge`."""
    async with spawn(argv, env=env, cwd=cwd, limit=limit) as child:
        child.send(input)
        child.close_input()
        output = bytearray()
        while chunk := await child.read():
            output += chunk
            if len(output) > limit:
                raise OutputTooLarge(limit)
        return Finished(await child.wait(), bytes(output), child.stderr)
