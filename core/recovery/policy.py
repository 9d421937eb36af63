"""The retry table: for each kind of fault, how often to retry, how, and what the breaker makes of it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from allheard.core.recovery.faults import Fault

Stage = Literal["first", "immediate", "fallback", "round_end", "next_round", "final", "user"]
Remedy = Literal["plain", "compact", "condensed", "shorter", "position", "second_method"]
BreakerEffect = Literal["none", "counts", "throttles", "opens"]

Seconds = Annotated[float, Meta(ge=0, le=1e9)]
PositiveSeconds = Annotated[float, Meta(gt=0, le=1e9)]
Dollars = Annotated[float, Meta(ge=0, le=1e9)]

MAX_JITTER = 0.2
CODE_WAITS = (0, 10, 30, 60)


class Rule(Struct, frozen=True):
    retries: int
    waits: tuple[float, ...] = (0,)
    breaker: BreakerEffect = "none"
    passes: bool = False
    """It may pass with time, which earns an attempt at the end of the round or the discussion."""
    remedy: Remedy | None = None
    """How the retry differs from the attempt that failed."""

    def wait_before(self, retry: int) -> float:
        """Seconds before retry number `retry`, counted from 1. The last wait repeats."""
        return self.waits[min(retry, len(self.waits)) - 1]


RULES: dict[str, Rule] = {
    "timeout": Rule(3, breaker="counts", passes=True, remedy="compact"),
    "network": Rule(3, (1, 2, 4), breaker="counts", passes=True),
    "server_error": Rule(3, (1, 2, 4), breaker="counts", passes=True),
    "overloaded": Rule(3, (1, 2, 4), breaker="counts", passes=True),
    "rate_limit": Rule(5, (1, 2, 4, 8, 16), breaker="throttles", passes=True),
    "quota": Rule(0, breaker="opens"),
    "auth": Rule(0, breaker="opens"),
    "config": Rule(0, breaker="opens"),
    "not_installed": Rule(0, breaker="opens"),
    "context_overflow": Rule(1, remedy="condensed"),
    "bad_output": Rule(2),
    "unclear": Rule(1, remedy="position"),
    "refused": Rule(0),
    "spawn_failed": Rule(1, (1,), breaker="counts", passes=True),
    "resource_exhausted": Rule(2, (1, 2), breaker="counts", passes=True),
    "unknown": Rule(1, (2,), breaker="counts"),
    "inaccessible": Rule(0),
    "unreadable": Rule(1, CODE_WAITS, remedy="second_method"),
    "tool_failed": Rule(3, CODE_WAITS),
    "human": Rule(0),
    "stopped": Rule(0),
    "E101": Rule(1, CODE_WAITS),
    "E103": Rule(2, (60,), breaker="throttles"),
    "E202": Rule(2, CODE_WAITS),
    "E203": Rule(3, CODE_WAITS),
    "E401": Rule(3, CODE_WAITS),
    "E302": Rule(0, breaker="counts"),
}
_WAITED_OUT = {kind for kind, rule in RULES.items() if rule.retries}
_IMPLIED_CODES = {
    "context_overflow": "E201",
    "spawn_failed": "E301",
    "inaccessible": "E102",
    "unreadable": "E104",
}


class RuleChange(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    retries: Annotated[int, Meta(ge=0, le=100)] | None = None
    waits: Annotated[tuple[Seconds, ...], Meta(min_length=1)] | None = None


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    response: PositiveSeconds = 300
    silence: PositiveSeconds = 300
    turn: PositiveSeconds = 1800
    max_wait: Seconds = 90
    deadline: PositiveSeconds = 3600
    budget: Dollars = 5
    fetch: PositiveSeconds = 30


class Policy(Struct, frozen=True):
    """The table and the limits as the settings change them."""

    limits: Limits = Limits()
    round_end: bool = True
    final: bool = True
    changes: dict[str, RuleChange] = {}

    def rule(self, fault: Fault) -> Rule:
        return self.row(fault.code if fault.code is not None and fault.code in RULES else fault.kind)

    def row(self, row: str) -> Rule:
        rule = RULES[row]
        if change := self.changes.get(row):
            retries = rule.retries if change.retries is None else change.retries
            return replace(rule, retries=retries, waits=change.waits or rule.waits)
        return rule

    def pause(self, fault: Fault, retry: int) -> float:
        """Seconds before a retry: the table's, or longer if the provider asks for that."""
        if fault.wait is None:
            return self.rule(fault).wait_before(retry)
        return max(fault.wait, self.row(fault.kind).wait_before(retry))

    def settle(self, fault: Fault, now: float) -> Fault:
        """Complete a provider's fault with what only the settings and the time can tell."""
        if fault.wait is None and fault.reset_at is not None:
            fault = replace(fault, wait=max(0.0, fault.reset_at - now))
        if fault.wait is not None and fault.wait > self.limits.max_wait and fault.kind in _WAITED_OUT:
            # A throttle is per model, so the quota that it turns into is too.
            fault = replace(fault, kind="quota", model_only=True)
            if fault.code in RULES:
                fault = replace(fault, code=None)
        if fault.kind == "quota" and fault.reset_at is None and fault.wait is not None:
            fault = replace(fault, reset_at=now + fault.wait)
        return replace(fault, code=fault.code or _IMPLIED_CODES.get(fault.kind))


def remedy_for(fault: Fault, rule: Rule, previous: Remedy) -> Remedy:
    """How to ask again. A fault without a remedy of its own keeps the one in use."""
    if fault.output_limit and previous not in ("condensed", "position"):
        return "shorter"
    if fault.kind == "bad_output" and previous == "position":
        return "plain"  # The short way has failed, so it is asked whole.
    if rule.remedy == "compact" and previous in ("condensed", "position"):
        return previous
    return rule.remedy or previous
