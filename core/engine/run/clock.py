"""Time, and noticing that the machine has slept."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

NETWORK_GRACE = 60.0
_TICK = 1.0
_SHORTEST_SLEEP = 4.0


class Clock(NamedTuple):
    now: Callable[[], float] = time.time
    worked: Callable[[], float] = time.process_time


def never_back(now: Callable[[], float]) -> Callable[[], float]:
    """The time as it would be had nobody set the clock back, which would put off every time-out and retry."""
    last, ahead = float("-inf"), 0.0

    def steady_now() -> float:
        nonlocal last, ahead
        step = (wall := now()) - last
        if step < -_TICK or (ahead and step > _SHORTEST_SLEEP):
            ahead = max(0.0, ahead - step)  # A clock that is put right again has not slept.
        last = wall
        return wall + ahead

    return steady_now


class SleepWatch:
    """Time that passed while this process neither ticked nor worked was sleep. That holds on every system."""

    def __init__(self, clock: Clock, on_wake: Callable[[float], None]) -> None:
        self._clock = clock
        self._on_wake = on_wake
        self._timer: asyncio.TimerHandle | None = None
        self._seen = self._worked = 0.0
        self._woke = float("-inf")

    def start(self) -> None:
        if self._timer is None:
            self._tick()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def now(self) -> float:
        """The time. Any sleep is reported first, so that nothing is blamed on an expert."""
        now = self._clock.now()
        if self._timer and now - self._seen > _TICK + _SHORTEST_SLEEP:
            slept = now - self._seen - _TICK - (self._clock.worked() - self._worked)
            self._seen, self._worked = now, self._clock.worked()
            if slept > _SHORTEST_SLEEP:
                self._woke = now
                self._on_wake(slept)
        return now

    def network_may_be_returning(self, now: float) -> bool:
        return now - self._woke < NETWORK_GRACE

    def _tick(self) -> None:
        self._seen, self._worked = self.now(), self._clock.worked()
        self._timer = asyncio.get_running_loop().call_later(_TICK, self._tick)
