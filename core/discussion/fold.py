"""The one function from events to state. The dashboard, reports, resume and import all go through it."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from msgspec.structs import replace

from allheard.core.discussion import events as e
from allheard.core.discussion import filing
from allheard.core.discussion.kinds.table import KINDS
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.setup import Seat, Text
from allheard.core.discussion.standings import checkers_of
from allheard.core.discussion.state import Discussion, Round, Source
from allheard.core.discussion.tasks import Attempt, Outcome, Task
from allheard.core.errors import StoreError
from allheard.core.findings.finding import Finding, Raised
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.usage import Usage
from allheard.core.recovery.window import window_after

_Handler = TypeVar("_Handler", bound=Callable[[Discussion, Any], None])
_HANDLERS: dict[type, Callable[[Discussion, Any], None]] = {}


def fold(events: Iterable[e.Event]) -> Discussion:
    remaining = iter(events)
    first = next(remaining, None)
    if not isinstance(first, e.Started):
        raise StoreError("The journal of this discussion has lost its beginning.")
    seats = {seat.expert.name: seat for seat in first.setup.seats}
    discussion = Discussion(
        first.id,
        first.setup,
        first.policy,
        seats,
        first.at,
        first.at,
        first.attended,
        first.at,
        first.setup.limits,
    )
    discussion.settings_file = first.settings_file
    for event in remaining:
        apply(discussion, event)
    return discussion


def apply(discussion: Discussion, event: e.Event) -> None:
    """One step of the fold, in place."""
    _HANDLERS[type(event)](discussion, event)
    discussion.seq += 1
    discussion.updated = max(discussion.updated, event.at)


def crashed(discussion: Discussion) -> e.Stopped:
    """The event that a process which died could not write."""
    return e.Stopped(discussion.updated, "crash")


def _on(event_type: type) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _HANDLERS[event_type] = handler
        return handler

    return register


# Runs


@_on(e.Resumed)
def _resumed(discussion: Discussion, event: e.Resumed) -> None:
    if discussion.stopped_by is not None:
        discussion.run_began = event.at
    discussion.stopped_by, discussion.stop_detail = None, ""
    discussion.policy, discussion.attended = event.policy, event.attended
    discussion.own_limits = discussion.own_limits | event.limits
    if event.settings_file is not None:
        discussion.settings_file = event.settings_file
    if event.afresh:
        discussion.windows.clear()
    if event.new_allowance:
        discussion.spent_before_allowance = discussion.spent
    seats = {seat.expert.name: seat for seat in event.seats}
    for task in discussion.tasks.values():
        if task.answer is None and task.seat == discussion.seats.get(task.expert):
            task.seat = seats[task.expert]
    discussion.reseated |= seats != discussion.seats
    discussion.seats = seats


@_on(e.Stopped)
def _stopped(discussion: Discussion, event: e.Stopped) -> None:
    discussion.earlier_runs = discussion.elapsed(event.at)
    discussion.stopped_by, discussion.stop_detail = event.reason, event.detail
    for task in discussion.tasks.values():
        for attempt in task.running:
            _dropped(discussion, e.AttemptDropped(event.at, task.key, attempt.number, "interrupted"))


@_on(e.Slept)
def _slept(discussion: Discussion, event: e.Slept) -> None:
    discussion.run_began = min(event.at, discussion.run_began + event.seconds)


# Tasks and their attempts


@_on(e.TaskOpened)
def _opened(discussion: Discussion, event: e.TaskOpened) -> None:
    seat: Seat = event.seat or discussion.seats[event.expert]
    task = discussion.tasks[event.task] = Task(
        f"{discussion.id}.{event.task}",
        event.task,
        KINDS[event.kind],
        event.round,
        event.expert,
        seat,
        event.at,
        event.asked_by,
        event.question,
        event.subject,
        event.carries,
        event.not_before,
        event.parent,
        event.part,
        event.findings,
        event.blockers,
    )
    if event.parent in discussion.tasks:
        discussion.parent_of(task).children.append(task)
    if task.is_turn:
        while len(discussion.rounds) < event.round:
            discussion.rounds.append(Round(len(discussion.rounds) + 1))
        round_ = discussion.rounds[event.round - 1]
        if task.is_lead:
            round_.lead = task
        else:
            round_.votes[event.expert] = task


def _add_attempt(task: Task, at: float, step: e.Step, model: str) -> Attempt:
    attempt = Attempt(len(task.attempts) + 1, step, model, at)
    task.attempts.append(attempt)
    task.escalated = False
    if step.stage == "user" and step.retry == 0:
        task.request = None
    return attempt


def _end_attempt(
    discussion: Discussion, attempt: Attempt, outcome: Outcome, at: float, usage: Usage | None
) -> None:
    attempt.outcome, attempt.ended, attempt.usage = outcome, at, usage
    if usage and usage.cost:
        discussion.spent += usage.cost


def _fail_without_call(task: Task, attempt: Attempt, outcome: Outcome, fault: Fault) -> None:
    attempt.outcome, attempt.ended, attempt.fault = outcome, attempt.started, fault
    task.failures.append(attempt)


@_on(e.AttemptStarted)
def _attempt_started(discussion: Discussion, event: e.AttemptStarted) -> None:
    attempt = _add_attempt(discussion.tasks[event.task], event.at, event.step, event.model)
    attempt.system, attempt.prompt_parts = event.system, event.prompt


@_on(e.AttemptFailed)
def _failed(discussion: Discussion, event: e.AttemptFailed) -> None:
    task = discussion.tasks[event.task]
    attempt = task.attempts[event.attempt - 1]
    _end_attempt(discussion, attempt, "failed", event.at, event.usage)
    attempt.fault, attempt.partial = event.fault, event.partial
    attempt.began, attempt.jitter = event.began, event.jitter
    task.failures.append(attempt)
    if event.fault.kind == "context_overflow":
        reader = (task.expert, attempt.model)
        refused = len(attempt.system) + sum(map(len, attempt.prompt_parts))
        discussion.windows[reader] = window_after(event.fault, refused, discussion.windows.get(reader))


@_on(e.AttemptDropped)
def _dropped(discussion: Discussion, event: e.AttemptDropped) -> None:
    task = discussion.tasks[event.task]
    attempt = task.attempts[event.attempt - 1]
    _end_attempt(discussion, attempt, "dropped", event.at, event.usage)
    attempt.dropped = event.reason
    task.not_before = event.not_before
    step = attempt.step
    if step.stage == "user" and step.retry == 0 and event.reason != "not_needed" and not task.closed:
        task.request = task.request or e.RetryRequested(event.at, task.key, step.stand_in)


@_on(e.LookedUp)
def _looked_up(discussion: Discussion, event: e.LookedUp) -> None:
    attempt = discussion.tasks[event.task].attempts[event.attempt - 1]
    _end_attempt(discussion, attempt, "looked_up", event.at, event.usage)
    attempt.look_up, attempt.began = event, event.began


@_on(e.TaskHeld)
def _held(discussion: Discussion, event: e.TaskHeld) -> None:
    task = discussion.tasks[event.task]
    _fail_without_call(task, _add_attempt(task, event.at, event.step, event.model), "held", event.fault)


@_on(e.FlawFound)
def _flaw_found(discussion: Discussion, event: e.FlawFound) -> None:
    task = discussion.tasks[event.task]
    attempt = _add_attempt(task, event.at, e.Step(), task.seat.expert.model)
    _fail_without_call(task, attempt, "flawed", event.fault)


@_on(e.PartsJoined)
def _parts_joined(discussion: Discussion, event: e.PartsJoined) -> None:
    _add_attempt(discussion.tasks[event.task], event.at, event.step, event.model).joins_parts = True


@_on(e.HealthChecked)
def _health_checked(discussion: Discussion, event: e.HealthChecked) -> None:
    discussion.tasks[event.task].attempts[event.attempt - 1].health = event


@_on(e.Escalated)
def _escalated(discussion: Discussion, event: e.Escalated) -> None:
    discussion.tasks[event.task].escalated = True


# Answers


@_on(e.Answered)
def _answered(discussion: Discussion, event: e.Answered) -> None:
    task = discussion.tasks[event.task]
    if event.attempt is not None:
        task.answered_by = task.attempts[event.attempt - 1]
        task.answered_by.began = event.began
        _end_attempt(discussion, task.answered_by, "answered", event.at, event.usage)
    task.answer, task.answered_at, task.request = event.answer, event.at, None
    task.answered_seq = discussion.seq
    task.skipped = task.withdrawn = False
    for missed in (discussion.tasks[key] for key in task.carries):
        missed.carried = missed.carried or not missed.closed
    task.kind.take_effect(discussion, task, event.answer)


@_on(e.Marked)
def _marked(discussion: Discussion, event: e.Marked) -> None:
    task = discussion.tasks[event.task]
    if task.answer:
        task.answer, task.marked = replace(task.answer, text=event.text), True


@_on(e.SourceAdded)
def _source_added(discussion: Discussion, event: e.SourceAdded) -> None:
    discussion.sources[event.number] = Source(event.number, event.kind, event.name, event.text, event.task)


# What a person does


@_on(e.RetryRequested)
def _retry_requested(discussion: Discussion, event: e.RetryRequested) -> None:
    task = discussion.tasks[event.task]
    task.request, task.skipped, task.not_before = event, False, 0


@_on(e.Skipped)
def _skipped(discussion: Discussion, event: e.Skipped) -> None:
    task = discussion.tasks[event.task]
    task.skipped, task.skip_reason, task.request = True, event.reason, None


@_on(e.Withdrawn)
def _withdrawn(discussion: Discussion, event: e.Withdrawn) -> None:
    task = discussion.tasks[event.task]
    task.withdrawn, task.skip_reason, task.request = True, event.reason, None
    if task.is_lead and discussion.rounds[-1].turns == [task]:
        discussion.rounds.pop()


@_on(e.Reopened)
def _reopened(discussion: Discussion, event: e.Reopened) -> None:
    task = discussion.tasks[event.task]
    task.skipped, task.withdrawn, task.skip_reason = False, False, ""
    if task.is_lead and task.round > len(discussion.rounds):
        discussion.rounds.append(Round(task.round, task))


@_on(e.Continued)
def _continued(discussion: Discussion, event: e.Continued) -> None:
    round_ = discussion.rounds[event.round - 1]
    round_.continued = True
    round_.past_gate = round_.past_gate or event.may_start_round
    for task in (child for turn in round_.turns for child in turn.children):
        task.passed_over = task.answer is None


@_on(e.Ended)
def _ended(discussion: Discussion, event: e.Ended) -> None:
    discussion.ended = True


@_on(e.RoundAdded)
def _round_added(discussion: Discussion, event: e.RoundAdded) -> None:
    discussion.added_rounds.append(event)
    discussion.ended = False


@_on(e.NoteAdded)
def _note_added(discussion: Discussion, event: e.NoteAdded) -> None:
    last = discussion.rounds[-1] if discussion.rounds else None
    lead_still_to_ask = last and last.lead and last.lead.answer is None and not last.lead.running
    discussion.notes.append((len(discussion.rounds) + (not lead_still_to_ask), event))


@_on(e.Decided)
def _decided(discussion: Discussion, event: e.Decided) -> None:
    discussion.decision = event


@_on(e.BlockersFiled)
def _blockers_filed(discussion: Discussion, event: e.BlockersFiled) -> None:
    task = discussion.tasks[event.task]
    task.early_blockers += zip(event.filed, event.reports, strict=True)
    filing.enter(discussion, task, Answer(Text(), reports=event.reports, filed=event.filed), event.model)


@_on(e.FindingsCarried)
def _findings_carried(discussion: Discussion, event: e.FindingsCarried) -> None:
    discussion.carried, discussion.last_finding = event, event.last_number
    for each in event.findings:
        finding = Finding(each.number, [Raised(each.expert, each.model, each.report)], past=each.past)
        finding.past_reason = each.reason
        if each.past == "dismissed":
            finding.ruling, finding.ruling_reason = "dismissed", each.reason
        finding.weigh({})
        discussion.findings[each.number] = finding


@_on(e.FindingRuled)
def _finding_ruled(discussion: Discussion, event: e.FindingRuled) -> None:
    finding = discussion.findings[event.finding]
    finding.ruling, finding.ruling_reason = event.ruling, event.reason
    finding.weigh(checkers_of(discussion))


@_on(e.LimitationNoted)
def _limitation_noted(discussion: Discussion, event: e.LimitationNoted) -> None:
    discussion.noted.append(event.limitation)


@_on(e.VerdictGiven)
def _verdict_given(discussion: Discussion, event: e.VerdictGiven) -> None:
    discussion.verdicts.append(event)
