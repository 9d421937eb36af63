"""A circuit breaker for one provider or one model."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct

from allheard.core.recovery.catalog import without_quotes
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import BreakerEffect

BreakerState = Literal["closed", "open", "half_open", "throttled"]

FAILURES_TO_OPEN = 3
OPEN_SECONDS = 60.0
DISTINCT_FAILURE_GAP = 1.0
_PROVIDER_WIDE = ("auth", "quota", "not_installed", "network")


class Barrier(NamedTuple):
    """Why a call may not go now."""

    state: BreakerState
    until: float | None
    """It is None while it waits for a probe or for a person."""
    fault: Fault


class BreakerView(Struct, frozen=True):
    scope: str
    """`provider` or `provider/model`."""
    state: BreakerState
    until: float | None = None
    fault: Fault | None = None

    def state_at(self, now: float) -> BreakerState:
        if self.until is None or now < self.until:
            return self.state
        return "closed" if self.state == "throttled" else "half_open"


def provider_of(model: str) -> str:
    return model.partition("/")[0]


def scopes_of(model: str) -> tuple[str, str]:
    return provider_of(model), model


def scope_for(model: str, fault: Fault) -> str:
    """What broke. Web sites and tools share a provider in name only."""
    provider = provider_of(model)
    wide = fault.kind in _PROVIDER_WIDE and not fault.model_only and provider not in ("web", "tool")
    return provider if wide else model


@dataclass(slots=True)
class Breaker:
    """It remembers what went wrong with one provider or model, and says whether a call may go."""

    state: BreakerState = "closed"
    until: float | None = None
    fault: Fault | None = None
    failures: int = 0
    last_counted: float = float("-inf")
    last_probe: float = float("-inf")
    probe_earned: bool = False
    generation: int = 0
    """It rises with each change of state, so that a slow result from before it changes nothing."""

    def block(self, now: float) -> Barrier | None:
        if self.state == "closed" or self.fault is None:
            return None
        if self.state == "half_open":
            return Barrier("half_open", None, self.fault)
        if self.probe_earned or (self.until is not None and now >= self.until):
            return None
        return Barrier(self.state, self.until, self.fault)

    def earn_probe(self, asked_at: float) -> None:
        """One act of a person earns one probe, however many questions it is about."""
        if self.state in ("open", "throttled") and self.last_probe < asked_at:
            self.probe_earned = True

    def admit(self, now: float) -> None:
        """Let through a call that `block` allowed."""
        if self.state == "throttled" and self.until is not None and now >= self.until:
            self._change("closed", None)
        elif self.state != "closed":
            self._change("half_open", self.until)
            self.last_probe = now

    def succeeded(self, generation: int) -> None:
        if generation == self.generation:
            self.failures = 0
            if self.state == "half_open":
                self._change("closed", None)

    def abandoned(self, generation: int) -> None:
        """The call ended without telling anything about this scope, so the next one may probe."""
        if generation == self.generation and self.state == "half_open":
            self._change("open", self.until)
            self.probe_earned = True

    def failed(
        self, generation: int, fault: Fault, effect: BreakerEffect, began: float, now: float, pause: float
    ) -> None:
        if effect == "throttles" and self.state == "throttled":
            self.until = max(self.until or now, now + pause)
        elif generation != self.generation and not (effect == "opens" and self.state == "throttled"):
            return
        elif effect == "opens":
            self._change("open", fault.reset_at, fault)
        elif effect == "throttles":
            self._change("throttled", now + pause, fault)
        elif self.state == "half_open":
            self._change("open", now + OPEN_SECONDS, fault)
        elif began >= self.last_counted + DISTINCT_FAILURE_GAP:
            # A time-out is retried at once, and what went wrong went wrong when its call began.
            self.failures, self.last_counted = self.failures + 1, began if fault.kind == "timeout" else now
            if self.failures >= FAILURES_TO_OPEN:
                self._change("open", now + OPEN_SECONDS, fault)

    def view(self, scope: str) -> BreakerView:
        return BreakerView(scope, self.state, None if self.state == "half_open" else self.until, self.fault)

    def _change(self, state: BreakerState, until: float | None, fault: Fault | None = None) -> None:
        self.state, self.until, self.probe_earned = state, until, False
        self.fault = None if state == "closed" else without_quotes(fault) if fault else self.fault
        self.generation += 1
