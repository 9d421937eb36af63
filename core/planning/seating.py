"""Whom a seat's questions may go to, now that the settings have been read again."""

from allheard.core.discussion.setup import HUMAN, Expert
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task


def may_ask(discussion: Discussion, task: Task, model: str) -> bool:
    """Text goes only to the seat's model of today, its stand-ins, or one that the user last named for it."""
    seat = discussion.seats.get(task.expert)
    if not discussion.reseated or seat is None or task.kind.asks != "expert" or model == HUMAN:
        return True
    if any(expert.model == model for expert in (seat.expert, *seat.chain)):
        return True
    named = (_named_for(each) for each in discussion.tasks.values() if each.expert == task.expert)
    return any(expert and expert.model == model for expert in named)


def why_unseated(discussion: Discussion, task: Task) -> str:
    """A task that was opened for one model is withdrawn once its seat has moved to another."""
    return "" if may_ask(discussion, task, task.seat.expert.model) else "Its seat has another model now."


def _named_for(task: Task) -> Expert | None:
    if task.request:
        return task.request.stand_in
    return next((each.step.stand_in for each in reversed(task.attempts) if each.step.stage == "user"), None)
