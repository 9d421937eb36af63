"""These rules say where a review's findings and voters stand, and which checks are still owed."""

import re
from collections.abc import Collection
from typing import NamedTuple

from allheard.core.discussion.setup import HUMAN
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.errors import InputError, unknown
from allheard.core.findings.finding import STANDINGS, Finding, FindingStanding
from allheard.core.findings.report import SEVERITIES

MOST_CHECKS = 3
"""A voter gets one check after the blind votes, and at most two more for blockers that arise later."""


def findings_of(discussion: Discussion) -> list[Finding]:
    """Results list the findings in this order."""
    return sorted(
        discussion.findings.values(),
        key=lambda each: (STANDINGS.index(each.standing), -each.models, SEVERITIES.index(each.severity)),
    )


def ids_of(discussion: Discussion, standing: FindingStanding) -> tuple[str, ...]:
    if not discussion.findings:
        return ()
    return tuple(each.id for each in discussion.findings.values() if each.standing == standing)


def finding_named(discussion: Discussion, name: str) -> Finding:
    """The name is `F1`, or `k3f9.F1` with the discussion's id."""
    number = re.fullmatch(r"[Ff](\d{1,9})", name.strip().removeprefix(f"{discussion.id}."))
    if finding := number and discussion.findings.get(int(number[1])):
        return finding
    if discussion.setup.mode == "ask":
        raise InputError(
            f"{discussion.id} is no review, so it has nothing to settle. `decide` records your decision."
        )
    if not discussion.findings:
        raise InputError(f"{discussion.id} has no findings, so there is none to settle.")
    raise unknown("finding", name, (each.id for each in discussion.findings.values()))


def latest_vote(discussion: Discussion, voter: str) -> Task | None:
    """This task holds the voter's latest position, or else is its turn in the last round with a proposal."""
    round_ = discussion.voted_round
    return round_.latest.get(voter, round_.votes.get(voter)) if round_ else None


def checkers_of(discussion: Discussion) -> dict[str, str]:
    """It gives the model of each seat that is no person's."""
    votes = discussion.rounds[0].votes if discussion.rounds else {}
    models = {voter: turn.seat.expert.model for voter, turn in votes.items()}
    return {voter: model for voter, model in models.items() if model != HUMAN}


def contested(discussion: Discussion) -> list[Finding]:
    return [finding for finding in discussion.findings.values() if finding.is_contested]


def checks_of(vote: Task) -> list[Task]:
    return [check for check in vote.children_of("check") if not check.withdrawn]


def blockers_owed(vote: Task, blockers: list[Finding]) -> list[Finding]:
    """These blockers have yet to be put to this voter. A person is never asked to check."""
    if not blockers or vote.answer is None or vote.source == "manual":
        return []
    if len(checks := checks_of(vote)) >= MOST_CHECKS:
        return []
    # A vote that passes a carried blocker over in silence has not been a check on it.
    asked = {*vote.blockers} & vote.answer.opinions.keys() | {
        number for each in checks for number in each.blockers
    }
    return [each for each in blockers if each.number not in asked and vote.expert not in each.blocking_voters]


def still_matters(discussion: Discussion, check: Task) -> bool:
    return any(discussion.findings[number].is_contested for number in check.blockers)


def blockers_of(discussion: Discussion, voter: str) -> list[Finding]:
    return [
        finding
        for finding in discussion.findings.values()
        if finding.was_a_blocker and voter in finding.blocking_voters
    ]


def is_set_aside(finding: Finding) -> bool:
    return finding.overruled or finding.ruling == "dismissed"


class SetAside(NamedTuple):
    """These voters have blockers, and none of them stands."""

    dismissed: list[str]
    """The user dismissed them all."""
    overruled: list[str]
    """The checks overruled those that the user did not dismiss."""


def without_live_blockers(discussion: Discussion, voters: list[str]) -> SetAside:
    found = SetAside([], [])
    for voter in voters:
        if (blockers := blockers_of(discussion, voter)) and all(map(is_set_aside, blockers)):
            all_dismissed = all(each.ruling == "dismissed" for each in blockers)
            (found.dismissed if all_dismissed else found.overruled).append(voter)
    return found


def may_vote_again(vote: Task) -> bool:
    second = vote.second_vote
    return vote.answer is not None and (second is None or second.answer is None)


def open_checks(
    discussion: Discussion, to_vote_again: Collection[str], if_continued: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """It gives the voters whose check or second vote is awaited, and those that were passed over."""
    round_, blockers = discussion.rounds[0], contested(discussion)
    awaited, passed_over = [], []
    for voter, vote in round_.votes.items():
        unanswered = [each for each in checks_of(vote) if not each.answer and still_matters(discussion, each)]
        second = vote.second_vote if voter in to_vote_again else None
        given_up = [
            each.skipped or each.passed_over or if_continued for each in [*unanswered, second] if each
        ]
        if blockers_owed(vote, blockers) or (voter in to_vote_again and not second):
            # Only a discussion that was ended leaves what it owes unasked.
            given_up.append(discussion.ended and (if_continued or round_.continued))
        if not all(given_up):
            awaited.append(voter)
        elif given_up:
            passed_over.append(voter)
    return tuple(awaited), tuple(passed_over)
