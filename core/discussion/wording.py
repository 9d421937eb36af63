"""The verdict and its parts in words, the same in every interface."""

from collections.abc import Sequence

from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Setup
from allheard.core.discussion.state import Discussion, Round
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import is_critical, rests_on_a_skip, supports, votes_needed
from allheard.core.text import count, listed, some_of

POSITION_WORDS: dict[Position, str] = {
    "PROPOSAL": "proposal",
    "SUPPORT": "support",
    "SUPPORT_WITH_CONDITIONS": "conditions",
    "CONCERN": "concern",
    "OBJECTION": "objection",
}
_OPENINGS = {"approved": "Approved", "rejected": "No consensus", "incomplete": "Incomplete"}
_INTERRUPTIONS = {
    "quit": "It was interrupted",
    "crash": "The process that ran it ended",
    "deadline": "It reached its deadline",
    "budget": "It reached its budget",
    "error": "It stopped on an error",
}
_CHECKS = ("brief", "grade", "claims", "score")
_PURPOSES = {
    "opening": "own answer",
    "side": "side question",
    "brief": "check of the question",
    "grade": "grading of the sources",
    "claims": "check of the claims",
    "mend": "correction",
    "score": "quality check",
}


def decision_word(verdict: Verdict) -> str:
    return _OPENINGS[verdict.decision] + (" (provisional)" if verdict.provisional else "")


def heard(verdict: Verdict) -> str:
    return f"heard {verdict.voters - len(verdict.missing)} of {verdict.voters}"


def verdict_line(verdict: Verdict) -> str:
    """One sentence that opens with Approved, No consensus or Incomplete."""
    if verdict.reason == "no_proposal":
        return "Incomplete: there is no proposal yet."
    needs = f", needs {verdict.needs}" if verdict.support < verdict.needs else ""
    unread = f"; {count(verdict.unread, 'file')} unread" if verdict.unread else ""
    tally = f"{verdict.support} of {verdict.voters} support{needs}"
    return f"{decision_word(verdict)}: {tally}; {heard(verdict)}{unread}."


def caveats(discussion: Discussion, verdict: Verdict) -> list[str]:
    """What a reader must know before acting on the verdict, a sentence each."""
    round_ = discussion.voted_round
    sentences = []
    if round_:
        sentences += _on_the_missing(discussion, round_, verdict)
        against = [turn.expert for turn in opposing(discussion, round_)]
        if against and not verdict.vote_passed:
            sentences.append(f"Opposed by {listed(against)}.")
        sentences += [f"{turn.expert}: {note}." for turn in round_.turns if (note := source_note(turn))]
    if unread := discussion.setup.unread:
        names = some_of([f"{each.path} ({each.why})" for each in unread])
        opening = "Accepted unread" if verdict.decision == "approved" else "The panel did not read"
        sentences.append(f"{opening}: {names}.")
    sentences += _on_the_evidence(discussion)
    if verdict.another_round_due:
        sentences.append("Another round is due.")
    if discussion.stopped_by in _INTERRUPTIONS:
        detail = f" {discussion.stop_detail}" if discussion.stop_detail else ""
        sentences.append(f"{_INTERRUPTIONS[discussion.stopped_by]}, and can be resumed.{detail}")
    return sentences


def _on_the_evidence(discussion: Discussion) -> list[str]:
    gaps = [
        task for task in discussion.tasks.values() if task.failures and not (task.answer or task.withdrawn)
    ]
    counted = (
        (sum(task.purpose == "fetch" for task in gaps), "source", "could not be read"),
        (sum(task.purpose in _CHECKS for task in gaps), "check", "could not be made"),
        (discussion.setup.unseen, "file", "went unseen by the panel"),
    )
    return [f"{count(number, noun)} {fate}." for number, noun, fate in counted if number]


def _on_the_missing(discussion: Discussion, round_: Round, verdict: Verdict) -> list[str]:
    if not verdict.missing:
        return []
    names = listed(verdict.missing)
    if verdict.reason == "continued" or (verdict.reason == "unread" and verdict.support < verdict.needs):
        return [f"Accepted without {names}, who could change it."]
    if verdict.vote_passed and rests_on_a_skip(discussion):
        skipped = [name for name, turn in round_.votes.items() if turn.skipped]
        return [
            f"It holds only because {listed([n for n in skipped if is_critical(discussion, n)])} was skipped."
        ]
    if verdict.reason in ("threshold_met", "cannot_pass", "round_due", "unread"):
        return [f"Not heard: {names}, who could not change it."]
    if verdict.reason == "too_few" and verdict.support >= verdict.needs:
        return [f"Too few voters, or too few critical ones, were heard to decide. Missing: {names}."]
    if verdict.support + len(verdict.missing) == verdict.needs or len(verdict.missing) == 1:
        return [f"It cannot pass without {names}."]
    return [f"Not heard: {names}. Their votes decide it."]


def opposing(discussion: Discussion, round_: Round) -> list[Task]:
    """The votes against, the strongest first."""
    strict = discussion.setup.strict
    against = [
        turn for turn in round_.votes.values() if turn.position and not supports(turn.position, strict)
    ]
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


def task_label(task: Task) -> str:
    """A task in a few words: "R2 security", "R2 coder (side question)"."""
    if task.purpose in ("fetch", "user"):
        return task.subject or task.expert
    label = f"R{task.round} {task.expert}" if task.round else task.expert
    if task.purpose == "condense":
        return f"{label} (reading part {task.key.rpartition('-')[2]})"
    return label if task.purpose == "turn" else f"{label} ({_PURPOSES[task.purpose]})"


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
