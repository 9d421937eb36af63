"""A model reads material that is too large for it in parts, and answers from its own notes."""

from collections.abc import Iterator
from zlib import crc32

from allheard.core.discussion.events import Reopened, RetryRequested, Step, TaskOpened, Withdrawn
from allheard.core.discussion.kinds.common import by_expert
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.material import LONG_QUESTION, source_label
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.substance import lack_in_notes
from allheard.core.discussion.setup import Expert, Seat, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Busy, Fitting, Parts, Reply
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.window import CHARACTERS_PER_TOKEN

MOST_PARTS = 400
_LEVELS = 4
_SMALLEST_WINDOW = 256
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
    reader = task.asked_in(step)
    window = discussion.windows.get((task.expert, reader.model))
    pieces = _material(discussion)
    if window is None or sum(len(text) for _, text in pieces) < _TOO_SMALL_TO_HELP:
        return Fitting(notes=())
    if window < _SMALLEST_WINDOW:
        return _fails("Not even small parts fit this model's context.")
    part_size, room = window * CHARACTERS_PER_TOKEN // 2, window * CHARACTERS_PER_TOKEN // 3
    # Rounds share one reading, until the model, its window or the material changes.
    name = f"{crc32(f'{reader.model} {window} {len(pieces)}'.encode()):08x}"[:6]
    own = [each for each in discussion.tasks_of("condense") if each.expert == task.expert]
    if stale := [each for each in own if not each.closed and not (each.subject or "").startswith(name)]:
        mine = [each for each in stale if each.seat.expert.model == reader.model]
        if mine:
            return Fitting(tuple(Withdrawn(now, each.key, "It is read in smaller parts.") for each in mine))
    for level in range(1, _LEVELS + 1):
        group = f"{name}-{level}"
        parts = [each for each in own if each.subject == group]
        if not parts:
            return _open(task, reader, group, pieces, part_size, room, now)
        if given_up := [part.key for part in parts if part.withdrawn]:
            return Fitting(tuple(ask(now, key) for key in given_up for ask in (Reopened, RetryRequested)))
        if any(part.key in busy for part in parts):
            return Fitting()
        if unread := [part for part in parts if part.answer is None]:
            return _fails(f"{len(unread)} of its {len(parts)} parts could not be read.")
        notes = tuple(part.answer.text for part in parts if part.answer)
        if sum(map(len, notes)) <= room:
            return Fitting(notes=notes)
        pieces = [("Your notes", note) for note in notes]
    return _fails("The model's notes on the parts stayed too long.")


def _fails(why: str) -> Fitting:
    return Fitting(fault=Fault("context_overflow", why, "E201"))


def _material(discussion: Discussion) -> list[tuple[str, str]]:
    setup = discussion.setup
    pieces: list[tuple[str, str]] = []
    if len(setup.question) > LONG_QUESTION:
        pieces.append(("The submission" if setup.mode == "review" else "The question", setup.question))
    if setup.background:
        pieces.append(("Earlier decisions", setup.background))
    return pieces + [(source_label(each), each.text) for each in discussion.sources.values() if each.text]


def _open(
    task: Task, reader: Expert, group: str, pieces: list[tuple[str, str]], size: int, room: int, now: float
) -> Fitting:
    if sum(len(text) for _, text in pieces) > size * MOST_PARTS:
        return _fails(f"It would take more than {MOST_PARTS} parts.")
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


def _split(pieces: list[tuple[str, str]], size: int) -> Iterator[str]:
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
