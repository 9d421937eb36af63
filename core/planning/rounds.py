"""The course of a discussion: when a proposal goes to the vote, and when the next round starts."""

from allheard.core.discussion.events import Event, Reopened, TaskOpened, Withdrawn, kind_of_turn
from allheard.core.discussion.kinds.score import refinement_for
from allheard.core.discussion.kinds.table import due_at
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.setup import HUMAN, Text
from allheard.core.discussion.state import Discussion, Round
from allheard.core.discussion.task_kind import Busy
from allheard.core.planning.stages import gate_is_open


def progress(discussion: Discussion, verdict: Verdict, busy: Busy, now: float) -> list[Event]:
    if discussion.ended:
        return []
    if not discussion.rounds:
        events = due_at("before_the_first_round", discussion, busy, now)
        return _open_round(discussion, 1, now) if events is None else events
    round_ = discussion.voted_round
    if round_ is None:
        return []
    if len(round_.votes) < verdict.voters:
        events = due_at("before_the_vote", discussion, busy, now)
        return _open_votes(discussion, round_.number, now) if events is None else events
    revision = discussion.revision_of(round_)
    if revision and not revision.closed:
        if verdict.another_round_due:
            return []
        return [Withdrawn(now, revision.key, f"Round {round_.number} needs no revision any more.")]
    if (events := due_at("after_the_vote", discussion, busy, now)) is not None:
        return events
    if not verdict.another_round_due:
        return due_at("at_the_result", discussion, busy, now) or []
    if not _may_start(discussion, round_, verdict, busy):
        return []
    return [Reopened(now, revision.key)] if revision else _open_round(discussion, round_.number + 1, now)


def _may_start(discussion: Discussion, round_: Round, verdict: Verdict, busy: Busy) -> bool:
    """Wait only when it matters."""
    unheard = [turn for turn in round_.votes.values() if not turn.closed]
    steps = [busy[turn.key] for turn in unheard if turn.key in busy]
    if any(not turn.failures for turn in unheard) or any(step.stage in ("first", "user") for step in steps):
        return False
    if round_.past_gate:
        return True
    asked_for = any(added.number > round_.number for added in discussion.added_rounds)
    waits_for_a_person = any(turn.seat.expert.model == HUMAN for turn in unheard)
    if not asked_for and (waits_for_a_person or not gate_is_open(verdict)):
        return False
    if verdict.reason == "round_due":
        return not any(step.stand_in for step in steps)
    return not steps


def _open_round(discussion: Discussion, number: int, now: float) -> list[Event]:
    if discussion.lead is None:
        return _open_votes(discussion, number, now)
    critique, pause = refinement_for(discussion, number)
    return [_turn(discussion, number, discussion.lead, now, critique, now + pause if pause else 0)]


def _open_votes(discussion: Discussion, number: int, now: float) -> list[Event]:
    unasked = [voter for voter in discussion.voters if f"{number}.{voter}" not in discussion.tasks]
    return [_turn(discussion, number, voter, now) for voter in unasked]


def _turn(
    discussion: Discussion,
    number: int,
    expert: str,
    now: float,
    question: Text | None = None,
    not_before: float = 0,
) -> TaskOpened:
    earlier = (discussion.tasks.get(f"{each}.{expert}") for each in range(number))
    missed = tuple(task.key for task in earlier if task and task.standing == "open")
    asked_by = discussion.lead if discussion.lead not in (None, expert) else "user"
    carried = [each for each in discussion.findings.values() if each.standing not in ("dismissed", "refuted")]
    key, kind = f"{number}.{expert}", kind_of_turn(discussion.lead, expert)
    return TaskOpened(
        now,
        key,
        kind,
        number,
        expert,
        asked_by or "user",
        question,
        carries=missed,
        not_before=not_before,
        findings=tuple(each.number for each in carried),
        blockers=tuple(each.number for each in carried if each.is_contested),
    )
