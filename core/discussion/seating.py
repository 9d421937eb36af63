"""These rules say whom a seat's questions may go to."""

from msgspec.structs import replace

from allheard.core.discussion.setup import HUMAN, Expert, Seat
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task


def may_ask(discussion: Discussion, task: Task, model: str) -> bool:
    """Text goes only to the seat's model of today, its stand-ins, or one that the user named for it."""
    seat = discussion.seats.get(task.expert)
    if not discussion.reseated or seat is None or task.kind.asks != "expert" or model == HUMAN:
        return True
    if any(expert.model == model for expert in (seat.expert, *seat.chain)):
        return True
    # Rounds share a reading in parts, so a part serves whichever of the expert's questions is still open.
    still_open = (
        each for each in discussion.tasks.values() if each.expert == task.expert and not each.closed
    )
    named = map(_named_for, [task, discussion.parent_of(task), *(still_open if task.part else ())])
    return any(expert and expert.model == model for expert in named)


def why_unseated(discussion: Discussion, task: Task) -> str:
    """A task that was opened for one model is withdrawn once its seat has moved to another."""
    return "" if may_ask(discussion, task, task.seat.expert.model) else "Its seat has another model now."


def seat_of_the_voter(discussion: Discussion, vote: Task) -> Seat | None:
    """What follows from a vote goes to whoever cast it. None is the panel's own seat."""
    if vote.source == "manual":
        return Seat(replace(vote.seat.expert, model=HUMAN))
    if vote.source == "expert" or not may_ask(discussion, vote, vote.author.model):
        return None
    return Seat(
        vote.author, tuple(each for each in discussion.seats[vote.expert].chain if each != vote.author)
    )


def _named_for(task: Task) -> Expert | None:
    if task.request:
        return task.request.stand_in
    return next((each.step.stand_in for each in reversed(task.attempts) if each.step.stage == "user"), None)
