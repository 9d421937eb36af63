"""The prompt for an attempt, as parts that the journal stores once. What never changes comes first."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from allheard.core.changes.change import IGNORED
from allheard.core.discussion.events import Step
from allheard.core.discussion.prompting import instructions
from allheard.core.discussion.replies.citations import CITATION_RULE
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion, Round, Source
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.text import byte_count, count, one_line

LONG_QUESTION = 2000
"""A longer question is condensed with the sources, where a model cannot read it all."""

_FIXED_INSTRUCTIONS = {
    "opening": instructions.OPENING,
    "brief": instructions.BRIEF,
    "grade": instructions.GRADE,
    "claims": instructions.CLAIMS,
    "score": instructions.SCORE,
}
_NAMED = 300
_Parts = Iterator[str]


class Prompt(NamedTuple):
    system: Text
    parts: tuple[Text, ...]

    @property
    def size(self) -> int:
        """In bytes, which follow tokens better than characters do outside ASCII."""
        return sum(map(byte_count, (self.system, *self.parts)))


def prompt_for(discussion: Discussion, task: Task, step: Step, notes: Sequence[Text] = ()) -> Prompt:
    """`notes` stand in for the sources and a long question, once those were read in parts."""
    if task.purpose == "fetch":
        return Prompt(Text(), (task.question or Text(),))
    if step.remedy == "position":
        parts = _position_alone(unclear_attempt(task))
    elif task.purpose == "condense":
        parts = iter([f"The question, in brief: {discussion.setup.title}\n\n", task.question or ""])
    else:
        parts = _whole(discussion, task, step, notes)
    return Prompt(_system((step.stand_in or task.seat.expert).prompt), _joined(parts))


def unclear_attempt(task: Task) -> Attempt:
    """The answer whose position is being asked for."""
    return next(attempt for attempt in reversed(task.failures) if attempt.step.remedy != "position")


def source_label(source: Source) -> str:
    return f"[S{source.number}] {one_line(source.name)}"


@lru_cache(maxsize=256)
def _system(role_prompt: str) -> Text:
    return Text(f"{role_prompt}\n\n{instructions.PANEL}")


def _joined(parts: _Parts) -> tuple[Text, ...]:
    """Stored texts stay apart, and the glue between two of them becomes one part."""
    joined: list[Text] = []
    glue = ""
    for part in parts:
        if isinstance(part, Text):
            joined += (Text(glue), part) if glue else (part,)
            glue = ""
        else:
            glue += part
    return (*joined, Text(glue)) if glue else tuple(joined)


def tagged(tag: str, text: str, label: str = "") -> _Parts:
    """Text cannot close its own tag and speak as us: the tag is then one that it does not hold."""
    while "</" in text and re.search(f"</(?i: ?{tag})", text):
        tag = f"{tag}-{crc32(text.encode()):x}"
    yield f"<{tag}>\n{label}\n" if label else f"<{tag}>\n"
    yield text
    yield f"\n</{tag}>\n"


def _position_alone(unclear: Attempt) -> _Parts:
    yield from tagged("your_answer", unclear.partial or "")
    yield instructions.POSITION_ALONE


def _whole(discussion: Discussion, task: Task, step: Step, notes: Sequence[Text]) -> _Parts:
    yield from _material(discussion, notes)
    late = step.stage in ("round_end", "final", "user") and bool(task.failures)
    for first_round, note in discussion.notes:
        if first_round <= task.round or (late and task.is_lead):
            yield from tagged("note_from_user", note.text)
    compact = step.remedy in ("compact", "condensed")
    if task.purpose != "turn":
        yield from _beside_the_vote(discussion, task)
    elif task.is_lead:
        yield from _for_the_lead(discussion, task, compact)
    else:
        yield from _for_a_voter(discussion, task, compact, late)
    if step.remedy == "shorter":
        yield instructions.SHORTER


def _material(discussion: Discussion, notes: Sequence[Text]) -> _Parts:
    setup = discussion.setup
    question: str = setup.question
    if notes and len(question) > LONG_QUESTION:
        question = f"{setup.title}\n(The rest is in your notes.)"
    yield from tagged("submission" if setup.mode == "review" else "question", question)
    sources = [source for source in discussion.sources.values() if source.text is not None]
    if notes:
        yield instructions.CONDENSED
        for note in notes:
            yield from tagged("notes", note)
    else:
        if setup.background:
            yield from tagged("earlier_decisions", setup.background)
        for source in sources:
            yield from tagged("source", source.text or "", source_label(source))
    if unread := [f"S{each.number}" for each in discussion.sources.values() if each.text is None]:
        yield f"Named by the user, but could not be read: {', '.join(unread)}. Do not guess what they say.\n"
    if setup.unseen:
        yield f"Left out, as binary, secret or unreadable: {count(setup.unseen, 'file')}.\n"
    if left_out := [str(each) for each in setup.left_out if each.why != IGNORED]:
        more = [f"and {len(left_out) - _NAMED:,} more"] if len(left_out) > _NAMED else []
        label = "You cannot see these files. Do not guess what they hold."
        yield from tagged("left_out", Text("\n".join([*left_out[:_NAMED], *more])), label)
    if sources:
        yield f"{CITATION_RULE}\n"
    if discussion.refined_question:
        yield from tagged("question_as_refined", discussion.refined_question)
    for asked in discussion.tasks.values() if setup.rules.checks.brief else ():
        if asked.key == "0.user.scope" and asked.answer:
            yield from tagged("scope_from_user", asked.answer.text)


def _reviews(round_: Round, compact: bool) -> _Parts:
    """A round's votes, without names or models."""
    for turn in round_.votes.values():
        if answer := turn.answer:
            brief = f"{answer.position}: {answer.reason or one_line(answer.text, 400)}"
            if compact:
                yield from tagged("earlier_review", brief)
            else:  # An answer by hand has no marker.
                yield from tagged("earlier_review", answer.text, f"Voted {answer.position}")


