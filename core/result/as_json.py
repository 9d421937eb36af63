"""The result as the JSON object that commands print."""

from typing import Any

from msgspec import to_builtins

from allheard.core.discussion.cost import cost_of
from allheard.core.discussion.inbox import FailedQuestion, failed_questions
from allheard.core.discussion.outcome import Answer, Verdict
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.findings.finding import Finding
from allheard.core.result.points import Point
from allheard.core.result.reads import reads_json
from allheard.core.result.result import Result


def as_json(discussion: Discussion, *, rounds: bool = True) -> dict[str, Any]:
    """It holds plain values only, ready for any JSON encoder."""
    result = Result(discussion)
    verdict, setup, decision = result.verdict, discussion.setup, discussion.decision
    fields: dict[str, Any] = {
        "id": discussion.id,
        "question": str(discussion.question),
        "state": discussion.state,
        "stopped_by": discussion.stopped_by,
        "mode": setup.mode,
        "type": setup.rules.name,
        "started": discussion.started,
        "verdict": _verdict_json(verdict),
        "summary": result.headline,
        "caveats": result.caveats,
        "title": setup.title,
        "about": setup.about and str(setup.about),
        "change": setup.change
        and {name: getattr(setup.change, name) for name in ("repository", "branch", "base", "head")},
        "follows": list(setup.follows),
        **_choices_json(result),
        "verdicts_given": [{"at": given.at, **_verdict_json(given.verdict)} for given in discussion.verdicts],
        "user_decision": decision and {"choice": decision.choice, "reason": decision.reason},
        "claimed": setup.claimed,
        "cost": to_builtins(result.cost),
        "failed_questions": [failed_question_json(item) for item in failed_questions(discussion, verdict)],
        "left_out": [each.as_json() for each in setup.left_out],
        "repo_revision": setup.repository and setup.repository.revision,
        "reads": reads_json(discussion),
        "limitations": to_builtins(result.limitations),
    }
    if rounds:
        fields |= _in_full(result)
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


def _choices_json(result: Result) -> dict[str, Any]:
    tallies = result.choices.tallies if result.choices else []
    return {
        "options": list(result.discussion.setup.options),
        "choices": [
            {"option": option, "experts": [task.expert for task in choosers]}
            for option, choosers in tallies
            if choosers
        ],
        "proposed_option": result.choices and result.choices.proposed,
    }


def _verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in to_builtins(verdict).items()
    }


def _in_full(result: Result) -> dict[str, Any]:
    discussion, setup = result.discussion, result.discussion.setup
    return {
        "recommendation": result.recommendation or None,
        "findings": findings_json(result),
        "duration": round(discussion.elapsed(discussion.updated), 3),
        "background": setup.background and str(setup.background),
        "notes": [{"round": number, "text": str(note.text)} for number, note in discussion.notes],
        "unseen": setup.unseen,
        "carried": [to_builtins(each) for each in discussion.carried.findings] if discussion.carried else [],
        "answers_objections": setup.answers_objections,
        "strict": setup.strict,
        "unread_accepted": bool(setup.unread) and discussion.accepts_unread,
        "ended": discussion.ended,
        "rules": {
            **to_builtins(setup.rules),
            "critical_roles": list(setup.rules.critical_roles),
            "rounds": discussion.rounds_allowed,
        },
        "experts": [
            {
                "name": name,
                "role": seat.expert.role,
                "model": seat.expert.model,
                "prompt": str(seat.expert.prompt),
            }
            for name, seat in discussion.seats.items()
        ],
        "sources": [
            {
                "number": source.number,
                "kind": source.kind,
                "name": source.name,
                "characters": None if source.text is None else len(source.text),
                "grade": to_builtins(source.grade),
                "text": source.text and str(source.text),
            }
            for source in discussion.sources.values()
        ],
        "rounds": [
            {"number": each.number, "continued": each.continued, "turns": [*map(_task_json, each.turns)]}
            for each in discussion.rounds
        ],
        "other_tasks": [
            {"purpose": task.kind.purpose, "round": task.round, "asked_by": task.asked_by, **_task_json(task)}
            for task in discussion.tasks.values()
            if not task.is_turn and (task.kind.answer_is != "evidence" or task.kind.raises_findings)
        ],
    }


def findings_json(result: Result) -> list[dict[str, Any]]:
    """Conditions and concerns take the place of findings where there are none."""
    points = (_point_json(number, point, result.verdict.round) for number, point in _numbered(result))
    return [*map(finding_json, result.findings)] or [*points]


def finding_json(finding: Finding) -> dict[str, Any]:
    best = finding.best
    return {
        "id": finding.id,
        "standing": finding.standing,
        "severity": finding.severity,
        "title": best.title,
        "text": best.text,
        "path": best.path or None,
        "line": best.line,
        "located": best.located,
        "since": finding.since,
        "end_line": best.end_line,
        "removed": best.removed,
        "quote": best.quote,
        "overruled": finding.overruled,
        "user_ruling": finding.ruling and {"choice": finding.ruling, "reason": finding.ruling_reason},
        "reports": [
            {"expert": expert, "severity": report.severity, "title": report.title, "text": report.text}
            for expert, _, report in finding.reports
        ],
        "opinions": [
            {"expert": expert, "opinion": held.opinion, "reason": held.reason, "checked": held.checked}
            for expert, held in finding.opinions.items()
        ],
    }


def _numbered(result: Result) -> list[tuple[int, Point]]:
    """A point's number is its place in the order of raising, which later rounds do not change."""
    raised = sorted(result.points, key=lambda point: result.votes.all.index(point.raised[0]))
    return [(raised.index(point) + 1, point) for point in result.points]


def _point_json(number: int, point: Point, last_round: int | None) -> dict[str, Any]:
    """A condition or concern has the fields of a review's finding, without a place."""
    latest = {voice.expert: voice for voice in point.raised}.values()
    since = "new" if point.raised[0].round == last_round else "open"
    return {
        "id": f"F{number}",
        "standing": "agreed" if len(latest) > 1 else "single",
        "severity": "major" if point.kind == "condition" else "blocker",
        "title": point.text,
        "text": point.text,
        "path": None,
        "line": None,
        "located": False,
        "since": "fixed" if point.standing == "not raised again" else since,
        "end_line": None,
        "removed": False,
        "quote": "",
        "overruled": False,
        "user_ruling": None,
        "kind": point.kind,
        "reports": [
            {
                "expert": voice.expert,
                "severity": "major" if voice.position == "SUPPORT_WITH_CONDITIONS" else "blocker",
                "title": voice.reason,
                "text": voice.reason,
                "round": voice.round,
            }
            for voice in latest
        ],
        "opinions": [],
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
        "filing": _filing_json(task) if task.kind.raises_findings else None,
    }


def _filing_json(task: Task) -> dict[str, Any]:
    """An import works the findings out again from these."""
    answer = task.answer or Answer(Text())
    return {
        "order": task.answered_seq,
        "withdrawn": task.withdrawn,
        "subject": task.subject,
        "part": task.part,
        "asked": list(task.findings),
        "asked_as_blockers": list(task.blockers),
        "reports": [
            [number, to_builtins(each)] for number, each in zip(answer.filed, answer.reports, strict=True)
        ],
        "early_blockers": [[number, to_builtins(each)] for number, each in task.early_blockers],
        "opinions": to_builtins(answer.opinions, str_keys=True),
    }
