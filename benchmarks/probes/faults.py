"""The faults, as the server plays them. Each of the eight begins with the holdout's call in round 2."""

import math
from random import Random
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


_SERVER_ERROR = _error("The server had an error.", "server_error", None)
_CUT = Reply(share=0.5, finish=None)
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
    "stream cut in half": (1, _CUT),
    "error event after a 200": (
        1,
        Reply(error=_SERVER_ERROR, share=0.5, finish=None),
    ),
    "output limit reached": (1, Reply(share=0.5, finish="length")),
    "empty answer": (1, Reply(share=0)),
    KILL: (1, Reply(hangs=True)),
}
"""Each with the number of calls that it hits."""
HEALTHY = Reply()
_RANDOM = Random(1)


def reply_to(script, turn, calls):
    def hit(call):
        return call[1] >= ROUND and call[2] == HOLDOUT

    if script.failing and _RANDOM.random() < script.failing:
        return _RANDOM.choice((Reply(500, error=_SERVER_ERROR), _CUT))
    if not script.fault or not hit(turn):
        return HEALTHY
    times, reply = FAULTS[script.fault]
    return reply if sum(map(hit, calls)) < times else HEALTHY
