"""`next_actions`: the one function that says what a discussion does next."""

from msgspec.structs import replace

from allheard.core.discussion import events as e
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.seating import may_ask, why_unseated
from allheard.core.discussion.setup import HUMAN
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.discussion.verdict import may_continue, verdict_of
from allheard.core.planning.actions import Call, Health, Intent, Plan
from allheard.core.planning.rounds import progress
from allheard.core.planning.stages import (
    EARLY_STAGES,
    StandingIn,
    critical_first,
    early_intent,
    earns_a_retry,
    is_wanted,
    later_intents,
    reset_time,
)
from allheard.core.recovery.faults import Fault


def next_actions(discussion: Discussion, health: Health, now: float) -> Plan:
    if discussion.state != "running":
        return Plan()
    if cancels := _unwanted_attempts(discussion):
        return Plan(cancels=cancels)
    verdict = verdict_of(discussion)
    unanswered = [task for task in discussion.tasks.values() if not task.closed]
    intents, busy = _intents(discussion, verdict, unanswered, now)
    if events := progress(discussion, verdict, busy, now) or _needless(discussion, unanswered, now):
        return Plan(events)
    if not busy:
        return Plan(_ending(discussion, verdict, unanswered, now))
    deadline = discussion.run_began + discussion.policy.limits.deadline
    if now >= deadline:
        return Plan([e.Stopped(now, "deadline")])
    plan = Plan(wake_at=deadline)
    for task in unanswered:
        if task.key not in busy and _needs_a_person(discussion, task):
            plan.events.append(e.Escalated(now, task.key))
    for key, intent in intents.items():
        _through_the_gate(plan, discussion, discussion.tasks[key], intent, busy, health, now)
    return plan


def next_attempts(discussion: Discussion, now: float) -> dict[str, Intent]:
    """The interfaces show this: the attempt that each waiting task has earned, by key, and when it is due."""
    if discussion.state != "running":
        return {}
    unanswered = [task for task in discussion.tasks.values() if not task.closed]
    return _intents(discussion, verdict_of(discussion), unanswered, now)[0]


def next_reset(discussion: Discussion) -> float | None:
    """The first time at which a quota's return lets a discussion go on."""
    resets = (reset_time(discussion, task) for task in discussion.tasks.values() if task.standing == "open")
    return min((reset for reset in resets if reset is not None), default=None)


def given_verdict(discussion: Discussion, now: float) -> list[e.Event]:
    """The verdict for the record, unless it is the last one again."""
    verdict = verdict_of(discussion)
    unchanged = discussion.verdicts and discussion.verdicts[-1].verdict == verdict
    return [] if unchanged else [e.VerdictGiven(now, verdict)]


def _unwanted_attempts(discussion: Discussion) -> list[tuple[Task, int]]:
    return [
        (task, attempt.number)
        for task in discussion.tasks.values()
        for attempt in task.attempts
        if attempt.outcome == "running" and not _may_run_on(discussion, task, attempt)
    ]


def _may_run_on(discussion: Discussion, task: Task, attempt: Attempt) -> bool:
    if task.closed or not may_ask(discussion, task, attempt.model):
        return False
    later = (each.fault for each in task.failures if each.number > attempt.number)
    if any(fault and fault.kind == "stopped" for fault in later):
        return False
    return attempt.step.stage == "first" or is_wanted(discussion, task, attempt.step.stage)


def _intents(
    discussion: Discussion, verdict: Verdict, unanswered: list[Task], now: float
) -> tuple[dict[str, Intent], Busy]:
    intents: dict[str, Intent] = {}
    busy: dict[str, e.Step] = {}
    standing_in: StandingIn = {}
    if any(task.failures for task in unanswered):
        standing_in, unanswered = _standing_in(discussion), critical_first(discussion, unanswered)
    for task in unanswered:
        if intent := early_intent(discussion, task, standing_in):
            intents[task.key], busy[task.key] = intent, intent.step
            if intent.step.stand_in and intent.step.stand_in.name != task.expert and task.has_a_voice:
                standing_in[task.round, intent.step.stand_in.name] = task.expert
        elif running := task.running:
            busy[task.key] = running[0].step
    settled = not any(
        step.stage in EARLY_STAGES and discussion.tasks[key].kind.holds_up for key, step in busy.items()
    )
    if settled:
        later = later_intents(discussion, verdict, [task for task in unanswered if task.key not in busy], now)
        intents |= later
        busy |= {key: intent.step for key, intent in later.items()}
    return intents, busy


