"""The stages of recovery: which attempt a task has earned next."""

from allheard.core.discussion.events import Step
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.seating import may_ask
from allheard.core.discussion.setup import Expert
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.discussion.verdict import is_critical
from allheard.core.planning.actions import Intent
from allheard.core.recovery.fallback import destination_of
from allheard.core.recovery.policy import Stage, remedy_for

EARLY_STAGES = ("first", "immediate", "fallback")
_MENDED_IN_ANY_STAGE = ("unclear", "context_overflow")
_FIRST = Step()

StandingIn = dict[tuple[int, str], str]
"""It maps a round and an unseated expert to the seat that the expert fills in it, or is about to."""


def is_wanted(discussion: Discussion, task: Task, stage: Stage) -> bool:
    """It tells whether an attempt at this stage is still of use."""
    if task.closed:
        return False
    if stage == "user" or (stage == "first" and not task.failures):
        return True
    if discussion.ended or discussion.setup.origin == "import" or task.carried:
        return False
    return task.kind.wanted(discussion, task, stage)


def early_intent(discussion: Discussion, task: Task, standing_in: StandingIn) -> Intent | None:
    """A person's request, the first attempt, an immediate retry, or the next stand-in."""
    if task.request:
        return Intent(Step("user", stand_in=task.request.stand_in), task.not_before)
    if task.running:
        return None
    if (
        (asked := task.looking_up)
        and may_ask(discussion, task, asked.model)
        and is_wanted(discussion, task, asked.step.stage)
    ):
        return Intent(asked.step, task.not_before)
    if not task.failures:
        return Intent(_FIRST, task.not_before)
    last = task.failures[-1]
    if is_wanted(discussion, task, last.step.stage) and (retry := _retry(discussion, task, last)):
        return retry
    if is_wanted(discussion, task, "fallback") and (
        stand_in := _next_stand_in(discussion, task, standing_in)
    ):
        return Intent(Step("fallback", stand_in=stand_in), task.not_before)
    return None


def earns_a_retry(discussion: Discussion, task: Task, number: int) -> bool:
    """The attempt with this number is the task's last failure, and the same model is to be asked again."""
    last = task.failures[-1] if task.failures else None
    return bool(last and last.number == number and not task.closed and _retry(discussion, task, last))


def _retry(discussion: Discussion, task: Task, last: Attempt) -> Intent | None:
    fault, step = last.fault, last.step
    if fault is None or last.outcome == "held":
        return None
    if step.stand_in and not may_ask(discussion, task, step.stand_in.model):
        return None
    rule = discussion.policy.rule(fault)
    # The count runs on through a change of kind. But a reading in parts is not lost for want of a marker.
    read_in_parts = fault.kind == "unclear" and step.remedy == "condensed" and rule.retries
    if (step.retry >= rule.retries and not read_in_parts) or (
        fault.kind == "context_overflow" and not task.kind.fit
    ):
        return None
    if step.stage not in ("first", "immediate", "user") and fault.kind not in _MENDED_IN_ANY_STAGE:
        return None
    retry, stand_in = step.retry + 1, step.stand_in
    if fault.kind == "tool_failed":
        tools = (*task.seat.chain, None)
        stand_in = tools[step.retry % len(tools)]
    stage: Stage = "immediate" if step.stage == "first" else step.stage
    due = (last.ended or 0) + discussion.policy.pause(fault, retry) * (1 + last.jitter)
    next_step = Step(stage, retry, remedy_for(fault, rule, step.remedy), stand_in, step.after_reset)
    return Intent(next_step, max(due, task.not_before))


def _next_stand_in(discussion: Discussion, task: Task, standing_in: StandingIn) -> Expert | None:
    kind = task.fault.kind if task.fault else None
    if kind in ("human", "stopped", "tool_failed"):
        return None
    tried = [attempt.step.stand_in for attempt in task.failures]
    for stand_in in (*_chosen_before(discussion, task), *task.seat.chain):
        # Asking the archive tells it the address, which only a page that is gone is worth.
        pointless = stand_in.model == "web/archive" and kind != "inaccessible"
        votes_already = (
            task.has_a_voice and standing_in.get((task.round, stand_in.name), task.expert) != task.expert
        )
        allowed = may_ask(discussion, task, stand_in.model)
        if stand_in not in tried and allowed and not pointless and not votes_already:
            return stand_in
    return None


