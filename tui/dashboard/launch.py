"""Running the dashboard in this terminal."""

import asyncio
import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from allheard.core.engine.api import Engine
from allheard.core.engine.start.brief import Brief
from allheard.core.engine.start.preflight import Preflight
from allheard.core.errors import AllheardError

if TYPE_CHECKING:
    from allheard.core.agenda.run import AgendaRun

_ALLOCATIONS_PER_COLLECTION = 50_000


async def run_dashboard(
    engine: Engine,
    *,
    discussion: str | None = None,
    preflight: Preflight | None = None,
    agenda: "AgendaRun | None" = None,
    brief: Brief | None = None,
) -> None:
    """The dashboard runs until a quit or a signal. Closing the engine then interrupts what still runs."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from allheard.tui.dashboard.app import Dashboard

    app = Dashboard(
        engine, discussion=discussion, preflight=preflight, agenda=agenda, brief=brief, greet=True
    )
    gc.freeze()  # Modules last for ever, and walking them is most of a collection's pause.
    # From Python 3.12 Textual makes the loop's tasks start eagerly. One order on every version is safer.
    loop = asyncio.get_running_loop()
    loop.call_soon(loop.set_task_factory, loop.get_task_factory())
    with _ending_on_signals(app.exit):
        await app.run_async()
    if isinstance(app.crash, AllheardError):
        raise app.crash
    if app.crash:
        raise AllheardError(_crash_report(engine, app.crash))


def _crash_report(engine: Engine, error: BaseException) -> str:
    """The report has the error and where it arose, and no variable."""
    from traceback import extract_tb

    frames = reversed(extract_tb(error.__traceback__, limit=-6))
    places = ", ".join(f"{os.path.basename(each.filename)}:{each.lineno} {each.name}" for each in frames)
    cause = engine.redactor.error(f"{type(error).__name__}: {error}")
    return f"The dashboard crashed. Nothing is lost, and `allheard` opens it again. {cause} (at {places})"


@contextmanager
def _ending_on_signals(end: Callable[[], None]) -> Iterator[None]:
    loop = asyncio.get_running_loop()

    def handle(number: int, _frame: object) -> None:
        if number == getattr(signal, "SIGHUP", None):
            _silence_terminal()
        loop.call_soon_threadsafe(end)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _silence_terminal() -> None:
    """A write to a closed terminal would kill Textual's output thread, and the next ones would block."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        with suppress(OSError):
            if not os.isatty(descriptor):
                os.dup2(nowhere, descriptor)
