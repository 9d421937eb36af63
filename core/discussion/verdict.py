"""The verdict: a pure function of the last round that has a proposal."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import Literal, NamedTuple

from allheard.core.discussion.outcome import Decision, Reason, Verdict
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Rules
from allheard.core.discussion.standings import ids_of, may_vote_again, open_checks, without_live_blockers
from allheard.core.discussion.state import Discussion, Round

RAISED_THRESHOLD = 0.8


class Ballot(NamedTuple):
    position: Position | None
    critical_role: bool
    skipped: bool = False


class Ruling(NamedTuple):
    decision: Decision
    reason: Reason
    threshold: float
    support: int
    oppose: int
    provisional: bool = False


class Grounds(NamedTuple):
    """A verdict rests on the table's ruling, and in a review on these voters' checks and blockers."""

    table: Ruling
    open_checks: tuple[str, ...] = ()
    """A check or a second vote of theirs is still awaited."""
    passed_over: tuple[str, ...] = ()
    """The user went on without one."""
    taken_to_support: tuple[str, ...] = ()
    """They oppose, and all their blockers are dismissed."""
    to_vote_again: tuple[str, ...] = ()


@lru_cache(maxsize=1024)
def votes_needed(threshold: float, voters: int) -> int:
    # Through its digits, so that 0.7 is seven tenths and not the nearest binary fraction.
    return ceil(Fraction(str(threshold)) * voters)


def supports(position: Position | None, strict: bool) -> bool:
    return position == "SUPPORT" or (position == "SUPPORT_WITH_CONDITIONS" and not strict)


def rule_on(ballots: Sequence[Ballot], rules: Rules, *, strict: bool, continued: bool) -> Ruling:
    """The decision table. The first row that applies decides."""
    voters = len(ballots)
    support = missing = missing_critical = 0
    critical_objects = False
    for position, critical_role, skipped in ballots:
        support += supports(position, strict)
        missing += position is None
        missing_critical += position is None and critical_role and not skipped
        critical_objects |= position == "OBJECTION" and critical_role
    raised = max(rules.threshold, RAISED_THRESHOLD)
    threshold = raised if critical_objects else rules.threshold
    to_approve = raised if missing_critical else threshold

    def ruling(decision: Decision, reason: Reason, provisional: bool = False) -> Ruling:
        return Ruling(decision, reason, to_approve, support, voters - missing - support, provisional)

    if support + missing < votes_needed(threshold, voters):
        return ruling("rejected", "cannot_pass")
    if voters - missing < min(rules.min_votes, voters) or missing_critical > rules.max_missing_critical:
        return ruling("incomplete", "too_few")
    if support >= votes_needed(to_approve, voters):
        return ruling("approved", "threshold_met", _rests_on_a_skip(ballots, rules, strict))
    partly_met = support >= votes_needed(rules.partial_threshold, voters)
    if continued and partly_met and not missing_critical and not critical_objects:
        return ruling("approved", "continued", provisional=True)
    return ruling("incomplete", "missing_decide")


def _rests_on_a_skip(ballots: Sequence[Ballot], rules: Rules, strict: bool) -> bool:
    if not any(ballot.skipped and ballot.critical_role for ballot in ballots):
        return False
    unskipped = [ballot._replace(skipped=False) for ballot in ballots]
    return rule_on(unskipped, rules, strict=strict, continued=False).decision != "approved"


def is_critical(discussion: Discussion, voter: str) -> bool:
    return discussion.seats[voter].expert.role in discussion.setup.rules.critical_roles


def _ballots(discussion: Discussion) -> list[Ballot]:
    round_, ballots = discussion.voted_round, []
    for voter in discussion.voters:
        turn = round_.votes.get(voter) if round_ else None
        latest = round_.latest.get(voter, turn) if round_ else None
        skipped = bool(turn and turn.skipped)
        ballots.append(Ballot(latest.position if latest else None, is_critical(discussion, voter), skipped))
    return ballots


def rests_on_a_skip(discussion: Discussion) -> bool:
    return _rests_on_a_skip(_ballots(discussion), discussion.setup.rules, discussion.setup.strict)


def skips_to_continue(discussion: Discussion) -> list[str]:
    """Skipping these missing, critical voters would let `continue` pass the vote."""
    ballots, setup = _ballots(discussion), discussion.setup
    skipped = [each._replace(skipped=True) for each in ballots]
    if rule_on(skipped, setup.rules, strict=setup.strict, continued=True).decision != "approved":
        return []
    cast = zip(discussion.voters, ballots, strict=True)
    return [voter for voter, each in cast if each.critical_role and not (each.position or each.skipped)]


def may_continue(discussion: Discussion) -> bool:
    """The user's `continue` would take an incomplete verdict further, without another round."""
    if (now := verdict_of(discussion)).decision != "incomplete":
        return False
    if verdict_of(discussion, if_continued=True).reason not in (now.reason, "round_due", "too_few"):
        return True
    owed_then = grounds_of(discussion, if_continued=True).to_vote_again
    return bool({*owed_then} - {*grounds_of(discussion).to_vote_again})


def grounds_of(discussion: Discussion, *, if_continued: bool = False) -> Grounds:
    return _grounds(discussion, _ballots(discussion), if_continued)