def _chosen_before(discussion: Discussion, task: Task) -> list[Expert]:
    """Whom the user brought in for this seat a round ago, if a chain could have named it."""
    earlier = discussion.tasks.get(f"{task.round - 1}.{task.expert}") if task.is_turn else None
    if earlier is None or earlier.source != "stand_in" or earlier.author in earlier.seat.chain:
        return []
    chosen, panel = earlier.author, [seat.expert for seat in discussion.seats.values()]
    allowed = {destination_of(expert.model) for expert in (*panel, *task.seat.chain)}
    seated = chosen.name != task.expert and chosen.name in discussion.seats
    return [chosen] if destination_of(chosen.model) in allowed and not seated else []


def reset_time(discussion: Discussion, task: Task) -> float | None:
    """When a quota comes back, if that still earns this task an attempt."""
    fault = task.fault
    if fault is None or fault.kind != "quota" or not task.kind.later_passes:
        return None
    used = any(attempt.step.after_reset for attempt in task.failures)
    return None if used or not is_wanted(discussion, task, "final") else fault.reset_at


def critical_first(discussion: Discussion, tasks: list[Task]) -> list[Task]:
    return sorted(tasks, key=lambda task: not (task.is_turn and is_critical(discussion, task.expert)))


def later_intents(
    discussion: Discussion, verdict: Verdict, idle: list[Task], now: float
) -> dict[str, Intent]:
    """The pass at the end of a round and the final one."""
    intents = {}
    for task in idle:
        if intent := _later_intent(discussion, verdict, task, now):
            intents[task.key] = intent
    return intents


def _later_intent(discussion: Discussion, verdict: Verdict, task: Task, now: float) -> Intent | None:
    policy, fault = discussion.policy, task.fault
    if fault is None or not task.kind.later_passes:
        return None
    moving_on = verdict.another_round_due and task.round == len(discussion.rounds) == verdict.round
    held_up = not moving_on or not gate_is_open(verdict)
    undecided = verdict.decision == "incomplete" and verdict.reason not in ("unread", "unsettled")
    decides = undecided and task.has_a_voice and held_up
    patience = _settled_at(discussion) + policy.limits.max_wait if decides else 0
    if (reset := reset_time(discussion, task)) is not None:
        in_time = reset <= max(now, patience)
        return (
            Intent(Step("final", after_reset=True), max(reset, task.not_before), patience)
            if in_time
            else None
        )
    stage = _pass_for(discussion, verdict, task, moving_on) if policy.rule(fault).passes else None
    if stage is None or not is_wanted(discussion, task, stage):
        return None
    return Intent(Step(stage), task.not_before, patience if stage == "final" else 0)


def _pass_for(discussion: Discussion, verdict: Verdict, task: Task, moving_on: bool) -> Stage | None:
    policy = discussion.policy
    had = {attempt.step.stage: attempt for attempt in task.failures if not attempt.step.after_reset}
    if "final" in had:
        return None
    if policy.round_end and "round_end" not in had and (moving_on or not policy.final):
        still_failed = (
            sum(turn.status == "failed" for turn in discussion.rounds[-1].votes.values()) if task.round else 0
        )
        if still_failed * 10 <= verdict.voters * 7:
            return "round_end"
    if not policy.final or (moving_on and gate_is_open(verdict)):
        return None
    # In the last round the two passes are one.
    return (
        None
        if not verdict.another_round_due and "round_end" in had and had["round_end"].was_call
        else "final"
    )


def gate_is_open(verdict: Verdict) -> bool:
    """The quality gate: a round starts by itself only once half of the voters were heard."""
    return len(verdict.missing) * 2 <= verdict.voters


def _settled_at(discussion: Discussion) -> float:
    """The wait for the final pass began at this time."""
    turns = discussion.rounds[-1].turns if discussion.rounds else []
    tasks = (task for turn in turns for task in (turn, *turn.children) if task.has_a_voice)
    ends = (each.ended or 0 for task in tasks for each in task.attempts if each.step.stage != "final")
    return max(ends, default=0)
