"""`follows="last"` stands for the latest review of the branch that is being reviewed."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from allheard.core.changes.change import Change
from allheard.core.discussion.setup import Seat
from allheard.core.discussion.state import Discussion
from allheard.core.engine.history import History
from allheard.core.errors import InputError

LAST = "last"
"""No id begins with its letter."""


@dataclass(frozen=True)
class LastReview:
    """It looks among the reviews whose key has this prefix."""

    history: History
    settings_file: str
    key_prefix: str = ""

    async def find(self, change: Change | None, seats: tuple[Seat, ...]) -> Discussion | None:
        """Nobody named the review, so its text must go neither to another project nor to other providers."""
        if change is None:
            raise InputError(
                "`last` is a branch's latest review, and only --diff or --staged knows the branch. "
                "Review the change with one of those, or name the earlier discussion by its id."
            )
        for summary in await self.history.reviews_of(change) if change.branch else ():
            if not (await self.history.key_of(summary.id)).startswith(self.key_prefix):
                continue
            review = await self.history.load(summary.id)
            same_panel = _models(review.setup.seats) == _models(seats)
            trusted = same_panel or review.settings_file == self.settings_file
            if trusted and await asyncio.to_thread(_is_one_project, review.setup.change, change):
                return review
        return None


def _models(seats: tuple[Seat, ...]) -> set[str]:
    return {seat.expert.model for seat in seats}


def _is_one_project(earlier: Change | None, now: Change) -> bool:
    """Two projects may have one name. A clone elsewhere has the commit that the earlier change began at."""
    from allheard.core.evidence.git import Git

    if earlier is None or earlier.folder == now.folder:
        return earlier is not None
    return Git(Path(now.folder)).works("cat-file", "-e", f"{earlier.base}^{{commit}}")
