"""What to notice and what to try, at each point of the drill."""

from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import verdict_of

_RESCUED = {
    "expert": "The retry worked, and no other call was repeated.",
    "stand_in": "The stand-in's vote counts, and is labelled.",
    "manual": "Your vote counts, and is labelled as given by hand.",
}


def hint(discussion: Discussion) -> str:
    """One or two sentences that fit two lines of a small terminal. "{retry}" stands for that key."""
    if discussion.setup.mode == "review":
        return _on_the_review(discussion)
    if discussion.voted_round is None:
        return "These experts are scripted: no model is called, and nothing is kept. Three things will fail."
    turn, verdict = discussion.tasks.get("2.reviewer"), verdict_of(discussion)
    if turn is None or turn.status == "pending":
        return _before_the_rescue(discussion)
    if turn.answer:
        rescued = f"{_RESCUED[turn.source]} " if turn.failures else ""
        return f"{rescued}Next, {{new}} plays a short review. {{quit}} leaves the drill."
    if turn.running:
        return "Only the failed question is asked again."
    if verdict.provisional:
        return "Approved, but only provisionally: reviewer was not heard. {retry} asks it, and {quit} leaves."
    if turn.skipped:
        return "Skipped: the vote stays missing, on record. Press {continue} to go on, or {unskip} to undo."
    if len(discussion.rounds) > turn.round:
        return "It has moved on, and reviewer's new turn takes the missed one along. {quit} leaves."
    return (
        "Your turn: a filter stopped reviewer, whose vote decides. Try {retry} to retry, {another} to ask "
        "another, {manual} to answer yourself, {skip} to skip or {continue} to continue."
    )


def _on_the_review(discussion: Discussion) -> str:
    if any(finding.ruling for finding in discussion.findings.values()):
        return (
            "Your ruling is on record, and the verdict follows it. {unskip} takes it back, and {quit} leaves."
        )
    if not discussion.tasks_of("check"):
        return "Four scripted experts review a change, each alone. Their findings fill in beside the code."
    if discussion.state == "running":
        return "Two blockers have one voter each. They are not outvoted: the others now try to refute them."
    return (
        "Only coder saw the double charge, and the checks confirmed it. They refuted the leak. "
        "{next} goes to the next finding, {dismiss} dismisses one, and {quit} leaves."
    )


def _before_the_rescue(discussion: Discussion) -> str:
    if len(discussion.rounds) > 1:
        return "The proposal was opposed, so the lead revises it. The new version gets a new vote."
    if discussion.state == "finished":
        return "The discussion has ended. {quit} leaves the drill."
    faults = [task.own_failure for task in discussion.tasks.values() if task.own_failure]
    latest = max(faults, key=lambda attempt: attempt.ended or 0, default=None)
    if latest is None or latest.fault is None:
        return "The lead has proposed. The other three now vote at once, and do not see each other's answers."
    if latest.fault.kind == "quota":
        return "security hit its usage limit. The breaker is open until the reset, and a stand-in answers."
    return "coder's answer was cut off. Half an answer is no vote, so it is asked again by itself."
