"""A vendor charges extra to cache the start of a prompt, so we ask only where others will read it."""

from itertools import accumulate

from allheard.core.discussion.prompting.prompts import Prompt
from allheard.core.discussion.setup import Expert, Setup
from allheard.core.discussion.state import Discussion
from allheard.core.planning.actions import Call

WORTH_CACHING = 8_000
"""Fewer characters than this save too little to make the other seats wait."""
LONGEST_WAIT = 30.0
"""A model that reasons unseen has read its prompt after this many seconds, although nothing has arrived."""
CACHE_LIFE = 280.0
"""Anthropic keeps an entry for five minutes after its last use."""


def sharers(setup: Setup, experts: list[Expert], asked: Expert) -> int:
    """Calls share a cache only on one model and with one effort."""
    return sum(
        each.model == asked.model and (bool(setup.effort) or each.effort == asked.effort) for each in experts
    )


def cache_points(discussion: Discussion, call: Call, prompt: Prompt) -> tuple[int, ...]:
    """These are the places in the prompt's text up to which another seat will send the same to this model."""
    ends = [0, *accumulate(map(len, prompt.parts))]
    setup, asked = discussion.setup, call.task.asked_in(call.step)
    panel = [seat.expert for seat in discussion.seats.values()]
    # Everyone reads the material, but only the voters have a round's history in common.
    voters = [] if call.task.is_lead else panel[setup.mode == "ask" :]
    points = [0]
    for number, parts in enumerate(prompt.cache_points):
        if (
            ends[parts] - points[-1] >= WORTH_CACHING
            and sharers(setup, voters if number else panel, asked) > 1
        ):
            points.append(ends[parts])
    return tuple(points[1:])
