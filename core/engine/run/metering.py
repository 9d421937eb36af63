"""The most that a call could cost is set aside from the budget while it runs."""

from collections.abc import Collection

from msgspec.structs import replace

from allheard.core.discussion.state import Discussion
from allheard.core.engine.run.attempt import PlannedCall, RunningAttempt
from allheard.core.planning.budget import dearest_call, has_shown_its_cost, is_affordable
from allheard.core.providers.pricing import cost_at, price_of
from allheard.core.providers.tokens import likely_tokens, most_tokens
from allheard.core.recovery.usage import Usage

_UNLIMITED_OUTPUT = 32_000
"""A call is taken to write this many tokens at most, where we cannot set it a limit."""
_LOWER_LIMITS = (16_384, 8_192)
_SAME_TEXT_MARGIN = 1.1


class Meter:
    """It reckons one discussion's calls, ever more exactly as the providers report their counts."""

    def __init__(self, discussion: Discussion) -> None:
        self._discussion = discussion
        self._tokens_per_byte: dict[str, float] = {}

    def fitted(self, planned: PlannedCall, running: Collection[RunningAttempt]) -> PlannedCall:
        """A small budget is better spent on a call with a lower output limit than on none."""
        if running or planned.request.cut_offs or self.has_room(self.ceiling(planned, ()) or 0, ()):
            return planned
        lower = (
            planned._replace(request=replace(planned.request, affordable_output=n)) for n in _LOWER_LIMITS
        )
        return next((each for each in lower if self.has_room(self.ceiling(each, ()) or 0, ())), planned)

    def ceiling(self, planned: PlannedCall, running: Collection[RunningAttempt]) -> float | None:
        """It is None while an earlier call has yet to show what this provider costs."""
        size, route = planned.prompt.size, planned.route
        # No text has more than a token a byte, and usually the budget has room for that.
        if (worst := _cost(planned, size)) is None:
            return self._without_a_price(planned, running)
        if self.has_room(worst, running):
            return worst
        if (seen := self._tokens_per_byte.get(planned.call.model)) is None:
            others = any(each.route.name == route.name for each in running)
            return worst if others else _cost(planned, most_tokens(planned.prompt.parts))
        tokens = max(likely_tokens(planned.prompt.parts), round(seen * size * _SAME_TEXT_MARGIN))
        return _cost(planned, min(size, tokens))

    def has_room(self, ceiling: float, running: Collection[RunningAttempt]) -> bool:
        return is_affordable(self._discussion, ceiling, sum(each.ceiling for each in running))

    def counted(self, attempt: RunningAttempt) -> None:
        """The provider may have said by now how many tokens the prompt has."""
        usage = attempt.stream.usage
        if attempt.ceiling and usage and usage.input_tokens and not usage.estimated:
            self._tokens_per_byte[attempt.call.model] = usage.input_tokens / attempt.size
            attempt.ceiling = _cost(attempt.planned, usage.input_tokens) or attempt.ceiling

    def _without_a_price(self, planned: PlannedCall, running: Collection[RunningAttempt]) -> float | None:
        route = planned.route
        if route.billing == "subscription":
            return 0
        is_second = any(each.route.name == route.name for each in running)
        if (
            is_second
            and route.provider.may_state_costs()
            and not has_shown_its_cost(self._discussion, route.name)
        ):
            return None
        return dearest_call(self._discussion, route.name)


def _cost(planned: PlannedCall, tokens: int) -> float | None:
    """This is the price of so many tokens that miss the cache, and of an answer that runs to the limit."""
    route, request = planned.route, planned.request
    if route.billing != "metered" or (price := price_of(route.settings, request.model, tokens)) is None:
        return None
    output = route.provider.output_limit(request) or _UNLIMITED_OUTPUT
    return cost_at(price, Usage(tokens, output, cache_write_tokens=tokens if request.cache_points else 0))