def _for_the_lead(discussion: Discussion, task: Task, compact: bool) -> _Parts:
    earlier = [each for each in discussion.rounds[: task.round - 1] if discussion.proposal(each)]
    if not earlier:
        for opening in discussion.tasks.values():
            if opening.purpose == "opening" and opening.answer:
                text = opening.answer.text
                yield from tagged("independent_answer", one_line(text, 600) if compact else text)
        yield instructions.PROPOSE
        return
    yield from tagged("your_proposal", discussion.proposal(earlier[-1]) or "")
    yield from _reviews(earlier[-1], compact)
    if task.question:
        yield from tagged("quality_check", task.question)
    yield instructions.REVISE


def _for_a_voter(discussion: Discussion, task: Task, compact: bool, late: bool) -> _Parts:
    if discussion.setup.mode == "review":
        yield from [instructions.LATE] * late
        yield instructions.REVIEW
        return
    if task.round > 1:
        yield from _reviews(discussion.rounds[task.round - 2], compact)
    if missed := [round_ for key in task.carries if (round_ := discussion.tasks[key].round)]:
        if not compact:
            yield from tagged("missed_version", discussion.proposal(discussion.rounds[missed[-1] - 1]) or "")
        yield instructions.MISSED
    yield from tagged("proposal", discussion.proposal(discussion.rounds[task.round - 1]) or "")
    latest = discussion.voted_round
    if latest and latest.number > task.round and not compact:
        yield from tagged("later_version", discussion.proposal(latest) or "")
        yield instructions.MOVED_ON
    elif late:
        yield instructions.LATE
    yield instructions.VOTE


def _beside_the_vote(discussion: Discussion, task: Task) -> _Parts:
    round_ = discussion.rounds[task.round - 1] if task.round else None
    if task.purpose == "mend":
        flawed = discussion.tasks[task.subject or ""].answer
        flaw = next(a.fault for a in reversed(task.failures) if a.fault and a.fault.code in ("E203", "E401"))
        yield from tagged("your_answer", flawed.text if flawed else "")
        yield from tagged("flaws", task.question or "")
        if flaw is not task.failures[0].fault:
            yield from tagged("flaws_in_your_last_correction", flaw.detail)
        yield instructions.MEND
        return
    if round_ and discussion.setup.mode == "ask" and (proposal := discussion.proposal(round_)):
        yield from tagged("proposal", proposal)
    if task.purpose == "side":
        own = round_.votes.get(task.expert) if round_ else None
        if own and own.answer:
            yield from tagged("your_vote", own.answer.text)
        yield from tagged("side_question", task.question or "")
        yield instructions.SIDE
    else:
        yield _FIXED_INSTRUCTIONS[task.purpose]
