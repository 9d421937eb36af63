"""Failed questions as people see them, the ones that matter most first."""

from typing import get_args

from msgspec import Struct

from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Weight
from allheard.core.discussion.tasks import Standing
from allheard.core.discussion.verdict import verdict_of
from allheard.core.recovery.breaker import scope_for
from allheard.core.recovery.catalog import Explanation, Keys, explain
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import Stage

WEIGHTS: tuple[Weight, ...] = get_args(Weight)


class FailedQuestion(Struct, frozen=True):
    id: str
    discussion: str
    title: str
    round: int
    expert: str
    role: str
    model: str
    purpose: str
    asked_by: str
    fault: Fault
    status: Standing
    stage: Stage | None
    severity: Weight
    attempts: int
    failed_at: float
    escalated: bool
    """Automatic recovery is over: it needs a person."""
    current: bool = True
    """Retrying everything asks it again."""
    imported: bool = False
    """Its seat came from a transcript, and has no model to ask."""

    def explain(self, *, keys: Keys | None = None) -> Explanation:
        return explain(self.fault, self.model, task_id=self.id, keys=keys, imported=self.imported)

    @property
    def cause(self) -> str:
        """It is equal for faults that one remedy would mend."""
        return f"{self.fault.kind} {scope_for(self.model, self.fault)}"


def failed_questions(discussion: Discussion, verdict: Verdict) -> list[FailedQuestion]:
    """Every task that had a fault, in the order asked."""
    return [
        FailedQuestion(
            id=task.id,
            discussion=discussion.id,
            title=discussion.setup.title,
            round=task.round,
            expert=task.expert,
            role=task.seat.expert.role,
            model=failure.model,
            purpose=task.kind.purpose,
            asked_by=task.asked_by,
            fault=failure.fault,
            status=standing,
            stage=task.recovered_in,
            severity=task.kind.weight(discussion, task, verdict),
            attempts=task.calls,
            failed_at=failure.ended or failure.started,
            escalated=task.escalated,
            current=discussion.is_current(task),
            imported=task.seat.expert.is_imported,
        )
        for task in discussion.tasks.values()
        if (standing := task.standing) and (failure := task.own_failure) and failure.fault
    ]


def inbox_of(discussion: Discussion, verdict: Verdict | None = None) -> list[FailedQuestion]:
    """The open failed questions, the ones that matter most first."""
    verdict = verdict or verdict_of(discussion)
    still_open = [failed for failed in failed_questions(discussion, verdict) if failed.status == "open"]
    return sorted(still_open, key=lambda failed: (WEIGHTS.index(failed.severity), -failed.round))


def by_cause(questions: list[FailedQuestion]) -> list[list[FailedQuestion]]:
    """Faults with one cause together, in the order given."""
    groups: dict[str, list[FailedQuestion]] = {}
    for failed in questions:
        groups.setdefault(failed.cause, []).append(failed)
    return list(groups.values())
