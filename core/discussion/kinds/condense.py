"""A model reads material that is too large for it in parts, and answers from its own notes."""

from collections.abc import Iterator

from allheard.core.discussion.events import Step, TaskOpened
from allheard.core.discussion.kinds.common import by_expert
from allheard.core.discussion.kinds.reading_in_parts import (
    MOST_PARTS,
    SMALLEST_PART,
    TOO_MANY_PARTS,
    TOO_SMALL,
    cannot_fit,
    name_of_reading,
    part_size,
    wait_for,
    withdraw_stale,
)
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.material import LONG_QUESTION, source_label
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.substance import lack_in_notes
from allheard.core.discussion.setup import Expert, Seat, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Busy, Fitting, Parts, Reply
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault, FaultError

_Pieces = list[tuple[str, str]]
_LEVELS = 4
_TOO_SMALL_TO_HELP = 1000
_CHARACTERS_PER_WORD = 8

CONDENSE = """
This is one part of material that is too long to read at once, and your notes will take its place. Note the \
facts, figures and faults that bear on the question. Keep each source's label beside what comes from it, and \
quote only the few words that matter, exactly. Do not copy the part, and give no position.

Summarize this part in plain sentences, in at most {words} words."""


def label(task: Task) -> str:
    return f"{by_expert(task)} (reading part {task.part})"


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield f"The question, in brief: {discussion.setup.title}\n\n"
    yield task.question or ""


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    """Notes take the part's place, so a reply that is not about it must not pass for them."""
    if lack := lack_in_notes(reply.text):
        raise FaultError(Fault("bad_output", lack))
    return Answer(Text(reply.text))


def needless(discussion: Discussion, task: Task) -> str:
    """Rounds share one reading, so it outlives the task that it was opened for."""
    own = (each for each in discussion.tasks.values() if each.expert == task.expert)
    awaited = any(each.kind.fit and not (each.closed or each.carried) for each in own)
    return "" if awaited else "The discussion has moved on."


def fit(discussion: Discussion, task: Task, step: Step, busy: Busy, now: float) -> Fitting:
    setup, pieces = discussion.setup, _sources(discussion)
    if len(setup.question) > LONG_QUESTION:
        pieces.insert(0, ("The submission" if setup.mode == "review" else "The question", setup.question))
    if sum(len(text) for _, text in pieces) < _TOO_SMALL_TO_HELP:
        return Fitting(notes=())
    return _notes_on(pieces, "all", discussion, task, step, busy, now)


def fit_the_sources(discussion: Discussion, task: Task, step: Step, busy: Busy, now: float) -> Fitting:
    """What is reviewed is never summarised. Only the sources beside it are, where they crowd it out."""
    pieces = _sources(discussion)
    if sum(len(text) for _, text in pieces) <= part_size(discussion, task, step) // 2:
        return Fitting(notes=())
    return _notes_on(pieces, "sources", discussion, task, step, busy, now)


def _sources(discussion: Discussion) -> _Pieces:
    pieces: _Pieces = [("Earlier decisions", text) for text in [discussion.setup.background] if text]
    return pieces + [(source_label(each), each.text) for each in discussion.sources.values() if each.text]


def _notes_on(
    pieces: _Pieces, scope: str, discussion: Discussion, task: Task, step: Step, busy: Busy, now: float
) -> Fitting:
    reader, size = task.asked_in(step), part_size(discussion, task, step)
    if size < SMALLEST_PART:
        return TOO_SMALL
    # Rounds share one reading, until the model, its window or the material changes.
    name, room = f"{scope}-{name_of_reading(reader, size, len(pieces))}", size * 2 // 3
    own = [each for each in discussion.tasks_of("condense") if each.expert == task.expert]
    if stale := withdraw_stale(
        (each for each in own if (each.subject or "").startswith(scope)), reader, name, now
    ):
        return stale
    for level in range(1, _LEVELS + 1):
        group = f"{name}-{level}"
        if not (parts := [each for each in own if each.subject == group]):
            return _open(task, reader, group, pieces, size, room, now)
        if waiting := wait_for(parts, busy, now):
            return waiting
        notes = tuple(part.answer.text for part in parts if part.answer)
        if sum(map(len, notes)) <= room:
            return Fitting(notes=notes)
        pieces = [("Your notes", note) for note in notes]
    return cannot_fit("The model's notes on the parts stayed too long.")


def _open(
    task: Task, reader: Expert, group: str, pieces: _Pieces, size: int, room: int, now: float
) -> Fitting:
    if sum(len(text) for _, text in pieces) > size * MOST_PARTS:
        return TOO_MANY_PARTS
    parts = list(_split(pieces, size))
    words = min(600, max(30, room // len(parts) // _CHARACTERS_PER_WORD))
    instruction = CONDENSE.format(words=words)
    return Fitting(
        tuple(
            TaskOpened(
                now,
                f"{task.round}.{task.expert}.part-{group}-{number}",
                "condense",
                task.round,
                task.expert,
                question=Text(
                    "".join([*tagged("part", part, f"Part {number} of {len(parts)}"), instruction])
                ),
                subject=group,
                seat=Seat(reader),
                parent=task.key,
                part=number,
            )
            for number, part in enumerate(parts, 1)
        )
    )


def _split(pieces: _Pieces, size: int) -> Iterator[str]:
    """Parts of about `size` characters that hold everything, cut at line ends and labelled again."""
    part = ""
    for label, text in pieces:
        start = 0
        while start < len(text):
            end = start + size - len(part)
            if end < len(text):
                end = text.rfind("\n", (start + end) // 2, end) + 1 or end
            part += f"\n{label}{' (continued)' if start else ''}\n{text[start:end]}"
            start = end
            if start < len(text) or len(part) > size * 0.9:
                yield part
                part = ""
    if part:
        yield part
