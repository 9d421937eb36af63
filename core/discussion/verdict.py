"""The verdict: a pure function of the last round that has a proposal."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import Literal, NamedTuple

from allheard.core.discussion.outcome import Decision, Reason, Verdict
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Rules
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
    round_, voters = discussion.voted_round, discussion.voters
    turns = [round_.votes.get(voter) if round_ else None for voter in voters]
    return [
        Ballot(turn.position if turn else None, is_critical(discussion, voter), bool(turn and turn.skipped))
        for voter, turn in zip(voters, turns, strict=True)
    ]


def rests_on_a_skip(discussion: Discussion) -> bool:
    return _rests_on_a_skip(_ballots(discussion), discussion.setup.rules, discussion.setup.strict)


def may_continue(discussion: Discussion) -> bool:
    """Whether the user's `continue` would turn an incomplete verdict into a provisional approval."""
    continued = verdict_of(discussion, if_continued=True)
    return continued.decision == "approved" and verdict_of(discussion).decision == "incomplete"


def verdict_of(discussion: Discussion, *, if_continued: bool = False) -> Verdict:
    round_, voters, ballots = discussion.voted_round, discussion.voters, _ballots(discussion)
    unread = len(discussion.setup.unread)
    continued = if_continued or bool(round_ and round_.continued)
    ruling = rule_on(ballots, discussion.setup.rules, strict=discussion.setup.strict, continued=continued)
    due = round_ is not None and _round_is_due(discussion, round_, ruling)
    if round_ is None or not voters:
        ruling = ruling._replace(decision="incomplete", reason="too_few" if round_ else "no_proposal")
    elif due and ruling.decision == "rejected":
        ruling = ruling._replace(decision="incomplete", reason="round_due")
    elif unread and ruling.decision == "approved":
        if if_continued or discussion.accepts_unread:
            ruling = ruling._replace(provisional=True)
        else:
            ruling = ruling._replace(decision="incomplete", reason="unread", provisional=False)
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
        unread=unread,
    )


def _round_is_due(discussion: Discussion, round_: Round, ruling: Ruling) -> bool:
    revision = discussion.revision_of(round_)
    if discussion.ended or (revision and revision.skipped):
        return False
    if any(added.number > round_.number for added in discussion.added_rounds):
        return True
    return ruling.decision != "approved" and ruling.oppose > 0 and round_.number < discussion.rounds_allowed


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
