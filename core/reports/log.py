"""The entries of `recovery.log`. Only an entry's first line starts with "[", whatever an error says."""

import re
import time
from collections.abc import Iterator

from allheard.core.discussion import events as e
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.discussion.verdict import verdict_of
from allheard.core.recovery.catalog import explain
from allheard.core.recovery.faults import Fault
from allheard.core.result.limitations import limitations_of
from allheard.core.text import one_line, printable

_WIDTH = 2000
_TAG = re.compile(r"\[(?=(?:ERROR|RECOVERY)\])", re.IGNORECASE)
_REMEDIES = {
    "compact": "restart_with_fresh_context",
    "condensed": "retry_with_condensed_context",
    "shorter": "retry_asking_for_less",
    "position": "ask_for_the_position",
    "second_method": "retry_with_second_method",
}
_RETRIES = {
    "rate_limit": "exponential_backoff",
    "spawn_failed": "retry_with_fewer_at_once",
    "resource_exhausted": "cleanup_and_retry",
}


def entries(discussion: Discussion, event: e.Event, stack: str = "") -> str:
    """What the log says about an event that has just been folded in."""
    if isinstance(event, e.Stopped):
        return "".join(_at_the_stop(discussion, event))
    task = discussion.tasks[getattr(event, "task")]  # noqa: B009
    if isinstance(event, e.AttemptFailed | e.TaskHeld | e.FlawFound):
        return _failure(task, task.failures[-1], event.fault, event.at, stack)
    return "".join(line(event.at, text) for text in _steps(discussion, task, event))


def line(at: float, text: str, tag: str = "RECOVERY") -> str:
    return f"[{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(at))}] [{tag}] {_plain(text)}\n"


def recovery(at: float, subject: str, error: str, action: str, outcome: str | None) -> str:
    """This recovery is about no task of a discussion."""
    ending = [f"Task {subject} {outcome}"] if outcome else []
    return "".join(
        line(at, text) for text in (f"Task {subject} error: {error}", f"Action: {action}", *ending)
    )


def without(discussion: str, log: str) -> str:
    """The log without the entries about this discussion."""
    name = re.escape(discussion)
    about = (
        rf'\[[-\d :]+\] \[\w+\] (?:(?:Action: \w+ for )?(?:Task|Discussion) {name}[. ]|Store: .* {name} \(")'
    )
    return "".join(entry for entry in re.split(r"(?m)^(?=\[)", log) if not re.match(about, entry))


def _plain(text: str) -> str:
    return _TAG.sub("[ ", one_line(text, _WIDTH))


def _error(at: float, headline: str, context: str, stack: str) -> str:
    frames = "".join(f"\n  | {_TAG.sub('[ ', each)}" for each in printable(stack).splitlines())
    return f"{line(at, headline, 'ERROR')}Context: {_plain(context)}\nStack:{frames or ' not available'}\n"


def _name(fault: Fault) -> str:
    return f"{fault.kind} ({fault.code})" if fault.code else fault.kind


def _failure(task: Task, attempt: Attempt, fault: Fault, at: float, stack: str) -> str:
    if fault.kind == "human":  # Nothing broke.
        return ""
    message = " ".join([*filter(None, [fault.code]), explain(fault, attempt.model).sentence, fault.detail])
    context = (
        f"{task.kind.purpose}, round {task.round}, expert {task.expert}, model {attempt.model}, "
        f"attempt {attempt.number}, stage {attempt.step.stage}, asked by {task.asked_by}"
        f"{', held back without a call' if attempt.outcome == 'held' else ''}"
    )
    error = _error(at, f"Task {task.id} failed: {message}", context, stack)
    return error + line(at, f"Task {task.id} error: {_name(fault)}")


def _steps(discussion: Discussion, task: Task, event: e.Event) -> Iterator[str]:
    match event:
        case e.HealthChecked(attempt=number, problem=problem):
            found = f"{_name(problem)}: {problem.detail}" if problem else "ok"
            yield f'Task {task.id} HealthCheck(subsystem="{task.attempts[number - 1].model}"): {found}'
        case e.AttemptStarted(step=step, model=model):
            retry = f", retry {step.retry}" if step.retry else ""
            yield f"Action: {_action(task, step)} for Task {task.id} ({model}, stage {step.stage}{retry})"
        case e.Answered():
            for missed in (discussion.tasks[key] for key in task.carries):
                if missed.carried:
                    yield f"Task {missed.id} recovered successfully"
            if task.failures and task.fault and task.fault.kind != "human":
                verified = f"the answer from {task.model} is whole" if task.model else "answered by hand"
                yield f"Task {task.id} verified: {verified}"
                yield f"Task {task.id} recovered successfully"
        case e.Escalated() if (failure := task.own_failure) and failure.fault:
            advice = explain(failure.fault, failure.model, task_id=task.id).next_step
            yield f"Task {task.id} escalated: marked FAILED, and waits in the inbox. {advice}"
        case e.Skipped():
            yield f"Task {task.id} skipped by the user"
        case e.Withdrawn(reason=reason):
            yield f"Task {task.id} no longer needed: {reason}"


def _action(task: Task, step: e.Step) -> str:
    if step.stage == "fallback" and not step.retry:
        return "route_to_fallback"
    if step.stage in ("round_end", "next_round", "final", "user") and not step.retry:
        return "retry_for_the_user" if step.stage == "user" else f"retry_at_{step.stage}"
    fault = task.failures[-1].fault
    return _REMEDIES.get(step.remedy) or _RETRIES.get(fault.kind if fault else "", "retry")


def _at_the_stop(discussion: Discussion, event: e.Stopped) -> Iterator[str]:
    subject = f"Discussion {discussion.id}"
    if event.reason == "error":
        yield _error(event.at, f"{subject} failed: {event.detail}", f"round {len(discussion.rounds)}", "")
    elif event.reason == "crash":
        yield line(event.at, f"{subject} lost its process, and is taken over")
    elif event.reason in ("deadline", "budget"):
        yield line(event.at, f"{subject} reached its {event.reason}")
    elif event.reason == "finished":
        for limitation in limitations_of(discussion, verdict_of(discussion)):
            if limitation.code:
                yield line(event.at, f"{subject} limitation {limitation.code}: {limitation.message}")
