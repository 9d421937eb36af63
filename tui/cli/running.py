"""Running a command's coroutine: the engine is opened for it, and a signal interrupts it cleanly."""

import asyncio
import gc
import os
import signal
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

import click

from allheard.core.surface import Engine, connect
from allheard.tui.cli import exits
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import tell

_Result = TypeVar("_Result")
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SAME_SIGNAL_SECONDS = 1.0
"""Wrappers such as `timeout` pass a signal on, so that it arrives twice."""


def run(work: Awaitable[_Result]) -> _Result:
    """Ctrl-C, SIGTERM and SIGHUP cancel the work. Unless it deals with that, the command exits 130."""

    async def interruptibly() -> _Result:
        task = asyncio.ensure_future(work)
        with _on_signals(lambda: task.get_loop().call_soon_threadsafe(task.cancel)):
            return await task

    try:
        return asyncio.run(interruptibly())
    except asyncio.CancelledError:
        raise click.exceptions.Exit(exits.INTERRUPTED) from None


def with_engine(work: Callable[[Engine], Awaitable[_Result]], *, attended: bool = False) -> _Result:
    async def opening() -> _Result:
        async with opened(attended=attended) as engine:
            return await work(engine)

    return run(opening())


@asynccontextmanager
async def opened(*, attended: bool = False) -> AsyncIterator[Engine]:
    """The engine for this command line. What it has to tell goes to standard error."""
    gc.freeze()  # The modules are loaded by now, and no collection needs to walk them.
    engine = None
    try:
        async with connect(invocation().home, attended=attended) as engine:
            invocation().redactor = engine.redactor
            if not attended:
                tell_notices(engine)
            yield engine
    finally:
        if engine:  # Closing may have added some.
            tell_notices(engine)


def tell_notices(engine: Engine) -> None:
    while engine.notices:
        tell(engine.notices.pop(0), "yellow")


@contextmanager
def _on_signals(interrupt: Callable[[], object]) -> Iterator[None]:
    """A later signal ends the process at once, which the store survives like any crash."""
    first: float | None = None

    def handle(*_: object) -> None:
        nonlocal first
        if first is None:
            first = time.monotonic()
            interrupt()
        elif time.monotonic() - first > _SAME_SIGNAL_SECONDS:
            os._exit(exits.INTERRUPTED)

    ours = _SIGNALS if threading.current_thread() is threading.main_thread() else []
    # One that is ignored, as under `nohup`, stays so.
    before = {each: signal.signal(each, handle) for each in ours if signal.getsignal(each) != signal.SIG_IGN}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
