"""This table has one row for each kind of task. A name without a row fails the type check."""

from collections.abc import Callable
from typing import get_args

from allheard.core.discussion.events import KindName
from allheard.core.discussion.kinds import (
    brief,
    check,
    choice,
    claims,
    common,
    condense,
    fetch,
    grade,
    mend,
    opening,
    proposal,
    review,
    review_part,
    score,
    second_vote,
    side,
    vote,
)
from allheard.core.discussion.prompting.material import bare_question, instructed
from allheard.core.discussion.replies.answers import read_speech
from allheard.core.discussion.replies.judgements import read_brief, read_claims, read_score
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Moment, Progress, TaskKind


def _row(name: KindName) -> TaskKind:  # noqa: C901
    # fmt: off
    match name:
        case "proposal":
            return TaskKind(
                name=name, purpose="turn", label=common.by_expert, answer_is="speech", turn="lead",
                prompt=proposal.prompt, read=proposal.read, fit=condense.fit,
                later_passes=True, weight=proposal.weight, take_effect=proposal.void_earlier_votes,
            )
        case "vote":
            return TaskKind(
                name=name, purpose="turn", label=common.by_expert, answer_is="speech", turn="vote",
                prompt=vote.prompt, read=vote.read, fit=condense.fit, takes_position=True,
                later_passes=True, weight=vote.weight, wanted=vote.wanted,
            )
        case "review":
            return TaskKind(
                name=name, purpose="turn", label=common.by_expert, answer_is="speech", turn="vote",
                prompt=review.prompt, read=review.read, fit=review_part.fit_the_review,
                later_passes=True, weight=vote.weight, wanted=vote.wanted,
                takes_position=True, raises_findings=True, take_effect=review.enter,
            )
        case "review_part":
            return TaskKind(
                name=name, purpose="part", label=review_part.label, answer_is="evidence",
                prompt=review_part.prompt, read=review.read, fit=condense.fit_the_sources,
                later_passes=False, weight=review_part.weight,
                wanted=vote.wanted, needless=review_part.needless,
                takes_position=True, raises_findings=True, take_effect=review_part.enter,
                opens={"after_the_vote": review_part.join_the_finished},
            )
        case "check":
            return TaskKind(
                name=name, purpose="check", label=check.label, answer_is="judgement",
                prompt=check.prompt, read=check.read, fit=condense.fit_the_sources,
                later_passes=True, weight=check.weight, wanted=check.wanted, needless=check.needless,
                raises_findings=True, take_effect=review.enter,
                opens={"after_the_vote": check.open_those_owed},
            )
        case "second_vote":
            return TaskKind(
                name=name, purpose="second_vote", label=common.by_expert_as("second vote"),
                answer_is="speech",
                prompt=second_vote.prompt, read=review.read, fit=condense.fit_the_sources,
                later_passes=True, weight=check.weight, wanted=check.wanted, needless=second_vote.needless,
                takes_position=True, raises_findings=True, take_effect=review.enter,
                opens={"after_the_vote": second_vote.open_those_owed},
            )
        case "side":
            return TaskKind(
                name=name, purpose="side", label=common.by_expert_as("side question"), answer_is="speech",
                prompt=side.prompt, read=read_speech, fit=condense.fit,
                later_passes=True, weight=common.normal, shows_question=True, holds_up=False,
            )
        case "condense":
            return TaskKind(
                name=name, purpose="condense", label=condense.label, answer_is="evidence",
                prompt=condense.prompt, read=condense.read, fit=None,
                later_passes=False, weight=common.normal, needless=condense.needless,
            )
        case "fetch":
            return TaskKind(
                name=name, purpose="fetch", label=common.by_subject, answer_is="evidence", asks="source",
                prompt=bare_question, read=fetch.read, fit=None,
                later_passes=False, weight=common.normal, take_effect=fetch.fill_the_source,
                opens={"before_the_first_round": fetch.wait_for_all},
            )
        case "brief":
            return TaskKind(
                name=name, purpose="brief", label=common.by_expert_as("check of the question"),
                answer_is="judgement",
                prompt=instructed(brief.BRIEF), read=common.judged(read_brief), fit=condense.fit,
                later_passes=False, weight=common.normal, take_effect=brief.refine_the_question,
                opens={"before_the_first_round": brief.check},
            )
        case "scope":
            return TaskKind(
                name=name, purpose="user", label=common.by_subject, answer_is="instruction", asks="user",
                prompt=bare_question, read=common.as_it_is, fit=None, shows_question=True, code="E002",
                later_passes=False, weight=common.decides_the_start, take_effect=brief.set_the_scope,
            )
        case "grade":
            return TaskKind(
                name=name, purpose="grade", label=common.by_expert_as("grading of the sources"),
                answer_is="judgement",
                prompt=instructed(grade.GRADE), read=grade.read, fit=condense.fit,
                later_passes=False, weight=common.normal, take_effect=grade.grade_the_sources,
                opens={"before_the_first_round": grade.check},
            )
        case "better_sources":
            return TaskKind(
                name=name, purpose="user", label=common.by_subject, answer_is="instruction", asks="user",
                prompt=bare_question, read=common.as_it_is, fit=None, shows_question=True, code="E402",
                later_passes=False, weight=common.decides_the_start,
            )
        case "opening":
            return TaskKind(
                name=name, purpose="opening", label=common.by_expert_as("own answer"), answer_is="speech",
                prompt=instructed(opening.OPENING), read=read_speech, fit=condense.fit,
                later_passes=False, weight=common.normal, wanted=opening.wanted, needless=opening.needless,
                opens={"before_the_first_round": opening.open_all},
            )
        case "choice":
            return TaskKind(
                name=name, purpose="choice", label=common.by_expert_as("first choice"), answer_is="speech",
                prompt=choice.prompt, prompt_again=choice.prompt_again, read=choice.read, fit=condense.fit,
                later_passes=False, weight=common.normal, wanted=opening.wanted, needless=opening.needless,
                opens={"before_the_first_round": choice.open_all},
            )
        case "mend_citations":
            return TaskKind(
                name=name, purpose="mend", label=common.by_expert_as("correction"), answer_is="correction",
                prompt=mend.prompt, read=mend.read, fit=condense.fit, take_effect=mend.replace_the_text,
                later_passes=False, weight=common.normal, needless=mend.needless,
                opens={
                    "before_the_vote": mend.citations_of_the_proposal,
                    "after_the_vote": mend.citations_of_the_votes,
                },
            )
        case "claims":
            return TaskKind(
                name=name, purpose="claims", label=common.by_expert_as("check of the claims"),
                answer_is="judgement",
                prompt=instructed(claims.CLAIMS), read=common.judged(read_claims), fit=condense.fit,
                later_passes=True, weight=common.normal,
                opens={"before_the_vote": claims.check, "after_the_vote": claims.mark},
            )
        case "mend_claims":
            return TaskKind(
                name=name, purpose="mend", label=common.by_expert_as("correction"), answer_is="correction",
                prompt=mend.prompt, read=mend.read_without_the_claims, fit=condense.fit,
                later_passes=False, weight=common.normal, needless=mend.needless,
                take_effect=mend.replace_the_text,
            )
        case "score":
            return TaskKind(
                name=name, purpose="score", label=common.by_expert_as("quality check"), answer_is="judgement",
                prompt=instructed(score.SCORE), read=common.judged(read_score), fit=condense.fit,
                later_passes=True, weight=common.normal, opens={"at_the_result": score.check},
            )
    # fmt: on


KINDS: dict[KindName, TaskKind] = {name: _row(name) for name in get_args(KindName)}
_OPENERS: dict[Moment, list[Callable[[Discussion, Busy, float], Progress]]] = {
    moment: [kind.opens[moment] for kind in KINDS.values() if moment in kind.opens]
    for moment in get_args(Moment)
}


def due_at(moment: Moment, discussion: Discussion, busy: Busy, now: float) -> Progress:
    """The kinds have their say in the order of their names, and the first that has work holds up the rest."""
    for opener in _OPENERS[moment]:
        if (events := opener(discussion, busy, now)) is not None:
            return events
    return None
