"""Of the seats that send one model the same material, the first warms the cache and the others read it."""

from collections.abc import Collection

from allheard.core.engine.run.attempt import PlannedCall, RunningAttempt
from allheard.core.planning.caching import CACHE_LIFE


class Warming:
    """It knows which beginnings of prompts one discussion has sent, and when it last did."""

    def __init__(self) -> None:
        self._last_sent: dict[int, float] = {}

    def must_wait(self, planned: PlannedCall, running: Collection[RunningAttempt]) -> bool:
        """Nobody waits for a call that has begun to answer, has failed, or only reads the cache."""
        return any(
            each.is_warming and not set(planned.prefixes).isdisjoint(each.planned.prefixes)
            for each in running
        )

    def sent(self, attempt: RunningAttempt, now: float) -> None:
        if prefixes := attempt.planned.prefixes:
            attempt.is_warming = now - self._last_sent.get(prefixes[-1], -CACHE_LIFE) >= CACHE_LIFE
            self._last_sent |= dict.fromkeys(prefixes, now)
