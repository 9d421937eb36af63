"""A change that is too large for a model is reviewed in parts, every line of it, and never summarised."""

from allheard.core.changes.material import in_parts
from allheard.core.discussion import filing
from allheard.core.discussion.events import Answered, Event, PartsJoined, Step, TaskOpened
from allheard.core.discussion.kinds import condense
from allheard.core.discussion.kinds.common import by_expert
from allheard.core.discussion.kinds.on_findings import settled_earlier
from allheard.core.discussion.kinds.reading_in_parts import (
    MOST_PARTS,
    SMALLEST_PART,
    TOO_MANY_PARTS,
    TOO_SMALL,
    name_of_reading,
    part_size,
    wait_for,
    withdraw_stale,
)
from allheard.core.discussion.kinds.review import REVIEW
from allheard.core.discussion.outcome import Answer, Verdict
from allheard.core.discussion.prompting.material import material, numbered_submission
from allheard.core.discussion.replies.answers import with_marker
from allheard.core.discussion.replies.positions import OPPOSING, VOTES, without_marker
from allheard.core.discussion.setup import Expert, Seat, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Busy, Fitting, Parts, Progress, Weight
from allheard.core.discussion.tasks import Task
from allheard.core.text import byte_count

ONE_PART = """
The submission is too large for you to read at once, so this is part {part} of {parts}. You review each of \
the others on its own. Judge this part alone, and do not report as missing what another part may hold.
"""


def label(task: Task) -> str:
    return f"{by_expert(task)} (part {task.part})"


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking, task.question)
    yield from settled_earlier(discussion)
    yield ONE_PART.format(part=task.part, parts=len(_group(discussion.parent_of(task), task.subject)))
    yield REVIEW


def fit_the_review(discussion: Discussion, vote: Task, step: Step, busy: Busy, now: float) -> Fitting:
    reader, size = vote.asked_in(step), part_size(discussion, vote, step)
    name = name_of_reading(reader, size)
    if stale := withdraw_stale(vote.children_of("review_part"), reader, name, now):
        return stale
    beside = condense.fit_the_sources(discussion, vote, step, busy, now)
    if beside.notes is None or byte_count(numbered_submission(discussion)) <= size:
        return beside
    if not (parts := _group(vote, name)):
        return _open(discussion, vote, reader, name, size, now)
    return wait_for(parts, busy, now) or Fitting(tuple(_joined(vote, parts, now)))


def join_the_finished(discussion: Discussion, busy: Busy, now: float) -> Progress:
    """The last part may have been answered by hand or by a retry, long after its review gave up."""
    for vote in discussion.rounds[0].votes.values():
        for name in () if vote.closed else {part.subject: None for part in vote.children_of("review_part")}:
            if all(part.answer for part in _group(vote, name)):
                return _joined(vote, _group(vote, name), now)
    return None


def enter(discussion: Discussion, task: Task, answer: Answer) -> None:
    """A part's opposition counts at once. Its support counts only when all parts are in."""
    filing.enter(discussion, task, answer)
    latest = discussion.rounds[0].latest
    if answer.position in OPPOSING and discussion.parent_of(task).answer is None:
        latest[task.expert] = max(latest.get(task.expert, task), task, key=_hardness)


def needless(discussion: Discussion, task: Task) -> str:
    return "Its review is over." if discussion.parent_of(task).closed else ""


def weight(discussion: Discussion, task: Task, verdict: Verdict) -> Weight:
    vote = discussion.parent_of(task)
    return vote.kind.weight(discussion, vote, verdict)


def _group(vote: Task, name: str | None) -> list[Task]:
    return [part for part in vote.children_of("review_part") if part.subject == name]


def _hardness(task: Task) -> int:
    return next((at for at, position in enumerate(VOTES) if position == task.position), -1)


def _open(discussion: Discussion, vote: Task, reader: Expert, name: str, size: int, now: float) -> Fitting:
    if size < SMALLEST_PART:
        return TOO_SMALL
    if byte_count(numbered_submission(discussion)) > size * MOST_PARTS:
        return TOO_MANY_PARTS
    return Fitting(
        tuple(
            TaskOpened(
                now,
                f"{vote.key}.change-{name}-{number}",
                "review_part",
                vote.round,
                vote.expert,
                vote.asked_by,
                Text(text),
                subject=name,
                seat=Seat(reader),
                parent=vote.key,
                part=number,
            )
            for number, text in enumerate(in_parts(discussion.setup.question, size), 1)
        )
    )


def _joined(vote: Task, parts: list[Task], now: float) -> list[Event]:
    """The position is the worst of any part, those of an earlier split included."""
    worst, reader = max(vote.children_of("review_part"), key=_hardness).answer, parts[0].seat.expert
    assert worst and worst.position
    said = (
        f"Part {each.part} of {len(parts)}:\n\n{without_marker(each.answer.text)}"
        for each in parts
        if each.answer
    )
    text = Text(with_marker("\n\n".join(said), worst.position, worst.reason))
    step = Step("immediate") if reader == vote.seat.expert else Step("fallback", stand_in=reader)
    return [
        PartsJoined(now, vote.key, step, reader.model),
        Answered(now, vote.key, Answer(text, worst.position, worst.reason), len(vote.attempts) + 1),
    ]
