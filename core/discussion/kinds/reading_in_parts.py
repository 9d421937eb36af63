"""Condensing and reviewing both read in parts what does not fit a model."""

from collections.abc import Iterable, Sequence
from zlib import crc32

from allheard.core.discussion.events import Reopened, RetryRequested, Step, Withdrawn
from allheard.core.discussion.setup import Expert
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Fitting
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.window import CHARACTERS_PER_TOKEN

MOST_PARTS = 400
SMALLEST_PART = 384


def cannot_fit(why: str) -> Fitting:
    return Fitting(fault=Fault("context_overflow", why, "E201"))


TOO_MANY_PARTS = cannot_fit(f"It would take more than {MOST_PARTS} parts.")
TOO_SMALL = cannot_fit("Not even small parts fit this model's context.")


def part_size(discussion: Discussion, task: Task, step: Step) -> int:
    """A part takes half of the model's context. It is 0 for a model that has not overflowed."""
    return discussion.windows.get((task.expert, task.asked_in(step).model), 0) * CHARACTERS_PER_TOKEN // 2


def name_of_reading(reader: Expert, *depends_on: int) -> str:
    return f"{crc32(f'{reader.model} {depends_on}'.encode()):08x}"[:6]


def withdraw_stale(parts: Iterable[Task], reader: Expert, name: str, now: float) -> Fitting | None:
    stale = [
        Withdrawn(now, part.key, "It is read in smaller parts.")
        for part in parts
        if not part.closed
        and part.seat.expert.model == reader.model
        and not (part.subject or "").startswith(name)
    ]
    return Fitting(tuple(stale)) if stale else None


def wait_for(parts: Sequence[Task], busy: Busy, now: float) -> Fitting | None:
    """It gives None once every part is read."""
    if given_up := [part.key for part in parts if part.withdrawn]:
        return Fitting(tuple(ask(now, key) for key in given_up for ask in (Reopened, RetryRequested)))
    if any(part.key in busy for part in parts):
        return Fitting()
    if unread := [part for part in parts if part.answer is None]:
        return cannot_fit(f"{len(unread)} of its {len(parts)} parts could not be read.")
    return None
