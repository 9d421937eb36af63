"""Material that is too large for a model: it reads it in parts, and answers from its own notes."""

from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from allheard.core.discussion.events import Event, Reopened, RetryRequested, TaskOpened, Withdrawn
from allheard.core.discussion.prompting import instructions
from allheard.core.discussion.prompting.prompts import LONG_QUESTION, source_label, tagged
from allheard.core.discussion.setup import Expert, Seat, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.planning.actions import Busy
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.window import CHARACTERS_PER_TOKEN

MOST_PARTS = 400
_LEVELS = 4
_SMALLEST_WINDOW = 256
_TOO_SMALL_TO_HELP = 1000
_CHARACTERS_PER_WORD = 8


class Reading(NamedTuple):
    """Where reading in parts stands: events to record, a fault, notes when done, or none of these."""

    events: tuple[Event, ...] = ()
    fault: Fault | None = None
    notes: tuple[Text, ...] | None = None


def read_in_parts(discussion: Discussion, task: Task, reader: Expert, busy: Busy, now: float) -> Reading:
    window = discussion.windows.get((task.expert, reader.model))
    pieces = _material(discussion)
    if window is None or sum(len(text) for _, text in pieces) < _TOO_SMALL_TO_HELP:
        return Reading(notes=())
    if window < _SMALLEST_WINDOW:
        return _fails("Not even small parts fit this model's context.")
    part_size, room = window * CHARACTERS_PER_TOKEN // 2, window * CHARACTERS_PER_TOKEN // 3
    # Rounds share one reading, until the model, its window or the material changes.
    name = f"{crc32(f'{reader.model} {window} {len(pieces)}'.encode()):08x}"[:6]
    own = [
        each
        for each in discussion.tasks.values()
        if each.purpose == "condense" and each.expert == task.expert
    ]
    if stale := [each for each in own if not each.closed and not (each.subject or "").startswith(name)]:
        mine = [each for each in stale if each.seat.expert.model == reader.model]
        if mine:
            return Reading(tuple(Withdrawn(now, each.key, "It is read in smaller parts.") for each in mine))
    for level in range(1, _LEVELS + 1):
        group = f"{name}-{level}"
        parts = [each for each in own if each.subject == group]
        if not parts:
            return _open(task, reader, group, pieces, part_size, room, now)
        if given_up := [part.key for part in parts if part.withdrawn]:
            return Reading(tuple(ask(now, key) for key in given_up for ask in (Reopened, RetryRequested)))
        if any(part.key in busy for part in parts):
            return Reading()
        if unread := [part for part in parts if part.answer is None]:
            return _fails(f"{len(unread)} of its {len(parts)} parts could not be read.")
        notes = tuple(part.answer.text for part in parts if part.answer)
        if sum(map(len, notes)) <= room:
            return Reading(notes=notes)
        pieces = [("Your notes", note) for note in notes]
    return _fails("The model's notes on the parts stayed too long.")


def _fails(why: str) -> Reading:
    return Reading(fault=Fault("context_overflow", why, "E201"))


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
) -> Reading:
    if sum(len(text) for _, text in pieces) > size * MOST_PARTS:
        return _fails(f"It would take more than {MOST_PARTS} parts.")
    parts = list(_split(pieces, size))
    words = min(600, max(30, room // len(parts) // _CHARACTERS_PER_WORD))
    instruction = instructions.CONDENSE.format(words=words)
    return Reading(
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
