"""Whether a reply counts as the answer to its task. This is the last guard before a vote."""

from collections.abc import Iterator
from functools import lru_cache

from allheard.core.discussion.events import Step
from allheard.core.discussion.outcome import Answer, Judgement
from allheard.core.discussion.prompting.prompts import unclear_attempt
from allheard.core.discussion.replies import judgements
from allheard.core.discussion.replies.citations import check_citations, mark_citations
from allheard.core.discussion.replies.claims import unsourced
from allheard.core.discussion.replies.non_answers import fault_in
from allheard.core.discussion.replies.positions import (
    Position,
    closing_marker,
    position_asked_again,
    read_position,
    without_marker,
)
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.limits import EVIDENCE_BYTES, MB
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import byte_count, is_blank, printable


def read_answer(discussion: Discussion, task: Task, text: str, step: Step, marks_end: bool) -> Answer:
    """The answer in a reply that arrived whole. Raises `FaultError` where there is none."""
    text = text.strip()
    if is_blank(text):
        raise FaultError(Fault("bad_output", "The answer is empty."))
    if "\x1b" in text and task.purpose == "turn" and closing_marker(text) is None:
        text = printable(text)  # A program may colour its marker.
    if task.is_lead:
        return _proposal(discussion, text, marks_end)
    if task.purpose == "turn":
        return _vote(discussion, task, text, step)
    if task.purpose == "mend":
        return _mended(discussion, task, text)
    if task.purpose == "fetch":
        _check_room(discussion, text)
    if task.purpose in ("side", "opening"):
        return _with_citations_checked(discussion, text)
    return Answer(Text(text), judgement=_judgement(discussion, task, text))


def failure_in(discussion: Discussion, task: Task, text: str, now: float) -> Fault | None:
    """The fault that a reply is, whatever its provider claims. A source may say anything."""
    if task.purpose == "fetch":
        return None
    rewritten = discussion.tasks[task.subject or ""] if task.purpose == "mend" else task
    return fault_in(text, now, is_proposal=rewritten.is_lead)


def material_of(discussion: Discussion, task: Task) -> Iterator[str]:
    """What others wrote and the expert was shown. A marker that stands in it may be a mere copy."""
    yield from (discussion.setup.question, discussion.setup.background or "")
    yield from (source.text or "" for source in [*discussion.sources.values()])
    yield from (note.text for _, note in discussion.notes)
    lead = discussion.rounds[task.round - 1].lead if task.round else None
    if lead and lead.answer:
        yield _without_own_marker(lead.answer.text)


def with_marker(text: str, position: Position, reason: str) -> str:
    return f"{text}\n\n[POSITION: {position}]{f' - {reason}' if reason else ''}".lstrip()


@lru_cache(maxsize=8)
def _without_own_marker(proposal: str) -> str:
    return without_marker(proposal)


def _check_room(discussion: Discussion, text: str) -> None:
    held = (source.text or "" for source in [*discussion.sources.values()])
    if sum(map(byte_count, (text, *held))) > EVIDENCE_BYTES:
        raise FaultError(
            Fault("inaccessible", f"It takes the evidence over the limit of {EVIDENCE_BYTES // MB} MB.")
        )


def _proposal(discussion: Discussion, text: str, marks_end: bool) -> Answer:
    marker = closing_marker(text)
    if marker is None and not marks_end:
        raise FaultError(Fault("bad_output", "The proposal has no closing marker, so it may be cut off."))
    if marker and not marker.reason and not text[: marker.start].strip(" \n*_#"):
        raise FaultError(Fault("bad_output", "The proposal is a marker and nothing else."))
    return _with_citations_checked(discussion, text, "PROPOSAL", marker.reason if marker else "")


def _vote(discussion: Discussion, task: Task, text: str, step: Step) -> Answer:
    earlier = (unclear_attempt(task).partial or "").strip() if step.remedy == "position" else None
    material = material_of(discussion, task)
    if earlier is None:
        marker = read_position(printable(text), material)
    else:
        marker = position_asked_again(printable(text), printable(earlier), material)
    if marker is None:
        raise FaultError(Fault("unclear", "The answer gives no single clear position of its own."))
    if earlier is not None:
        text = with_marker(earlier, marker.position, marker.reason)
    return _with_citations_checked(discussion, text, marker.position, marker.reason)


def _with_citations_checked(
    discussion: Discussion, text: str, position: Position | None = None, reason: str = ""
) -> Answer:
    if not discussion.sources:
        return Answer(Text(text), position, reason)
    sources = {number: each.text for number, each in [*discussion.sources.items()] if each.text is not None}
    bad = check_citations(text, sources)
    flaws = tuple(f"{each.citation}: {each.problem}" for each in bad)
    return Answer(Text(mark_citations(text, bad)), position, reason, flaws)


def _mended(discussion: Discussion, task: Task, text: str) -> Answer:
    """A correction changes the words, never the position."""
    flawed = discussion.tasks[task.subject or ""].answer
    if flawed and flawed.position:
        if not (prose := without_marker(text)):
            raise FaultError(Fault("bad_output", "The correction is a marker and nothing else."))
        text = with_marker(prose, flawed.position, flawed.reason)
    answer = _with_citations_checked(discussion, text)
    if answer.bad_citations:
        raise FaultError(Fault("bad_output", "\n".join(answer.bad_citations), "E203"))
    flaw = task.failures[0].fault
    if flaw and flaw.code == "E401" and (left := unsourced(text, tuple((task.question or "").split("\n")))):
        raise FaultError(Fault("bad_output", "\n".join(left), "E401"))
    return answer


def _judgement(discussion: Discussion, task: Task, text: str) -> Judgement | None:
    if task.purpose == "brief":
        return judgements.read_brief(text)
    if task.purpose == "grade":
        shown = [number for number, source in discussion.sources.items() if source.text is not None]
        return judgements.read_grades(text, shown)
    if task.purpose == "claims":
        return judgements.read_claims(text)
    return judgements.read_score(text) if task.purpose == "score" else None
