"""The eight faults, as the server plays them. Each begins with the holdout's call in round 2."""

import math
from typing import NamedTuple

from benchmarks.job import HOLDOUT

ROUND = 2


class Reply(NamedTuple):
    status: int = 200
    headers: str = ""
    error: dict | None = None
    share: float = 1
    """How much of the answer is sent."""
    finish: str | None = "stop"
    hangs: bool = False


def _error(message, kind, code):
    return {"message": message, "type": kind, "param": None, "code": code}


KILL = "`kill -9`"
FAULTS = {
    "429 with `Retry-After`, three times": (
        3,
        Reply(429, "Retry-After: 1\r\n", _error("Rate limit reached.", "requests", "rate_limit_exceeded")),
    ),
    "no credit": (
        math.inf,
        Reply(
            429, error=_error("You exceeded your current quota.", "insufficient_quota", "insufficient_quota")
        ),
    ),
    "bad key": (
        math.inf,
        Reply(401, error=_error("Incorrect API key provided.", "invalid_request_error", "invalid_api_key")),
    ),
    "stream cut in half": (1, Reply(share=0.5, finish=None)),
    "error event after a 200": (
        1,
        Reply(error=_error("The server had an error.", "server_error", None), share=0.5, finish=None),
    ),
    "output limit reached": (1, Reply(share=0.5, finish="length")),
    "empty answer": (1, Reply(share=0)),
    KILL: (1, Reply(hangs=True)),
}
"""Each with the number of calls that it hits."""
_HEALTHY = Reply()


def reply_to(fault, turn, calls):
    def hit(call):
        return call[1] >= ROUND and call[2] == HOLDOUT

    if not fault or not hit(turn):
        return _HEALTHY
    times, reply = FAULTS[fault]
    return reply if sum(map(hit, calls)) < times else _HEALTHY
