"""How hard a model is asked to think. Each provider translates these words."""

from collections.abc import Sequence
from typing import Literal, get_args

from allheard.core.errors import InputError
from allheard.core.text import listed

Effort = Literal["none", "low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
REVIEW_EFFORT: Effort = "high"
"""Several models reason little or not at all unless they are told to, and a review needs it."""


def effort_named(word: str | None) -> Effort | None:
    for effort in EFFORTS:
        if word and word.strip().lower() == effort:
            return effort
    if word:
        raise InputError(f"{word[:40]!r} is not an effort. Choose {listed(EFFORTS, 'or')}.")
    return None


def nearest_effort(wanted: Effort | None, offered: Sequence[Effort]) -> Effort | None:
    """The offered level that is closest to the wanted one. Of two, it is the higher."""
    if wanted is None:
        return None
    place = EFFORTS.index(wanted)
    return min(reversed(offered), key=lambda level: abs(EFFORTS.index(level) - place), default=None)


def is_high(effort: Effort | None) -> bool:
    return effort in ("high", "xhigh", "max")
