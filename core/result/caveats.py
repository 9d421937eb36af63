"""What a reader must know before acting on a verdict."""

from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.state import Discussion, Round
from allheard.core.discussion.verdict import is_critical, rests_on_a_skip, votes_needed
from allheard.core.discussion.wording import opposing, source_note
from allheard.core.text import count, listed, some_of

_INTERRUPTIONS = {
    "quit": "It was interrupted",
    "crash": "The process that ran it ended",
    "deadline": "It reached its deadline",
    "budget": "It reached its budget",
    "error": "It stopped on an error",
}


def caveats(discussion: Discussion, verdict: Verdict) -> list[str]:
    """Each is one sentence or two. The user's own decision comes first, since it outranks the advice."""
    round_, setup = discussion.voted_round, discussion.setup
    sentences = []
    if decided := discussion.decision:
        reason = f": {decided.reason}" if decided.reason else "."
        sentences.append(f"{decided.choice.capitalize()}ed by the user{reason}")
    if round_:
        sentences += _on_the_missing(discussion, round_, verdict)
        against = [turn.expert for turn in opposing(discussion, round_)]
        if against and not verdict.vote_passed:
            sentences.append(f"Opposed by {listed(against)}.")
        usual = votes_needed(setup.rules.threshold, verdict.voters)
        if not verdict.vote_passed and usual < verdict.needs > verdict.support:
            why = "a critical voter objects or is missing"
            sentences.append(f"It needs {verdict.needs} votes, not {usual}, while {why}.")
        sentences += [f"{turn.expert}: {note}." for turn in round_.turns if (note := source_note(turn))]
    if unread := setup.unread:
        names = some_of([f"{each.path} ({each.why})" for each in unread])
        opening = "Accepted unread" if verdict.decision == "approved" else "The panel did not read"
        sentences.append(f"{opening}: {names}.")
    sentences += _on_the_evidence(discussion)
    if verdict.another_round_due:
        waits = ", and waits for the lead's revision" if discussion.state == "finished" else ""
        sentences.append(f"Another round is due{waits}.")
    if discussion.stopped_by in _INTERRUPTIONS:
        detail = f" {discussion.stop_detail}" if discussion.stop_detail else ""
        sentences.append(f"{_INTERRUPTIONS[discussion.stopped_by]}, and can be resumed.{detail}")
    if setup.claimed:
        sentences.append(f"The imported file claims: {setup.claimed.rstrip('.')}.")
    return sentences


def _on_the_evidence(discussion: Discussion) -> list[str]:
    gaps = [
        task for task in discussion.tasks.values() if task.failures and not (task.answer or task.withdrawn)
    ]
    counted = (
        (sum(task.kind.asks == "source" for task in gaps), "source", "could not be read"),
        (sum(task.kind.answer_is == "judgement" for task in gaps), "check", "could not be made"),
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
