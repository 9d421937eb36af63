"""The paid checks on answers: citations, claims and quality. Each is a task like any other."""

from allheard.core.discussion.events import (
    Event,
    FlawFound,
    Marked,
    Purpose,
    RoundAdded,
    TaskOpened,
    Withdrawn,
)
from allheard.core.discussion.outcome import PASSING_SCORE, Judgement, Verdict
from allheard.core.discussion.replies.claims import mark_claims
from allheard.core.discussion.setup import HUMAN, Seat, Text
from allheard.core.discussion.state import Discussion, Round
from allheard.core.discussion.tasks import Task
from allheard.core.limits import ROUNDS
from allheard.core.planning.actions import Busy, Progress
from allheard.core.recovery.faults import Fault


def run(discussion: Discussion, busy: Busy, task: TaskOpened, *then: Event) -> Progress:
    """Open a task once, and wait while it is being asked."""
    if task.task not in discussion.tasks:
        return [task, *then]
    return [] if task.task in busy else None


def check_task(
    discussion: Discussion, purpose: Purpose, round_: int, now: float, suffix: str = ""
) -> TaskOpened:
    """A check, put to a voter: a reviewer, on another model than the lead's, if there is one."""
    lead_model = discussion.seats[discussion.lead].expert.model if discussion.lead else None
    earlier = next((task.expert for task in discussion.tasks.values() if task.purpose == purpose), None)
    checker = (
        earlier
        or min(
            (discussion.seats[voter].expert for voter in discussion.voters),
            key=lambda expert: (expert.model == HUMAN, expert.model == lead_model, expert.role != "reviewer"),
        ).name
    )
    return TaskOpened(now, f"{round_}.{checker}.{purpose}{suffix}", purpose, round_, checker)


def on_the_proposal(discussion: Discussion, round_: Round, busy: Busy, now: float) -> Progress:
    """Everything that may change a proposal, before anyone votes on it."""
    lead = round_.lead
    if lead is None or not discussion.sources:
        return None
    for check in (_mend_citations, _check_claims):
        if (events := check(discussion, lead, busy, now)) is not None:
            return events
    # A vote belongs to one version, so a correction that came later could not be used.
    unmended = [task for task in discussion.tasks.values() if task.subject == lead.key and not task.closed]
    reason = "The panel votes on the proposal with its flaws marked."
    return [Withdrawn(now, task.key, reason) for task in unmended] or _marks(discussion, lead, now)


def on_the_votes(discussion: Discussion, round_: Round, busy: Busy, now: float) -> Progress:
    if not discussion.sources:
        return None
    mending = [_mend_citations(discussion, turn, busy, now) for turn in round_.votes.values()]
    if any(events is not None for events in mending):
        return [event for events in mending for event in events or ()]
    return _marks(discussion, round_.lead, now) if round_.lead else None


def on_the_result(
    discussion: Discussion, round_: Round, verdict: Verdict, busy: Busy, now: float
) -> Progress:
    if (
        not discussion.setup.rules.checks.quality
        or round_.lead is None
        or round_ is not discussion.rounds[-1]
    ):
        return None
    undecided = verdict.decision == "incomplete" and not verdict.vote_passed
    if undecided or any(turn.key in busy for turn in round_.turns):
        return None
    scoring = check_task(discussion, "score", round_.number, now)
    if (events := run(discussion, busy, scoring)) is not None:
        return events
    judgement = _judgement(discussion, scoring.task)
    if judgement is None or judgement.score is None or judgement.score >= PASSING_SCORE:
        return None
    refinements = sum(added.for_quality for added in discussion.added_rounds)
    if refinements < discussion.policy.row("E202").retries and round_.number < ROUNDS:
        return [RoundAdded(now, round_.number + 1, for_quality=True)]
    return None


def refinement_for(discussion: Discussion, number: int) -> tuple[Text | None, float]:
    """The critique that a round was added for, and the wait before it."""
    refinements = [added.number for added in discussion.added_rounds if added.for_quality]
    if number not in refinements:
        return None, 0
    judgement = _judgement(discussion, check_task(discussion, "score", number - 1, 0).task) or Judgement()
    critique = Text(f"A checker scored it {judgement.score:g} of 10. {judgement.note}")
    return critique, discussion.policy.row("E202").wait_before(refinements.index(number) + 1)


def _judgement(discussion: Discussion, key: str) -> Judgement | None:
    task = discussion.tasks.get(key)
    return task.answer.judgement if task and task.answer else None


def _mend(
    discussion: Discussion, turn: Task, code: str, flaws: tuple[str, ...], busy: Busy, now: float
) -> Progress:
    if not flaws or turn.source == "manual":
        return None
    key, listing = f"{turn.key}.{code}", "\n".join(flaws)
    task = TaskOpened(
        now,
        key,
        "mend",
        turn.round,
        turn.expert,
        question=Text(listing),
        subject=turn.key,
        seat=Seat(turn.author),
    )
    return run(discussion, busy, task, FlawFound(now, key, Fault("bad_output", listing[:2000], code)))


def _mend_citations(discussion: Discussion, turn: Task, busy: Busy, now: float) -> Progress:
    if not discussion.setup.rules.checks.citations or turn.answer is None:
        return None
    return _mend(discussion, turn, "E203", turn.answer.bad_citations, busy, now)


def _check_claims(discussion: Discussion, lead: Task, busy: Busy, now: float) -> Progress:
    if not discussion.setup.rules.checks.claims or not any(each.text for each in discussion.sources.values()):
        return None
    first = check_task(discussion, "claims", lead.round, now)
    if (events := run(discussion, busy, first)) is not None:
        return events
    found = _judgement(discussion, first.task)
    if (events := _mend(discussion, lead, "E401", found.unsupported if found else (), busy, now)) is not None:
        return events
    if not _was_mended(discussion, lead):
        return None
    # Code sees only that the words are gone. A claim may be back in other words.
    return run(discussion, busy, check_task(discussion, "claims", lead.round, now, "-again"))


def _was_mended(discussion: Discussion, lead: Task) -> bool:
    mend = discussion.tasks.get(f"{lead.key}.E401")
    return bool(mend and mend.answer)


def _marks(discussion: Discussion, lead: Task, now: float) -> Progress:
    if not discussion.setup.rules.checks.claims or lead.answer is None or lead.marked:
        return None
    suffix = "-again" if _was_mended(discussion, lead) else ""
    found = _judgement(discussion, check_task(discussion, "claims", lead.round, now, suffix).task)
    marked = mark_claims(lead.answer.text, found.unsupported if found else ())
    return None if marked == lead.answer.text else [Marked(now, lead.key, Text(marked))]
