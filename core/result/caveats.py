"""What a reader must know before acting on a verdict."""

from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.state import Discussion, Round
from allheard.core.discussion.verdict import (
    Grounds,
    Ruling,
    grounds_of,
    is_critical,
    rests_on_a_skip,
    votes_needed,
)
from allheard.core.discussion.wording import opposing, source_note
from allheard.core.result.choices import choices_of
from allheard.core.result.findings import progress_of
from allheard.core.text import count, listed, one_line, some_of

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
        reason = f": {decided.reason}" if decided.reason else ""
        reason += "." * (not reason or reason[-1].isalnum())
        sentences.append(f"{decided.choice.capitalize()}ed by the user{reason}")
    if round_:
        grounds = grounds_of(discussion)
        sentences += _on_the_findings(discussion, verdict, grounds)
        sentences += _on_the_missing(discussion, round_, verdict, grounds.table)
        against = [turn.expert for turn in opposing(discussion, round_)]
        if against and not verdict.vote_passed:
            sentences.append(f"Opposed by {listed(against)}.")
        usual = votes_needed(setup.rules.threshold, verdict.voters)
        if not verdict.vote_passed and not verdict.blocks and usual < verdict.needs > verdict.support:
            why = why_more_votes(discussion)
            sentences.append(f"It needs {verdict.needs} votes, not {usual}, while {why}.")
        sentences += [f"{turn.expert}: {note}." for turn in round_.turns if (note := source_note(turn))]
        later = (task for vote in round_.votes.values() for task in vote.children if task.has_a_voice)
        sentences += [f"{task.label}: {note}." for task in later if (note := source_note(task))]
    if unread := setup.unread:
        names = some_of([f"{each.path} ({each.why})" for each in unread])
        opening = "Accepted unread" if verdict.decision == "approved" else "The panel did not read"
        sentences.append(f"{opening}: {names}.")
    sentences += choices.remarks if (choices := choices_of(discussion)) else ()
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


def why_more_votes(discussion: Discussion) -> str:
    critical = " or ".join(voter for voter in discussion.voters if is_critical(discussion, voter))
    return f"a critical voter ({critical}) objects or is missing"


def _on_the_evidence(discussion: Discussion) -> list[str]:
    gaps = [
        task for task in discussion.tasks.values() if task.failures and not (task.answer or task.withdrawn)
    ]
    counted = (
        (sum(task.kind.asks == "source" for task in gaps), "source", "could not be read"),
        (
            sum(task.kind.answer_is == "judgement" and not task.findings for task in gaps),
            "check",
            "could not be made",
        ),
        (discussion.setup.unseen, "file", "went unseen by the panel"),
    )
    return [f"{count(number, noun)} {fate}." for number, noun, fate in counted if number]


def _on_the_findings(discussion: Discussion, verdict: Verdict, grounds: Grounds) -> list[str]:
    sentences = []
    if progress := progress_of([*discussion.findings.values()]):
        sentences.append(f"Since {listed(discussion.setup.follows)}: {progress}.")
    overruled = [each for each in discussion.findings.values() if each.id in verdict.overruled]
    if overruled := [
        each
        for each in overruled
        if each.blocking_voters or (each.since != "fixed" and each.past != "refuted")
    ]:
        named = [
            f"{each.id} ({one_line(each.best.title.replace('`', ''), 100).rstrip('.')})" for each in overruled
        ]
        sentences.append(f"Called a blocker, and overruled in the checks: {some_of(named)}.")
    for voters, sentence in (
        (grounds.open_checks, "A check or second vote is still missing from {}."),
        (grounds.passed_over, "It goes without the check or second vote of {}."),
        (grounds.taken_to_support, "Taken to support, since the user dismissed their blockers: {}."),
    ):
        sentences += [sentence.format(listed(voters))] if voters else []
    return sentences


def _on_the_missing(discussion: Discussion, round_: Round, verdict: Verdict, table: Ruling) -> list[str]:
    if not verdict.missing:
        return []
    names = listed(verdict.missing)
    if verdict.blocks:
        return [f"Not heard: {names}."]
    if table.reason == "continued":
        return [f"Accepted without {names}, who could change it."]
    if table.decision == "approved" and rests_on_a_skip(discussion):
        skipped = [name for name, turn in round_.votes.items() if turn.skipped]
        return [
            f"It holds only because {listed([n for n in skipped if is_critical(discussion, n)])} was skipped."
        ]
    if table.decision == "approved" and any(turn.kind.raises_findings for turn in round_.turns):
        return [f"Not heard: {names}, who could not outvote it, but might find what the others missed."]
    if table.reason in ("threshold_met", "cannot_pass"):
        return [f"Not heard: {names}, who could not change it."]
    if table.reason == "too_few" and verdict.support >= verdict.needs:
        return [f"Too few voters, or too few critical ones, were heard to decide. Missing: {names}."]
    if verdict.support + len(verdict.missing) == verdict.needs or len(verdict.missing) == 1:
        return [f"It cannot pass without {names}."]
    return [f"Not heard: {names}. Their votes decide it."]