def _standing_in(discussion: Discussion) -> StandingIn:
    # A stand-in that reviews in parts has the seat before the vote itself has any attempt of its own.
    in_parts = {
        (task.round, task.seat.expert.name): task.expert
        for task in discussion.tasks.values()
        if task.part and task.has_a_voice and task.seat.expert.name != task.expert and not task.withdrawn
    }
    return in_parts | {
        (task.round, attempt.step.stand_in.name): task.expert
        for task in discussion.tasks.values()
        if task.has_a_voice
        for attempt in task.attempts
        if attempt.step.stand_in
        and attempt.step.stand_in.name != task.expert
        and (
            attempt.outcome in ("running", "answered")
            or attempt is task.looking_up
            or earns_a_retry(discussion, task, attempt.number)
        )
    }


def _needless(discussion: Discussion, unanswered: list[Task], now: float) -> list[e.Event]:
    return [
        e.Withdrawn(now, task.key, reason)
        for task in unanswered
        if (reason := task.kind.needless(discussion, task) or why_unseated(discussion, task))
    ]


def _needs_a_person(discussion: Discussion, task: Task) -> bool:
    fault = task.fault
    return bool(
        fault and task.standing == "open" and not task.escalated and not discussion.policy.rule(fault).passes
    )


def _through_the_gate(
    plan: Plan, discussion: Discussion, task: Task, intent: Intent, busy: Busy, health: Health, now: float
) -> None:
    """Turn an intent into a call, a wait, or a failed question."""
    step, model = intent.step, task.asked_in(intent.step).model
    if model == HUMAN:
        fault = Fault("human", str(task.question or ""), task.kind.code)
        plan.events.append(e.TaskHeld(now, task.key, step, model, fault))
        return
    if block := health.block(model, now):
        plan.watches_health = True
        if block.state == "half_open":
            return
        if intent.patience is not None:
            worth_waiting = block.until is not None and block.until <= intent.patience
        else:
            worth_waiting = block.state == "throttled"
        if worth_waiting and block.until is not None:
            plan.wake_at = min(plan.wake_at, block.until)
        else:
            plan.events.append(e.TaskHeld(now, task.key, step, model, block.fault))
    elif now < intent.due:
        plan.wake_at, plan.watches_health = min(plan.wake_at, intent.due), True
    elif (task.expert, model) in discussion.windows and step.remedy != "position":
        _call_to_fit(plan, discussion, Call(task, step, model), busy, now)
    else:
        plan.calls.append(Call(task, step, model))


def _call_to_fit(plan: Plan, discussion: Discussion, call: Call, busy: Busy, now: float) -> None:
    task, step = call.task, replace(call.step, remedy="condensed")
    if task.kind.fit is None:
        plan.calls.append(call)
    elif not plan.events:  # Two tasks of one expert must not both open the same parts.
        fitting = task.kind.fit(discussion, task, step, busy, now)
        plan.events += fitting.events
        if fitting.fault:
            plan.events.append(e.TaskHeld(now, task.key, step, call.model, fitting.fault))
        elif fitting.notes is not None:
            plan.calls.append(Call(task, step, call.model, fitting.notes))


def _ending(discussion: Discussion, verdict: Verdict, unanswered: list[Task], now: float) -> list[e.Event]:
    may_accept = discussion.setup.accept_partial and not verdict.vote_passed
    if may_accept and verdict.round and may_continue(discussion):
        return [e.Continued(now, verdict.round, may_start_round=False)]
    waiting = [task for task in unanswered if task.standing == "open" and not task.escalated]
    escalations = [e.Escalated(now, task.key) for task in waiting]
    return [*escalations, *given_verdict(discussion, now), e.Stopped(now, "finished")]
