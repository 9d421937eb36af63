"""An expert corrects its own answer: its false citations, or its claims that no source supports."""

from msgspec.structs import replace

from allheard.core.discussion.events import FlawFound, KindName, TaskOpened
from allheard.core.discussion.kinds.common import run
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.material import material
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.answers import with_citations_checked, with_marker
from allheard.core.discussion.replies.claims import unsourced
from allheard.core.discussion.replies.positions import without_marker
from allheard.core.discussion.setup import Seat, Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Busy, Parts, Progress, Reply
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault, FaultError

MEND = Text("""
Your answer above has the flaws listed. Write it out again whole with only those mended: cite a source that \
really says it, or remove the statement. Change nothing else, and keep your position.""")
_CODES: dict[KindName, str] = {"mend_citations": "E203", "mend_claims": "E401"}


def ask_for(
    discussion: Discussion, kind: KindName, turn: Task, flaws: tuple[str, ...], busy: Busy, now: float
) -> Progress:
    if not flaws or turn.source == "manual":
        return None
    key, listing = f"{turn.key}.{_CODES[kind]}", Text("\n".join(flaws))
    task = TaskOpened(
        now, key, kind, turn.round, turn.expert, question=listing, seat=Seat(turn.author), parent=turn.key
    )
    return run(discussion, busy, task, FlawFound(now, key, Fault("bad_output", listing[:2000], _CODES[kind])))


def citations_of_the_proposal(discussion: Discussion, busy: Busy, now: float) -> Progress:
    return _citations(discussion, discussion.proposing_turn, busy, now)


def citations_of_the_votes(discussion: Discussion, busy: Busy, now: float) -> Progress:
    round_ = discussion.voted_round
    if not round_ or not discussion.sources:
        return None
    mending = [_citations(discussion, turn, busy, now) for turn in round_.votes.values()]
    if all(events is None for events in mending):
        return None
    return [event for events in mending for event in events or ()]


def _citations(discussion: Discussion, turn: Task | None, busy: Busy, now: float) -> Progress:
    if not discussion.setup.rules.checks.citations or turn is None or turn.answer is None:
        return None
    return ask_for(discussion, "mend_citations", turn, turn.answer.bad_citations, busy, now)


def needless(discussion: Discussion, task: Task) -> str:
    """A vote belongs to one version, so a correction that came later could not be used."""
    too_late = discussion.parent_of(task).is_lead and discussion.rounds[task.round - 1].votes
    return "The panel votes on the proposal with its flaws marked." if too_late else ""


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking)
    flawed = discussion.parent_of(task).answer
    flaw = next(a.fault for a in reversed(task.failures) if a.fault and a.fault.code in _CODES.values())
    yield from tagged("your_answer", flawed.text if flawed else "")
    yield from tagged("flaws", task.question or "")
    if flaw is not task.failures[0].fault:
        yield from tagged("flaws_in_your_last_correction", flaw.detail)
    yield MEND


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    """A correction changes the words, never the position."""
    text, flawed = reply.text, discussion.parent_of(task).answer
    if flawed and flawed.position:
        if not (prose := without_marker(text)):
            raise FaultError(Fault("bad_output", "The correction is a marker and nothing else."))
        text = with_marker(prose, flawed.position, flawed.reason)
    answer = with_citations_checked(discussion, text)
    if answer.bad_citations:
        raise FaultError(Fault("bad_output", "\n".join(answer.bad_citations), "E203"))
    return answer


def read_without_the_claims(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    answer = read(discussion, task, reply)
    if left := unsourced(answer.text, tuple((task.question or "").split("\n"))):
        raise FaultError(Fault("bad_output", "\n".join(left), "E401"))
    return answer


def replace_the_text(discussion: Discussion, task: Task, answer: Answer) -> None:
    turn = discussion.parent_of(task)
    if turn.answer:
        turn.answer = replace(turn.answer, text=answer.text, bad_citations=answer.bad_citations)
