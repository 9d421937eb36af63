"""A voter scores the final proposal, and a low score adds a round."""

from allheard.core.discussion.events import RoundAdded
from allheard.core.discussion.kinds.common import for_a_checker, judgement_on, run
from allheard.core.discussion.outcome import PASSING_SCORE
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Progress
from allheard.core.discussion.verdict import verdict_of
from allheard.core.limits import ROUNDS

SCORE = Text("""
Score the proposal from 0 to 10, with up to 2 points for each of: it answers the question; its facts have \
sources; its reasoning holds; it weighs the alternatives and risks; it can be acted on. Reply in this form:

SCORE: <number>
Then say briefly what would raise it most.""")


def check(discussion: Discussion, busy: Busy, now: float) -> Progress:
    round_ = discussion.rounds[-1]
    if not discussion.setup.rules.checks.quality or not round_.lead or round_ is not discussion.voted_round:
        return None
    verdict = verdict_of(discussion)
    if (verdict.decision == "incomplete" and not verdict.vote_passed) or any(
        turn.key in busy for turn in round_.turns
    ):
        return None
    if (events := run(discussion, busy, for_a_checker(discussion, "score", now, round_.lead))) is not None:
        return events
    score = judgement_on(round_.lead, "score").score
    if score is None or score >= PASSING_SCORE:
        return None
    refinements = sum(added.for_quality for added in discussion.added_rounds)
    if refinements < discussion.policy.row("E202").retries and round_.number < ROUNDS:
        return [RoundAdded(now, round_.number + 1, for_quality=True)]
    return None


def refinement_for(discussion: Discussion, number: int) -> tuple[Text | None, float]:
    """This gives the critique that a round was added for, and the wait before it."""
    refinements = [added.number for added in discussion.added_rounds if added.for_quality]
    if number not in refinements or not (scored := discussion.rounds[number - 2].lead):
        return None, 0
    judgement = judgement_on(scored, "score")
    critique = Text(f"A checker scored it {judgement.score:g} of 10. {judgement.note}")
    return critique, discussion.policy.row("E202").wait_before(refinements.index(number) + 1)
