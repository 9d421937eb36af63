"""The budget holds back any call that could take the known cost past it."""

from allheard.core.discussion.cost import dollars
from allheard.core.discussion.events import Stopped
from allheard.core.discussion.state import Discussion
from allheard.core.recovery.breaker import provider_of


def dearest_call(discussion: Discussion, provider: str) -> float:
    """A call without a price is expected to cost the most that its provider has said one did."""
    if not discussion.spent:
        return 0
    earlier = (attempt for task in discussion.tasks.values() for attempt in task.attempts)
    usages = (each.usage for each in earlier if each.usage and provider_of(each.model) == provider)
    return max((usage.cost or 0 for usage in usages), default=0)


def has_shown_its_cost(discussion: Discussion, provider: str) -> bool:
    """Once it has answered it has stated a cost, or never will. A time-out ends the wait as well."""
    earlier = (attempt for task in discussion.tasks.values() for attempt in task.attempts)
    return any(each.usage and provider_of(each.model) == provider for each in earlier)


def is_affordable(discussion: Discussion, ceiling: float, in_flight: float) -> bool:
    """`ceiling` is the most that the call could cost, and `in_flight` the same for those that run."""
    spent = discussion.spent - discussion.spent_before_allowance
    return not ceiling or ceiling <= discussion.policy.limits.budget - spent - in_flight


def out_of_budget(discussion: Discussion, ceiling: float, now: float) -> Stopped:
    budget = discussion.policy.limits.budget
    if ceiling > budget:
        detail = f"One call could cost {dollars(ceiling)}, so resume with a --budget above that."
    else:
        detail = f"The next call could pass {dollars(budget)}; resume allows as much again."
    return Stopped(now, "budget", detail)
