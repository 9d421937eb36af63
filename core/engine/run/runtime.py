"""What the discussions of one process share. The clock, the randomness and the providers are handed in."""

import asyncio
from collections.abc import Callable, Iterable
from random import Random
from typing import Protocol

from msgspec.structs import replace

from allheard.core.background import start_soon
from allheard.core.discussion.events import Event
from allheard.core.discussion.state import Discussion
from allheard.core.engine.pool import Pool, Route
from allheard.core.engine.run.clock import Clock, SleepWatch, never_back
from allheard.core.engine.run.gate import Gate
from allheard.core.errors import InputError
from allheard.core.recovery.breaker import BreakerView
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import Settings

_CHECK_SECONDS = 3.0


class Listener(Protocol):
    def health_changed(self) -> None: ...

    def woke(self, seconds: float) -> None: ...


class Observer:
    """It is told what happens, for the log and for other processes. This one does nothing with it."""

    def recorded(self, discussion: Discussion, event: Event, stack: str = "") -> None:
        """An event was folded in. `stack` comes with a failure that was an unexpected exception."""

    def breaker_changed(self, view: BreakerView) -> None:
        """A breaker has a new state."""

    def short_of_room(self) -> None:
        """A call failed for lack of memory or disk."""

    async def until_room(self) -> None:
        """It returns once answers can be stored."""


class Runtime:
    def __init__(
        self,
        pool: Pool,
        read_settings: Callable[[str], Settings],
        observer: Observer,
        clock: Clock,
        random: Random,
        attended: bool = False,
    ) -> None:
        self.pool = pool
        self.observer = observer
        self.clock = clock = clock._replace(now=never_back(clock.now))
        self.random = random
        self.attended = attended
        self.gate = Gate(self._breaker_changed)
        self.sleep = SleepWatch(clock, self._woke)
        self._read_settings = read_settings
        self._listeners: dict[Listener, None] = {}
        self._checks: dict[str, asyncio.Task[Fault | None]] = {}

    def reload_settings(self, file: str) -> Settings:
        self.pool.use(self._read_settings(file), file)
        return self.pool.by_file[file]

    def file_for(self, discussion: Discussion) -> str:
        """A discussion keeps to the file that it was given: in another, the same names may lead elsewhere."""
        file = self.pool.own_file if discussion.settings_file is None else discussion.settings_file
        if file not in self.pool.by_file:
            try:
                self.reload_settings(file)
            except InputError:  # Answers by hand still work, and a retry says what is wrong.
                self.pool.use(Settings(), file)
        return file

    def join(self, listener: Listener) -> None:
        self._listeners[listener] = None
        self.sleep.start()

    def leave(self, listener: Listener) -> None:
        del self._listeners[listener]
        if not self._listeners:
            self.sleep.stop()

    def adopt(self, views: Iterable[BreakerView]) -> None:
        self.gate.adopt(views)
        self._health_changed()

    def redacted(self, fault: Fault) -> Fault:
        return replace(fault, detail=self.pool.redactor.error(str(fault.detail)))

    async def check_health(self, route: Route, model: str) -> Fault | None:
        """Failures that come together share one check."""
        if model not in self._checks:
            self._checks[model] = check = start_soon(self._check(route, model))
            check.add_done_callback(lambda _: self._checks.pop(model))
        return await asyncio.shield(self._checks[model])

    async def close(self) -> None:
        checks = list(self._checks.values())
        for check in checks:
            check.cancel()
        await asyncio.gather(*checks, return_exceptions=True)
        await self.pool.close()

    async def _check(self, route: Route, model: str) -> Fault | None:
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                problem = await route.provider.check(model.partition("/")[2])
        except TimeoutError:
            problem = Fault("timeout", f"No reply to the health check within {_CHECK_SECONDS:g} s.")
        except Exception as error:
            problem = error.fault if isinstance(error, FaultError) else Fault("unknown", repr(error))
        return problem and self.redacted(problem)

    def _breaker_changed(self, view: BreakerView) -> None:
        self.observer.breaker_changed(view)
        self._health_changed()

    def _health_changed(self) -> None:
        for listener in self._listeners:
            listener.health_changed()

    def _woke(self, seconds: float) -> None:
        for listener in self._listeners:
            listener.woke(seconds)