def _grounds(discussion: Discussion, ballots: list[Ballot], if_continued: bool) -> Grounds:
    round_, setup = discussion.voted_round, discussion.setup
    continued = if_continued or bool(round_ and round_.continued)
    as_cast = rule_on(ballots, setup.rules, strict=setup.strict, continued=continued)
    if round_ is None or not discussion.findings:
        return Grounds(as_cast)
    cast = dict(zip(discussion.voters, ballots, strict=True))

    def table(changed: dict[str, Position | None]) -> Ruling:
        taken = [each._replace(position=changed.get(voter, each.position)) for voter, each in cast.items()]
        return rule_on(taken, setup.rules, strict=setup.strict, continued=continued)

    opposing = [
        voter for voter, each in cast.items() if each.position and not supports(each.position, setup.strict)
    ]
    set_aside = without_live_blockers(discussion, opposing)
    dismissed = tuple(voter for voter in set_aside.dismissed if round_.votes[voter].answer)
    # A review in parts that is not whole has no support to give.
    changed: dict[str, Position | None] = {
        voter: None
        for voter in (*set_aside.dismissed, *set_aside.overruled)
        if not round_.votes[voter].answer
    }
    changed |= dict.fromkeys(dismissed, "SUPPORT")
    ruling = table(changed)._replace(support=as_cast.support, oppose=as_cast.oppose)
    if ruling.decision == "approved" and dismissed:
        ruling = ruling._replace(provisional=True)
    again = [voter for voter in set_aside.overruled if may_vote_again(round_.votes[voter])]
    decides = table(changed | dict.fromkeys(again, "SUPPORT")).decision != ruling.decision
    to_vote_again = tuple(again) if decides and not ids_of(discussion, "blocks") else ()
    still_open, passed_over = open_checks(discussion, to_vote_again, if_continued)
    return Grounds(ruling, still_open, passed_over, dismissed, to_vote_again)


def _beyond_the_table(discussion: Discussion, grounds: Grounds, due: bool, if_continued: bool) -> Ruling:
    """These rows go before the table, and the first that applies decides."""
    table, round_ = grounds.table, discussion.voted_round

    def ruling(decision: Decision, reason: Reason) -> Ruling:
        return table._replace(decision=decision, reason=reason, provisional=False)

    if round_ is None or not discussion.voters:
        return ruling("incomplete", "too_few" if round_ else "no_proposal")
    if due and (
        table.decision == "rejected" or (table.decision == "approved" and _newly_objected(discussion, round_))
    ):
        return ruling("incomplete", "round_due")
    if ids_of(discussion, "blocks"):
        return ruling("rejected", "cannot_pass" if table.decision == "rejected" else "blocker")
    if grounds.open_checks:
        return ruling("incomplete", "missing_decide")
    if table.decision != "approved":
        return table
    if ids_of(discussion, "unsettled"):
        return ruling("incomplete", "unsettled")
    if discussion.setup.unread and not (if_continued or discussion.accepts_unread):
        return ruling("incomplete", "unread")
    return table._replace(provisional=True) if discussion.setup.unread or grounds.passed_over else table


def verdict_of(discussion: Discussion, *, if_continued: bool = False) -> Verdict:
    round_, voters, ballots = discussion.voted_round, discussion.voters, _ballots(discussion)
    grounds = _grounds(discussion, ballots, if_continued)
    due = round_ is not None and _round_is_due(discussion, round_, grounds.table)
    ruling = _beyond_the_table(discussion, grounds, due, if_continued)
    objecting = (voter for voter, each in zip(voters, ballots, strict=True) if each.position == "OBJECTION")
    missing = tuple(voter for voter, ballot in zip(voters, ballots, strict=True) if ballot.position is None)
    heard = len(voters) - len(missing)
    return Verdict(
        decision=ruling.decision,
        provisional=ruling.provisional,
        voters=len(voters),
        support=ruling.support,
        oppose=ruling.oppose,
        missing=missing,
        threshold=ruling.threshold,
        confidence=round(heard / len(voters), 2) if voters else 0.0,
        reliability=_reliability(len(missing), len(voters)),
        completeness=_completeness(discussion),
        reason=ruling.reason,
        needs=votes_needed(ruling.threshold, len(voters)),
        round=round_.number if round_ else None,
        another_round_due=due,
        unread=len(discussion.setup.unread),
        objections=tuple(objecting) if discussion.setup.answers_objections else (),
        blocks=ids_of(discussion, "blocks"),
        unsettled=ids_of(discussion, "unsettled"),
        overruled=tuple(
            each.id for each in discussion.findings.values() if each.overruled and not each.ruling
        ),
    )


def _round_is_due(discussion: Discussion, round_: Round, ruling: Ruling) -> bool:
    revision = discussion.revision_of(round_)
    if discussion.ended or (revision and revision.skipped):
        return False
    if any(added.number > round_.number for added in discussion.added_rounds):
        return True
    if round_.number >= discussion.rounds_allowed or not ruling.oppose:
        return False
    return ruling.decision != "approved" or _newly_objected(discussion, round_)


def _newly_objected(discussion: Discussion, round_: Round) -> bool:
    """A voter objects who did not in the round before, so the lead has yet to answer it."""
    before = discussion.rounds[round_.number - 2].votes if round_.number > 1 else {}
    return discussion.setup.answers_objections and any(
        turn.position == "OBJECTION" and not (voter in before and before[voter].position == "OBJECTION")
        for voter, turn in round_.votes.items()
    )


def _reliability(missing: int, voters: int) -> Literal["high", "medium", "low"]:
    if voters and not missing:
        return "high"
    return "medium" if missing * 10 < voters * 3 else "low"


def _completeness(discussion: Discussion) -> Literal["complete", "partial", "degraded"]:
    turns = [turn for round_ in discussion.rounds for turn in round_.turns]
    gaps = [turn for turn in turns if turn.answer is None and not turn.carried]
    if sum(turn.status != "pending" for turn in gaps) * 2 > len(turns):
        return "degraded"
    return "partial" if gaps or not turns else "complete"
