"""These rules say what a failed call is put down to."""

from allheard.core.planning.actions import Call
from allheard.core.recovery.faults import Fault

_PAUSE_WHILE_NETWORK_RETURNS = 3.0
_NOT_THE_PROVIDERS_FAULT = ("unclear", "bad_output", "refused", "context_overflow")


def pause_if_slept(fault: Fault, *, slept: bool, network_returning: bool) -> float | None:
    """A call that a sleep cut off is made again after this pause, and counts against nobody."""
    if slept and fault.kind in ("timeout", "network"):
        return 0
    return _PAUSE_WHILE_NETWORK_RETURNS if fault.kind == "network" and network_returning else None


def true_fault(call: Call, fault: Fault, *, wrote: bool) -> Fault:
    """A part that overflowed after the model began to write did fit. The reply ran on."""
    if fault.kind == "context_overflow" and call.task.part and wrote:
        return Fault("bad_output", fault.detail, output_limit=True)
    return fault


def wants_health_check(call: Call, fault: Fault) -> bool:
    return fault.kind not in _NOT_THE_PROVIDERS_FAULT and call.task.kind.asks == "expert"
