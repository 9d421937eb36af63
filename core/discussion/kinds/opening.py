"""With `--independent`, every expert answers alone before the first proposal."""

from allheard.core.discussion.events import TaskOpened
from allheard.core.discussion.setup import HUMAN, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Progress
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.policy import Stage

OPENING = Text("""
Answer the question alone, from the viewpoint of your role, before you hear anyone else. Give your \
recommendation first, then the reasons and the main risk. Be brief.""")


def open_all(discussion: Discussion, busy: Busy, now: float) -> Progress:
    if not discussion.setup.independent or discussion.setup.options:  # A choice is made alone too.
        return None
    if not (openings := discussion.tasks_of("opening")):
        return [TaskOpened(now, f"0.{name}", "opening", 0, name, "user") for name in discussion.seats]
    return [] if any(opening.key in busy for opening in openings) else None


def wanted(discussion: Discussion, task: Task, stage: Stage) -> bool:
    return not discussion.rounds


def needless(discussion: Discussion, task: Task) -> str:
    return "The discussion has moved on." if discussion.rounds and task.seat.expert.model == HUMAN else ""
