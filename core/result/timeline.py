"""The calls, waits and failures of a discussion in order of time."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Attempt, Outcome, Task
from allheard.core.discussion.wording import verdict_line
from allheard.core.result.attempts import how_asked, result_of
from allheard.core.text import one_line

_SHORTEST_WAIT = 0.05


class Span(NamedTuple):
    start: float
    end: float | None
    """It is None while the span runs, and equal to `start` for what takes no time."""
    kind: Outcome | Literal["queued", "wait", "person", "verdict"]
    """The outcome of an attempt, or what else happened."""
    label: str
    """It reads like "R2 security"."""
    text: str
    task: str | None = None


def timeline(discussion: Discussion) -> list[Span]:
    spans = [span for task in discussion.tasks.values() for span in _of_task(task)]
    spans += [Span(note.at, note.at, "person", "note", one_line(note.text)) for _, note in discussion.notes]
    spans += [
        Span(given.at, given.at, "verdict", "verdict", verdict_line(given.verdict))
        for given in discussion.verdicts
    ]
    if decided := discussion.decision:
        spans.append(Span(decided.at, decided.at, "person", "decision", decided.choice))
    return sorted(spans, key=lambda span: span.start)


def _of_task(task: Task) -> Iterator[Span]:
    label = task.label
    previous: Attempt | None = None
    for attempt in task.attempts:
        if previous and previous.ended and attempt.started - previous.ended >= _SHORTEST_WAIT:
            yield Span(previous.ended, attempt.started, "wait", label, "waiting to ask again", task.key)
        began = attempt.began or attempt.started
        if began - attempt.started >= _SHORTEST_WAIT:
            yield Span(attempt.started, began, "queued", label, "waiting for a free slot", task.key)
        how = "" if attempt.step.stage == "first" else f" ({how_asked(attempt)})"
        text = f"{attempt.model}: {result_of(attempt)}{how}"
        yield Span(began, attempt.ended, attempt.outcome, label, text, task.key)
        previous = attempt
    if task.source == "manual" and task.answered_at is not None:
        yield Span(task.answered_at, task.answered_at, "person", label, "answered by hand", task.key)
