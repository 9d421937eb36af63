"""These rules say when a call has taken too long."""

from dataclasses import dataclass

from allheard.core.discussion.state import Discussion
from allheard.core.planning.actions import Call
from allheard.core.recovery.breaker import provider_of
from allheard.core.recovery.faults import Fault

_TO_THINK_UNSEEN = 3
_TO_SHOW_LIFE = 5.0
"""A call gets this many seconds after a sleep, to hand in what arrived meanwhile."""


@dataclass(slots=True)
class Timing:
    began: float
    slept: float = 0
    """The machine slept, or this process stood still, for this many seconds of the call."""
    woke: float = float("-inf")
    thinks_long_unseen: bool = False
    """The model was told to think hard, and sends nothing while it does."""


def time_left(
    discussion: Discussion, call: Call, timing: Timing, last_content: float | None, now: float
) -> float | Fault:
    """It gives the seconds until the call should be looked at again, or the time-out that it has met."""
    limits = discussion.policy.limits
    if call.task.kind.asks == "source":
        response = silence = limits.fetch
    else:
        again = any(each.fault and each.fault.kind == "timeout" for each in call.task.failures)
        response, silence = limits.response * (2 if again or call.step.retry else 1), limits.silence
    if timing.thinks_long_unseen:
        response, silence = response * _TO_THINK_UNSEEN, silence * _TO_THINK_UNSEEN
    quiet_until = timing.began + response if last_content is None else last_content + silence
    end = timing.began + timing.slept + limits.turn
    if (due := max(min(quiet_until, end), timing.woke + _TO_SHOW_LIFE)) > now:
        return min(due - now, silence)
    if provider_of(call.model) == "tool":
        return Fault("tool_failed", f"No result within {response:g} s.")
    code = "E101" if provider_of(call.model) == "web" else None
    if now >= end:
        return Fault("timeout", f"Not finished after {limits.turn:g} s.", code or "E302")
    if last_content is None:
        return Fault("timeout", f"Nothing arrived within {response:g} s.", code)
    return Fault("timeout", f"It paused for over {silence:g} s.", code)
