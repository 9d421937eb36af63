"""Before the first call, the user is told the least, the likely and the most that a discussion will cost."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from allheard.core.discussion.cost import dollars
from allheard.core.discussion.look_ups import LOOK_UP_BYTES, MOST_LOOK_UPS
from allheard.core.discussion.setup import HUMAN, Expert, Setup
from allheard.core.engine.pool import Pool
from allheard.core.planning.caching import WORTH_CACHING, sharers
from allheard.core.providers.tokens import fewest_tokens, likely_tokens, most_tokens
from allheard.core.recovery.usage import Usage
from allheard.core.text import listed


class _Course(NamedTuple):
    """A discussion may go like this. Its sizes are in tokens."""

    instructions: int
    answer: int
    reasoning: int
    fetched: int
    """Each source that has yet to be fetched has this size."""
    rounds: int
    checks: int
    """Each voter of a review is asked this many times more, to check findings or to vote again."""
    look_ups: int
    is_cached: bool


_SHORTEST = _Course(
    instructions=100, answer=20, reasoning=0, fetched=0, rounds=1, checks=0, look_ups=0, is_cached=True
)
_LIKELY = _Course(
    instructions=700, answer=900, reasoning=2500, fetched=5000, rounds=2, checks=1, look_ups=1, is_cached=True
)
_LONGEST = _Course(
    instructions=1500,
    answer=2500,
    reasoning=8000,
    fetched=30_000,
    rounds=10,
    checks=3,
    look_ups=MOST_LOOK_UPS,
    is_cached=False,
)
_LOOK_UP_TOKENS = LOOK_UP_BYTES // 3


def estimate(pool: Pool, setup: Setup, texts: Sequence[str], to_fetch: int, budget: float) -> str:
    experts = [seat.expert for seat in setup.seats if seat.expert.model != HUMAN]
    by_billing: dict[str, list[Expert]] = {}
    for expert in experts:
        by_billing.setdefault(_priced(pool, expert, Usage(1, 1)).billing, []).append(expert)
    sentences = []
    if metered := by_billing.get("metered"):
        is_long = sum(map(len, texts)) >= WORTH_CACHING
        least, likely, most = (
            sum(
                _priced(pool, expert, usage).cost or 0
                for expert in metered
                for usage in _calls(
                    pool, setup, expert, course, count(texts) + to_fetch * course.fetched, is_long
                )
            )
            for course, count in (
                (_SHORTEST, fewest_tokens),
                (_LIKELY, likely_tokens),
                (_LONGEST, most_tokens),
            )
        )
        span = f"{dollars(least if least < 0.01 else least - least % 0.01)} to {dollars(most)}"
        sentences.append(
            f"Estimated cost {span}, budget {dollars(budget)}. About {dollars(likely)} is likely."
        )
    if names := [expert.name for expert in by_billing.get("subscription", ())]:
        sentences.append(f"On a subscription: {listed(names)}.")
    if names := [expert.name for expert in by_billing.get("unknown", ())]:
        sentences.append(f"The cost of {listed(names)} is unknown, so the budget cannot promise to cover it.")
    return " ".join(sentences) or "No metered cost."


def _priced(pool: Pool, expert: Expert, usage: Usage) -> Usage:
    return pool.route(expert.model).priced(expert.model.partition("/")[2], usage)


def _calls(
    pool: Pool, setup: Setup, expert: Expert, course: _Course, material: int, is_long: bool
) -> Iterator[Usage]:
    """These are the calls of one seat."""
    provider, model = pool.route(expert.model).provider, expert.model.partition("/")[2]
    panel = [seat.expert for seat in setup.seats]
    is_shared = is_long and provider.caches(model) and sharers(setup, panel, expert) > 1
    is_warm = sharers(setup, panel[: panel.index(expert)], expert) > 0
    output = course.answer + course.reasoning * (
        provider.reasons(model) or bool(setup.effort or expert.effort)
    )
    for turn in range(_turns(setup, expert, course)):
        history = course.answer * (len(panel) if turn else setup.mode == "ask")
        for looked_up in range(1 + course.look_ups * bool(setup.repository)):
            tokens = material + course.instructions + history + looked_up * _LOOK_UP_TOKENS
            if is_shared and is_warm and course.is_cached:
                yield Usage(tokens, output, cached_tokens=material)
            else:
                yield Usage(
                    tokens, output, cache_write_tokens=material * (is_shared and course is not _SHORTEST)
                )
            is_warm = True


def _turns(setup: Setup, expert: Expert, course: _Course) -> int:
    if setup.mode == "review":
        return 1 + course.checks
    rounds, checks = min(course.rounds, setup.rules.rounds), setup.rules.checks
    turns = rounds + (setup.independent or bool(setup.options))
    if course is _SHORTEST:
        return turns
    # Each check is one more call. They are all reckoned to the first two seats, who make most of them.
    in_each_round = checks.citations + checks.claims + checks.quality
    is_early = expert in [seat.expert for seat in setup.seats[:2]]
    return turns + is_early * (checks.brief + checks.sources + rounds * in_each_round)
