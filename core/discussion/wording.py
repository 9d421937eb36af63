"""The verdict and its parts in words, the same in every interface."""

from collections.abc import Sequence

from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Setup
from allheard.core.discussion.state import Discussion, Round
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import is_critical, supports, votes_needed
from allheard.core.text import count, listed, some_of

POSITION_WORDS: dict[Position, str] = {
    "PROPOSAL": "proposal",
    "SUPPORT": "support",
    "SUPPORT_WITH_CONDITIONS": "conditions",
    "CONCERN": "concern",
    "OBJECTION": "objection",
}
_OPENINGS = {"approved": "Approved", "rejected": "No consensus", "incomplete": "Incomplete"}


def decision_word(verdict: Verdict) -> str:
    return _OPENINGS[verdict.decision] + (" (provisional)" if verdict.provisional else "")


def heard(verdict: Verdict) -> str:
    return f"heard {verdict.voters - len(verdict.missing)} of {verdict.voters}"


def verdict_line(verdict: Verdict) -> str:
    """One sentence that opens with Approved, No consensus or Incomplete."""
    if verdict.reason == "no_proposal":
        return "Incomplete: there is no proposal yet."
    needs = f", needs {verdict.needs}" if verdict.support < verdict.needs and not verdict.vote_passed else ""
    unread = f"; {count(verdict.unread, 'file')} unread" if verdict.unread else ""
    tally = f"{verdict.support} of {verdict.voters} support{needs}"
    if verdict.objections and verdict.decision == "approved":
        tally += f", over the objection of {listed(verdict.objections)}"
    facts = [*_on_blockers(verdict), tally, f"{heard(verdict)}{unread}"]
    return f"{decision_word(verdict)}: {'; '.join(facts)}."


def _on_blockers(verdict: Verdict) -> list[str]:
    if verdict.blocks:
        return [f"blocked by {some_of(verdict.blocks)}"]
    return [f"{some_of(verdict.unsettled)} unsettled"] if verdict.unsettled else []


def latest_votes(round_: Round) -> list[Task]:
    """In a review, a check or a second vote may hold a voter's position."""
    return [round_.latest.get(voter, turn) for voter, turn in round_.votes.items()]


def opposing(discussion: Discussion, round_: Round) -> list[Task]:
    """The votes against, the strongest first."""
    strict = discussion.setup.strict
    against = [turn for turn in latest_votes(round_) if turn.position and not supports(turn.position, strict)]
    return sorted(
        against, key=lambda turn: (turn.position != "OBJECTION", not is_critical(discussion, turn.expert))
    )


def source_note(task: Task) -> str:
    """The label of an answer that is not the seat's own, else nothing."""
    if task.source == "manual":
        return "answered by hand"
    if task.source == "stand_in":
        author = task.author
        return f"stand-in {author.model if author.name == task.expert else f'{author.name} ({author.model})'}"
    return ""


def before_the_start(setup: Setup) -> list[str]:
    """What it takes to pass, and what weakens this panel."""
    experts = [seat.expert for seat in setup.seats]
    voters = experts[1:] if setup.mode == "ask" else experts
    sentences = [f"It needs {votes_needed(setup.rules.threshold, len(voters))} of {len(voters)} votes."]
    seated = {expert.role for expert in experts}
    if unseated := [role for role in setup.rules.critical_roles if role not in seated]:
        sentences.append(f"Critical roles with no seat: {listed(unseated)}.")
    if shared := shared_model_note([voter.model for voter in voters]):
        sentences.append(shared)
    return sentences


def shared_model_note(voters: Sequence[str]) -> str:
    """What to say of voters who all have one model. Empty if they do not."""
    if len(voters) < 2 or len(set(voters)) > 1 or "/" not in voters[0]:
        return ""
    return f"All voters share one model, {voters[0]}, so they will tend to make the same mistakes."
