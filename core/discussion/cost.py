"""Tokens and dollars, failed attempts included. What is not known is never shown as nothing."""

from collections.abc import Iterable

from msgspec import Struct

from allheard.core.discussion.tasks import Task


class Cost(Struct):
    dollars: float = 0.0
    """Known, metered cost."""
    input_tokens: int = 0
    output_tokens: int = 0
    metered_calls: int = 0
    subscription_calls: int = 0
    unknown_calls: int = 0
    estimated: bool = False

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
        total.input_tokens += usage.input_tokens
        total.output_tokens += usage.output_tokens
        total.estimated |= usage.estimated
        if usage.billing == "subscription":
            total.subscription_calls += 1
        elif usage.billing != "free":
            total.metered_calls += usage.cost is not None
            total.unknown_calls += usage.cost is None
            total.dollars += usage.cost or 0
    return total
