"""A headless discussion as it goes, in plain words on standard error."""

import sys
from collections.abc import Iterator, Sequence

from allheard.core.recovery.catalog import explain
from allheard.core.result.reads import reads_in_words
from allheard.core.surface import (
    POSITION_WORDS,
    Discussion,
    Fault,
    Preflight,
    Task,
    next_attempts,
    option_name,
    source_note,
)
from allheard.core.surface import events as e
from allheard.core.text import count, duration, listed, one_line, size
from allheard.tui.cli.output import fitted, tell

_NAMED = 20
_STAGES = {
    "round_end": "one more try at the end of the round",
    "final": "one last try",
    "user": "asking again",
}
_REMEDIES = {
    "compact": ", with a compact context",
    "condensed": ", with the context condensed",
    "shorter": ", asking for a shorter answer",
    "position": ", asking for the position alone",
    "second_method": ", with a second method",
}
_COLOURS = {e.AttemptFailed: "red", e.TaskHeld: "red", e.FlawFound: "yellow", e.Escalated: "yellow"}


def tell_preflight(preflight: Preflight) -> None:
    tell(preflight.destinations)
    for title, items in (("Sources", preflight.sources), ("Left out", preflight.left_out)):
        if items:
            more = [f"and {len(items) - _NAMED:,} more"] if len(items) > _NAMED else []
            tell("\n  ".join([f"{title}:", *(one_line(item, 300) for item in items[:_NAMED]), *more]))
    tell(" ".join([preflight.cost, *preflight.rules]))
    for warning in preflight.warnings:
        tell(warning, "yellow")


def tell_events(discussion: Discussion, events: Sequence[e.Event]) -> None:
    """`discussion` has all of them folded in, and perhaps more."""
    for event in events:
        for line in _lines(discussion, event):
            clock = duration(event.at - discussion.run_began)
            tell(fitted(f"{clock:>5}  ", one_line(line, 400), sys.stderr), _COLOURS.get(type(event), ""))


def tell_waits(discussion: Discussion, told: set[str], now: float) -> None:
    """The wait before a last try is long and has no event. `told` keeps it to once a task."""
    if any(task.standing == "open" for task in discussion.tasks.values()):
        for key, intent in next_attempts(discussion, now).items():
            if intent.patience and key not in told:
                told.add(key)
                label, most = discussion.tasks[key].label, duration(intent.patience - now)
                news = f"{label}: the verdict depends on it, so a last try waits up to {most}."
                tell(f"{duration(now - discussion.run_began):>5}  {one_line(news)}", "yellow")


def _lines(discussion: Discussion, event: e.Event) -> Iterator[str]:
    match event:
        case e.Started() | e.Resumed():
            seats = ", ".join(f"{name} ({seat.expert.model})" for name, seat in discussion.seats.items())
            yield f"Discussion {discussion.id}: {seats}"
        case e.TaskOpened():
            yield from _opening(discussion, discussion.tasks[event.task])
        case e.Continued():
            yield f"Going on without the missing in round {event.round}."
        case e.Stopped(reason="deadline" | "budget"):
            yield f"Interrupted at its {event.reason}. {event.detail}"
        case e.Slept():
            yield f"The machine slept for {duration(event.seconds)}. Unfinished calls are made again."
        case e.LimitationNoted() if event.limitation.code or event.at > discussion.started:
            yield " ".join(filter(None, (event.limitation.code, event.limitation.message)))
        case _ if (task := discussion.tasks.get(getattr(event, "task", ""))) and (news := _news(task, event)):
            yield f"{task.label}: {news}"


def _opening(discussion: Discussion, task: Task) -> Iterator[str]:
    if task.is_lead:
        verb = "writes" if task.round == 1 else "revises"
        yield f"Round {task.round} of at most {discussion.rounds_allowed}: {task.expert} {verb} the proposal."
    elif task.is_vote and task.expert == discussion.voters[0]:
        opening = f"Round {task.round}: asking" if discussion.lead else "Asking"
        yield f"{opening} {listed(discussion.voters)} for their votes."
    elif not task.is_turn and task.kind.asks != "user" and not task.part:
        yield f"{task.label}: {'fetching' if task.kind.asks == 'source' else 'asking'}."


def _news(task: Task, event: e.Event) -> str:
    match event:
        case e.AttemptStarted():
            return _attempt(event.step, event.model, task)
        case e.AttemptFailed():
            explanation = explain(event.fault, task.attempts[event.attempt - 1].model)
            return f"failed ({event.fault.code or explanation.label}). {explanation.sentence}"
        case e.TaskHeld() if event.fault.kind not in ("human", "stopped", "context_overflow", "config"):
            return f"not asked, since the breaker is open. {_fault(event.fault, event.model)}"
        case e.TaskHeld():
            return _fault(event.fault, event.model)
        case e.FlawFound():
            return _fault(event.fault, task.seat.expert.model)
        case e.Answered():
            return _answer(task, event)
        case e.LookedUp():
            return f"looked up {reads_in_words(event.reads)}."
        case e.Escalated():
            return f"in the inbox as {task.id}."
        case e.Skipped():
            return "skipped."
        case e.Reopened():
            return "open again."
    return ""


def _attempt(step: e.Step, model: str, task: Task) -> str:
    remedy = _REMEDIES.get(step.remedy, "")
    if step.retry:
        return f"retry {step.retry}{remedy}."
    if step.stand_in:
        who = model if step.stand_in.name == task.expert else f"{step.stand_in.name} ({model})"
        return f"asking the stand-in {who}{remedy}."
    return f"{_STAGES[step.stage]}{remedy}." if step.stage in _STAGES else ""


def _fault(fault: Fault, model: str) -> str:
    return explain(fault, model).sentence + (f" ({fault.code})" if fault.code else "")


def _answer(task: Task, event: e.Answered) -> str:
    answer = event.answer
    if task.kind.asks == "source":
        return f"read {size(len(answer.text.encode()))}."
    notes = [source_note(task), f"after {count(task.calls, 'call')}" if task.calls > 1 else ""]
    how = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    said = [
        POSITION_WORDS[answer.position] if answer.position else "",
        option_name(answer.choice) if answer.choice else "",
        count(len(answer.reports), "finding") if answer.reports else "",
        *(
            f"F{number} {opinion.word}"
            for number, opinion in answer.opinions.items()
            if number in task.findings
        ),
    ]
    what = ", ".join(filter(None, said)) or "answered"
    return f"{what}{how}" + (f" - {one_line(answer.reason, 160)}" if answer.reason else "")
