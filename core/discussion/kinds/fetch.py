"""A page or a tool's result is fetched by a call to the provider `web` or `tool`."""

from allheard.core.discussion.events import Event, SourceAdded, TaskOpened
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.setup import Expert, Seat, SourceKind, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Progress, Reply
from allheard.core.discussion.tasks import Task
from allheard.core.limits import EVIDENCE_BYTES, MB
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import byte_count

ARCHIVE = Expert("archive", "source", Text(), "web/archive")


def fetch_events(
    number: int, kind: SourceKind, name: str, request: str, models: list[str], now: float
) -> list[Event]:
    """The source is fetched from the first of `models`, or else along the rest."""
    first, *rest = (Expert("source", "source", Text(), model) for model in models)
    key, subject = f"0.source.{number}", f"S{number} {name}"
    return [
        SourceAdded(now, number, kind, name, task=key),
        TaskOpened(now, key, "fetch", 0, "source", "user", Text(request), subject, Seat(first, (*rest,))),
    ]


def wait_for_all(discussion: Discussion, busy: Busy, now: float) -> Progress:
    return [] if any(source.task in busy for source in discussion.sources.values()) else None


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    held = (source.text or "" for source in [*discussion.sources.values()])
    if sum(map(byte_count, (reply.text, *held))) > EVIDENCE_BYTES:
        raise FaultError(
            Fault("inaccessible", f"It takes the evidence over the limit of {EVIDENCE_BYTES // MB} MB.")
        )
    return Answer(Text(reply.text))


def fill_the_source(discussion: Discussion, task: Task, answer: Answer) -> None:
    for source in discussion.sources.values():
        if source.task == task.key:
            source.text = answer.text
