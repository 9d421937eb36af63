"""Several kinds of task are opened, labelled, read or weighed alike."""

from collections.abc import Callable

from allheard.core.discussion.events import Event, KindName, TaskOpened
from allheard.core.discussion.outcome import Answer, Judgement, Verdict
from allheard.core.discussion.setup import HUMAN, Expert, Seat, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Progress, Reply, Weight
from allheard.core.discussion.tasks import Task

_USER = Seat(Expert("user", "user", Text(), HUMAN))


def run(discussion: Discussion, busy: Busy, task: TaskOpened, *then: Event) -> Progress:
    """This opens a task once, and waits while it is being asked."""
    if task.task not in discussion.tasks:
        return [task, *then]
    return [] if task.task in busy else None


def is_being_asked(task: Task, busy: Busy) -> bool:
    """A later pass, which may wait long for a breaker, does not count."""
    return task.key in busy and busy[task.key].stage not in ("round_end", "final")


def for_a_checker(
    discussion: Discussion, kind: KindName, now: float, parent: Task | None = None, suffix: str = ""
) -> TaskOpened:
    """The task goes to a voter: a reviewer, on another model than the lead's, if there is one."""
    lead_model = discussion.seats[discussion.lead].expert.model if discussion.lead else None
    checker = (
        next((task.expert for task in discussion.tasks_of(kind)), None)
        or min(
            (discussion.seats[voter].expert for voter in discussion.voters),
            key=lambda expert: (expert.model == HUMAN, expert.model == lead_model, expert.role != "reviewer"),
        ).name
    )
    round_, about = (parent.round, parent.key) if parent else (0, None)
    return TaskOpened(now, f"{round_}.{checker}.{kind}{suffix}", kind, round_, checker, parent=about)


def put_to_user(discussion: Discussion, kind: KindName, topic: str, question: str, now: float) -> Progress:
    """With nobody watching, the matter is noted under Limitations and the discussion goes on."""
    key = f"0.user.{topic}"
    if not discussion.attended:
        return None
    if key not in discussion.tasks:
        subject = f"{topic} of the question"
        return [TaskOpened(now, key, kind, 0, "user", question=Text(question), subject=subject, seat=_USER)]
    return None if discussion.tasks[key].closed else []


def judgement_on(task: Task, kind: KindName) -> Judgement:
    """It is empty until a child of this kind has answered."""
    answers = (child.answer for child in task.children_of(kind))
    return next((answer.judgement for answer in answers if answer and answer.judgement), Judgement())


def by_expert(task: Task) -> str:
    return f"R{task.round} {task.expert}" if task.round else task.expert


def by_expert_as(what: str) -> Callable[[Task], str]:
    return lambda task: f"{by_expert(task)} ({what})"


def by_subject(task: Task) -> str:
    return task.subject or task.expert


def as_it_is(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    return Answer(Text(reply.text))


def judged(read: Callable[[str], Judgement]) -> Callable[[Discussion, Task, Reply], Answer]:
    return lambda _, __, reply: Answer(Text(reply.text), judgement=read(reply.text))


def normal(discussion: Discussion, task: Task, verdict: Verdict) -> Weight:
    return "normal"


def decides_the_start(discussion: Discussion, task: Task, verdict: Verdict) -> Weight:
    return "decides" if verdict.round is None else "normal"
