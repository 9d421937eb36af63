"""Tokens and dollars, failed attempts included. What is not known is never shown as nothing."""

from collections.abc import Iterable

from msgspec import Struct

from allheard.core.discussion.tasks import Task
from allheard.core.recovery.usage import Usage


class Cost(Struct):
    dollars: float = 0.0
    """Known, metered cost."""
    input_tokens: int = 0
    output_tokens: int = 0
    metered_calls: int = 0
    subscription_calls: int = 0
    unknown_calls: int = 0
    estimated: bool = False
    cached_tokens: int = 0
    saved: float = 0.0
    """Caching took this many dollars off, after what it cost to write the cache."""

    def add(self, usage: Usage) -> None:
        self.input_tokens += usage.input_tokens
        self.output_tokens += usage.output_tokens
        self.cached_tokens += usage.cached_tokens
        self.saved += usage.saved
        self.estimated |= usage.estimated
        if usage.billing == "subscription":
            self.subscription_calls += 1
        elif usage.billing != "free":
            self.metered_calls += usage.cost is not None
            self.unknown_calls += usage.cost is None
            self.dollars += usage.cost or 0

    @property
    def with_saving(self) -> str:
        return f"{self} (caching saved {dollars(self.saved)})" if self.saved >= 0.0001 else str(self)

    def __str__(self) -> str:
        parts = []
        if self.metered_calls:
            parts.append(("~" if self.estimated else "") + dollars(self.dollars))
        if self.subscription_calls:
            parts.append("subscription")
        if self.unknown_calls:
            parts.append("unknown" if parts else "cost unknown")
        return " + ".join(parts) or "$0"


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:.2f}"


def cost_of(tasks: Iterable[Task]) -> Cost:
    total = Cost()
    for usage in (attempt.usage for task in tasks for attempt in task.attempts if attempt.usage):
        total.add(usage)
    return total
