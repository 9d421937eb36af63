"""A task's attempts, each failure with the five steps of the recovery protocol."""

from typing import Literal, NamedTuple

from allheard.core.discussion.events import DropReason
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.discussion.kinds.fetch import ARCHIVE
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Weight
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.recovery.catalog import Explanation, Keys, explain
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import Remedy, Stage
from allheard.core.text import one_line

STAGE_WORDS: dict[Stage, str] = {
    "first": "first attempt",
    "immediate": "immediate retry",
    "fallback": "fallback",
    "round_end": "retry at the end of the round",
    "next_round": "taken along to the next round",
    "final": "final pass",
    "user": "on a person's request",
}
_REMEDIES: dict[Remedy, str] = {
    "compact": "with a fresh, compact context",
    "condensed": "with the context condensed",
    "shorter": "asking for a shorter answer",
    "position": "asking for the position alone",
    "second_method": "with a second method",
}
_DROPS: dict[DropReason, str] = {
    "not_needed": "no longer needed",
    "breaker": "held back by a breaker",
    "sleep": "cut off while the machine slept",
    "interrupted": "interrupted",
}
_IMPACTS: dict[Weight, str] = {
    "decides": "Its answer could decide the verdict.",
    "critical": "A critical role was not heard, though its vote would not change the verdict.",
    "normal": "Its answer would not change the verdict.",
    "superseded": "None on the verdict, which rests on another round.",
}


class ProtocolStep(NamedTuple):
    name: Literal["logged", "health check", "table", "verified", "escalated"]
    text: str


class AttemptRecord(NamedTuple):
    attempt: Attempt
    how: str
    """It reads like "immediate retry 2, with a fresh, compact context"."""
    result: str
    """It gives the outcome in a few words."""
    steps: tuple[ProtocolStep, ...]
    """A fault has all five, and any other outcome none."""


def attempt_history(discussion: Discussion, task: Task) -> list[AttemptRecord]:
    """The oldest comes first. An answer by hand is no attempt."""
    return [
        AttemptRecord(each, how_asked(each), result_of(each), _steps(discussion, task, each))
        for each in task.attempts
    ]


def impact_of(task: Task, failed: FailedQuestion) -> str:
    """Only votes can be counted out. What a source or a check would have changed, nobody can know."""
    if task.kind.raises_findings and failed.severity in ("critical", "normal"):
        return "Its vote would not change the verdict, but it might find what the others missed."
    if not task.kind.holds_up:
        return "None on the verdict: a side question is no vote."
    if not task.is_turn and failed.severity == "normal":
        return "Unknown: the panel went on without it."
    return _IMPACTS[failed.severity]


def explanation_of(task: Task, keys: Keys | None = None) -> Explanation | None:
    """It says why a task failed and what to do, and how it went if another was asked last."""
    if not (failure := task.own_failure) or not failure.fault:
        return None
    told = explain(
        failure.fault, failure.model, task_id=task.id, keys=keys, imported=task.seat.expert.is_imported
    )
    if (last := task.failures[-1]) is failure or not last.fault:
        return told
    who = "The archive" if last.model == ARCHIVE.model else last.model
    too = f"{who} failed too: {explain(last.fault, last.model).label}."
    return Explanation(told.label, f"{told.sentence} {too}", told.next_step)


def how_asked(attempt: Attempt) -> str:
    step = attempt.step
    words = "retry after the limit was reset" if step.after_reset else STAGE_WORDS[step.stage]
    if step.retry:
        words += f" {step.retry}" if step.stage == "immediate" else f", retry {step.retry}"
    if step.stand_in:
        words += f", stand-in {step.stand_in.model}"
    return f"{words}, {_REMEDIES[step.remedy]}" if step.remedy in _REMEDIES else words


def result_of(attempt: Attempt) -> str:
    if attempt.fault:
        label = explain(attempt.fault, attempt.model).label
        return f"{label} (no call made)" if attempt.outcome == "held" else label
    if attempt.look_up:
        return "a look-up"
    return _DROPS[attempt.dropped] if attempt.dropped else attempt.outcome


def following_attempt(task: Task, attempt: Attempt) -> Attempt | None:
    """A look-up only interrupts an attempt, which the next one carries on."""
    later = [each for each in task.attempts[attempt.number :] if not each.dropped]
    return next((each for each in later if not each.look_up or each is later[-1]), None)


def _steps(discussion: Discussion, task: Task, attempt: Attempt) -> tuple[ProtocolStep, ...]:
    if (fault := attempt.fault) is None:
        return ()
    following = following_attempt(task, attempt)
    name = f"{fault.code} {fault.kind}" if fault.code else fault.kind
    said = one_line(fault.detail, 400) or explain(fault, attempt.model).sentence
    return (
        ProtocolStep("logged", f"{name}: {said}"),
        ProtocolStep("health check", _health(attempt)),
        ProtocolStep("table", _table(discussion, attempt, fault, following)),
        ProtocolStep("verified", _verified(task, following)),
        ProtocolStep("escalated", _escalated(task, following)),
    )


def _health(attempt: Attempt) -> str:
    if attempt.health is None:
        return "None was made."
    problem = attempt.health.problem
    return f"Failed. {explain(problem, attempt.model).sentence}" if problem else "It found no problem."


def _table(discussion: Discussion, attempt: Attempt, fault: Fault, following: Attempt | None) -> str:
    retries = discussion.policy.rule(fault).retries
    said = f"Up to {retries} immediate {'retry' if retries == 1 else 'retries'}."
    if discussion.setup.origin == "import" and attempt.step.stage == "first":
        said = "An imported turn is retried only on request."
    elif attempt.outcome == "held" or not retries:
        said = "No immediate retry."
    if following is None:
        return said
    waited = following.started - (attempt.ended or attempt.started)
    return f"{said} Next{f', after {waited:,.1f} s' if waited >= 0.05 else ''}: {how_asked(following)}."


def _verified(task: Task, following: Attempt | None) -> str:
    if following and following.outcome == "running":
        return f"Attempt {following.number} is running."
    if following and following.outcome == "answered":
        return f"Yes: attempt {following.number} gave a whole answer."
    if following:
        return f"No: attempt {following.number} ended with {result_of(following)}."
    if task.answer:
        return "It was answered by hand." if task.source == "manual" else "Yes: another attempt answered."
    return "Yes: the expert answered in a later round." if task.carried else "No: there is no answer."


def _escalated(task: Task, following: Attempt | None) -> str:
    if following:
        asked = following.step.stage == "user" and not following.step.retry
        return "A person took over." if asked else "Not needed: recovery went on."
    if task.standing == "open":
        return "Yes: it waits in the inbox." if task.escalated else "Not yet: it may still be recovered."
    if task.standing == "skipped":
        return f"It was {'skipped' if task.skipped else 'withdrawn'}. {task.skip_reason}".strip()
    return "A person took over." if task.source == "manual" else "Not needed."
