"""A discussion in brief, for lists, and as the JSON object that commands print."""

from typing import Any

from msgspec import Struct, to_builtins

from allheard.core.discussion.cost import cost_of
from allheard.core.discussion.events import StopReason
from allheard.core.discussion.inbox import FailedQuestion, failed_questions
from allheard.core.discussion.limitations import limitations_of
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.setup import Mode, Origin
from allheard.core.discussion.state import Discussion, State
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import verdict_of
from allheard.core.discussion.wording import verdict_line


class Summary(Struct, frozen=True):
    id: str
    title: str
    state: State
    stopped_by: StopReason | None
    mode: Mode
    origin: Origin
    verdict: Verdict
    round: int
    rounds_allowed: int
    open_questions: int
    needs_you: bool
    """An open question is past automatic recovery."""
    cost: float
    started: float
    updated: float


def summary_of(discussion: Discussion, verdict: Verdict) -> Summary:
    still_open = [task for task in discussion.tasks.values() if task.standing == "open"]
    return Summary(
        discussion.id,
        discussion.setup.title,
        discussion.state,
        discussion.stopped_by,
        discussion.setup.mode,
        discussion.setup.origin,
        verdict,
        len(discussion.rounds),
        discussion.rounds_allowed,
        len(still_open),
        any(task.escalated for task in still_open),
        discussion.spent,
        discussion.started,
        discussion.updated,
    )


def as_json(discussion: Discussion, *, rounds: bool = True) -> dict[str, Any]:
    """Plain values only, ready for any JSON encoder."""
    verdict, setup, decision = verdict_of(discussion), discussion.setup, discussion.decision
    fields: dict[str, Any] = {
        "id": discussion.id,
        "question": str(discussion.question),
        "state": discussion.state,
        "stopped_by": discussion.stopped_by,
        "mode": setup.mode,
        "type": setup.rules.name,
        "started": discussion.started,
        "verdict": _verdict_json(verdict),
        "summary": verdict_line(verdict),
        "verdicts_given": [{"at": given.at, **_verdict_json(given.verdict)} for given in discussion.verdicts],
        "user_decision": decision and {"choice": decision.choice, "reason": decision.reason},
        "claimed": setup.claimed,
        "cost": to_builtins(cost_of(discussion.tasks.values())),
        "failed_questions": [failed_question_json(item) for item in failed_questions(discussion, verdict)],
        "left_out": [each.as_json() for each in setup.left_out],
        "limitations": to_builtins(limitations_of(discussion, verdict)),
    }
    if rounds:
        fields |= _in_full(discussion)
    return fields


def failed_question_json(failed: FailedQuestion) -> dict[str, Any]:
    explanation = failed.explain()
    return {
        "id": failed.id,
        "round": failed.round,
        "expert": failed.expert,
        "kind": failed.fault.kind,
        "code": failed.fault.code,
        "message": explanation.sentence,
        "status": failed.status,
        "stage": failed.stage,
        "next_step": explanation.next_step if failed.status == "open" else None,
        "detail": failed.fault.detail,
        "reset_at": failed.fault.reset_at,
        "discussion": failed.discussion,
        "purpose": failed.purpose,
        "role": failed.role,
        "model": failed.model,
        "asked_by": failed.asked_by,
        "severity": failed.severity,
        "attempts": failed.attempts,
    }


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {**to_builtins(verdict), "missing": list(verdict.missing)}


def _in_full(discussion: Discussion) -> dict[str, Any]:
    setup = discussion.setup
    return {
        "duration": round(discussion.elapsed(discussion.updated), 3),
        "strict": setup.strict,
        "unread_accepted": bool(setup.unread) and discussion.accepts_unread,
        "ended": discussion.ended,
        "rules": {
            **to_builtins(setup.rules),
            "critical_roles": list(setup.rules.critical_roles),
            "rounds": discussion.rounds_allowed,
        },
        "experts": [
            {"name": name, "role": seat.expert.role, "model": seat.expert.model}
            for name, seat in discussion.seats.items()
        ],
        "sources": [
            {
                "number": source.number,
                "kind": source.kind,
                "name": source.name,
                "characters": None if source.text is None else len(source.text),
                "grade": to_builtins(source.grade),
            }
            for source in discussion.sources.values()
        ],
        "rounds": [
            {"number": each.number, "continued": each.continued, "turns": [*map(_task_json, each.turns)]}
            for each in discussion.rounds
        ],
        "other_tasks": [
            {"purpose": task.purpose, "round": task.round, "asked_by": task.asked_by, **_task_json(task)}
            for task in discussion.tasks.values()
            if task.purpose not in ("turn", "fetch", "condense")
        ],
    }


def _task_json(task: Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "expert": task.expert,
        "status": task.status,
        "position": task.position,
        "text": str(task.answer.text) if task.answer else None,
        "source": task.source,
        "model": task.model,
        "attempts": task.calls,
        "reason": task.answer.reason if task.answer else task.skip_reason,
        "question": task.question and str(task.question),
        "partial": str(task.partial) if task.partial and not task.answer else None,
        "cost": to_builtins(cost_of([task])),
    }
