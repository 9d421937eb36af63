"""Running the dashboard in this terminal."""

import asyncio
import gc
import os
import select
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Timer
from typing import Any

from allheard.core.errors import AllheardError
from allheard.core.surface import Engine

_ALLOCATIONS_PER_COLLECTION = 50_000
_GRACE_SECONDS = 5
_TERMINAL_AS_IT_WAS = b"\x1b[<u\x1b[?1000;1003;1004;1006;1015;2004;2048;1049l\x1b[?7;25h"


async def run_dashboard(engine: Engine, **opening: Any) -> None:
    """The dashboard runs until a quit or a signal. Closing the engine then interrupts what still runs."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from allheard.tui.dashboard.app import Dashboard
    from allheard.tui.dashboard.faults import places_of

    app = Dashboard(engine, greet=True, **opening)
    gc.freeze()  # Modules last for ever, and walking them is most of a collection's pause.
    # From Python 3.12 Textual makes the loop's tasks start eagerly. One order on every version is safer.
    loop = asyncio.get_running_loop()
    loop.call_soon(loop.set_task_factory, loop.get_task_factory())
    with _ending_on_signals(app.exit):
        await app.run_async()
    if isinstance(app.crash, AllheardError):
        raise app.crash
    if app.crash:
        cause = engine.redactor.error(f"{type(app.crash).__name__}: {app.crash}")
        raise AllheardError(
            "The dashboard crashed. Nothing is lost, and `allheard` opens it again. "
            f"{cause} (at {places_of(app.crash)})"
        )


@contextmanager
def _ending_on_signals(end: Callable[[], None]) -> Iterator[None]:
    """A dashboard that does not end by itself is ended by force, which the store takes as a crash."""
    loop = asyncio.get_running_loop()
    last_resort = Timer(_GRACE_SECONDS, _end_by_force, [_terminal_modes()])
    last_resort.daemon = True

    def handle(number: int, _frame: object) -> None:
        if number == getattr(signal, "SIGHUP", None):
            _silence_terminal()
        loop.call_soon_threadsafe(end)
        if not last_resort.ident:
            last_resort.start()

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        last_resort.cancel()
        for number, handler in before.items():
            signal.signal(number, handler)


def _terminal_modes() -> Callable[[], None]:
    """The function puts the terminal back as it is now."""
    if sys.platform == "win32" or not os.isatty(0):
        return lambda: None
    import termios

    return partial(termios.tcsetattr, 0, termios.TCSANOW, termios.tcgetattr(0))


def _end_by_force(restore_modes: Callable[[], None]) -> None:
    with suppress(Exception):
        restore_modes()
        if select.select([], [2], [], 0)[1]:
            os.write(2, _TERMINAL_AS_IT_WAS)
    os._exit(130)


def _silence_terminal() -> None:
    """A write to a closed terminal would kill Textual's output thread, and the next ones would block."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        with suppress(OSError):
            if not os.isatty(descriptor):
                os.dup2(nowhere, descriptor)
