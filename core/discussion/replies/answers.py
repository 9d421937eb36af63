"""These guards stand between any reply and the answer to its task."""

from collections.abc import Iterator

from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.replies.citations import check_citations, mark_citations
from allheard.core.discussion.replies.non_answers import fault_in
from allheard.core.discussion.replies.positions import (
    Position,
    without_marker,
)
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Reply
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import is_blank


def read_answer(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    """It raises `FaultError` where the reply holds no answer."""
    if is_blank(reply.text):
        raise FaultError(Fault("bad_output", "The answer is empty."))
    return task.kind.read(discussion, task, reply._replace(text=reply.text.strip()))


def read_speech(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    return with_citations_checked(discussion, reply.text)


def failure_in(discussion: Discussion, task: Task, text: str, now: float) -> Fault | None:
    """A reply may be a fault, whatever its provider claims. A source may say anything."""
    if task.kind.asks == "source":
        return None
    rewritten = discussion.parent_of(task) if task.kind.answer_is == "correction" else task
    return fault_in(text, now, is_proposal=rewritten.is_lead)


def material_of(discussion: Discussion, task: Task) -> Iterator[str]:
    """Others wrote this, and the expert was shown it. A marker that stands in it may be a mere copy."""
    yield from (discussion.setup.question, discussion.setup.background or "")
    yield from (source.text or "" for source in [*discussion.sources.values()])
    yield from (note.text for _, note in discussion.notes)
    yield from (look_up.text for look_up in task.look_ups)
    lead = discussion.rounds[task.round - 1].lead if task.round else None
    if lead and lead.answer:
        above, _, last = lead.answer.text.rpartition("\n")
        yield from (above, without_marker(last) if "[POSITION: PROPOSAL]" not in last else "")


def with_marker(text: str, position: Position, reason: str) -> str:
    return f"{text}\n\n[POSITION: {position}]{f' - {reason}' if reason else ''}".lstrip()


def with_citations_checked(
    discussion: Discussion, text: str, position: Position | None = None, reason: str = ""
) -> Answer:
    if not discussion.sources:
        return Answer(Text(text), position, reason)
    sources = {number: each.text for number, each in [*discussion.sources.items()] if each.text is not None}
    bad = check_citations(text, sources)
    flaws = tuple(f"{each.citation}: {each.problem}" for each in bad)
    return Answer(Text(mark_citations(text, bad)), position, reason, flaws)
