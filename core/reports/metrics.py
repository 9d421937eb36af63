"""Statistics over stored discussions. Only calls that allheard made itself are measured."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterable
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil
from typing import Any

from msgspec import Struct, to_builtins

from allheard.core.discussion.cost import Cost
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.discussion.verdict import verdict_of
from allheard.core.recovery.policy import Stage
from allheard.core.reports.contributions import Contribution, Contributions
from allheard.core.reports.periods import DatedCall, Period, Unit, over_time

_STAGES: tuple[Stage, ...] = ("immediate", "fallback", "round_end", "next_round", "final", "user")
_NOTHING_BROKE = ("human", "stopped")


class Latency(Struct, frozen=True):
    """Seconds from leaving our queue to a whole answer."""

    mean: float
    median: float
    p95: float


class CallFigures(Struct, frozen=True):
    name: str
    calls: int
    """Those that ended in an answer or a fault."""
    failures: int
    failure_rate: float | None
    latency: Latency | None
    cost: Cost
    """`str(cost)` says what is unknown."""
    input_tokens: int | None
    output_tokens: int | None


class StageRow(Struct, frozen=True):
    stage: Stage
    tried: int
    """The failed questions that reached this stage."""
    recovered: int
    rate: float | None


class ImportCounts(Struct):
    discussions: int = 0
    failed_questions: int = 0


class Metrics(Struct, frozen=True):
    """None always means unknown, never zero."""

    since: float
    until: float
    discussions: int
    affected: int
    """Discussions with a failed question."""
    provisional: int
    verdicts: dict[str, int]
    """Of the finished discussions, by decision."""
    total: CallFigures
    failed_questions: int
    recovered: int
    skipped: int
    open: int
    recovery_rate: float | None
    mean_retry_delay: float | None
    """Seconds from a fault to the automatic retry."""
    by_stage: list[StageRow]
    by_kind: dict[str, int]
    by_expert: list[CallFigures]
    by_provider: list[CallFigures]
    by_model: list[CallFigures]
    findings_by_expert: list[Contribution]
    findings_by_model: list[Contribution]
    unit: Unit
    periods: list[Period]
    imported: ImportCounts
    """They are counted apart: another tool made those calls, and recorded no times."""

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = to_builtins(self)
        return fields


async def collect(outlines: AsyncIterable[Discussion], *, since: float, now: float) -> Metrics:
    """It reads `engine.history.outlines(since)`. With `since=0`, the periods start at the first call."""
    tally = _Tally(since)
    async for discussion in outlines:
        if discussion.setup.origin != "drill":
            tally.add(discussion)
    return tally.metrics(now)


@dataclass(slots=True)
class _Group:
    failures: int = 0
    seconds: list[float] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)

    def add(self, attempt: Attempt) -> None:
        self.failures += attempt.outcome == "failed"
        if attempt.outcome == "answered" and attempt.ended is not None:
            self.seconds.append(attempt.ended - (attempt.began or attempt.started))
        if attempt.usage:
            self.cost.add(attempt.usage)

    def row(self, name: str) -> CallFigures:
        seconds, calls, cost = sorted(self.seconds), len(self.seconds) + self.failures, self.cost
        latency = None
        if seconds:
            median, p95 = (seconds[ceil(len(seconds) * share) - 1] for share in (0.5, 0.95))
            latency = Latency(*(round(each, 3) for each in (sum(seconds) / len(seconds), median, p95)))
        tokens = (cost.input_tokens, cost.output_tokens) if cost.input_tokens else (None, None)
        return CallFigures(name, calls, self.failures, _ratio(self.failures, calls), latency, cost, *tokens)


class _Tally:
    def __init__(self, since: float) -> None:
        self.since = since
        self.counts = Counter[str]()
        self.verdicts = dict.fromkeys(("approved", "rejected", "incomplete"), 0)
        self.tried, self.recovered = Counter[Stage](), Counter[Stage | None]()
        self.delays: list[float] = []
        self.contributions = Contributions()
        self.calls: list[DatedCall] = []
        self.total, self.imported = _Group(), ImportCounts()
        self.experts, self.providers, self.models = (defaultdict[str, _Group](_Group) for _ in range(3))

    def add(self, discussion: Discussion) -> None:
        tasks = discussion.tasks.values()
        for task in tasks:
            self._add_calls(task)
        if discussion.setup.origin == "import":
            self.imported.discussions += 1
            self.imported.failed_questions += sum(bool(task.failures) for task in tasks)
            return
        if discussion.started >= self.since:
            self.contributions.add(discussion)
        failed = [task for task in tasks if any(map(self._is_a_fault, task.failures))]
        for task in failed:
            self._add_recovery(discussion, task)
        verdict = verdict_of(discussion)
        self.verdicts[verdict.decision] += discussion.state == "finished"
        self.counts.update(discussions=1, affected=int(bool(failed)), provisional=int(verdict.provisional))

    def _is_a_fault(self, failure: Attempt) -> bool:
        return (
            bool(failure.fault and failure.fault.kind not in _NOTHING_BROKE) and failure.started >= self.since
        )

    def _add_calls(self, task: Task) -> None:
        is_fetch = task.kind.asks == "source"
        for attempt in task.attempts:
            # A transcript holds no prompts, so an attempt without one was never ours.
            if attempt.started < self.since or not attempt.prompt_parts or not attempt.was_call:
                continue
            provider = attempt.model.partition("/")[0]
            expert = task.asked_in(attempt.step).name
            self.providers[provider].add(attempt)
            if is_fetch:
                continue
            for group in (self.total, self.experts[expert], self.models[attempt.model]):
                group.add(attempt)
            kind = attempt.fault.kind if attempt.fault else None
            dollars = attempt.usage and attempt.usage.cost
            counted = attempt.outcome in ("answered", "failed")
            self.calls.append(DatedCall(attempt.started, counted, kind, expert, provider, dollars or 0))

    def _add_recovery(self, discussion: Discussion, task: Task) -> None:
        self.counts[task.standing or ""] += 1
        self.recovered[task.recovered_in] += 1
        stages = {attempt.step.stage for attempt in task.attempts if attempt.was_call and not attempt.dropped}
        if task.recovered_in:
            stages.add(task.recovered_in)
        if any(task.key in later.carries and later.calls for later in discussion.tasks.values()):
            stages.add("next_round")
        self.tried.update(stages)
        self.delays += [
            retry.started - failure.ended
            for failure, retry in pairwise(task.attempts)
            if failure.outcome == "failed" and failure.ended and retry.was_call and retry.step.retry
        ]

    def metrics(self, now: float) -> Metrics:
        counts = self.counts
        failed = counts["recovered"] + counts["skipped"] + counts["open"]
        stages = [(stage, self.tried[stage], self.recovered[stage]) for stage in _STAGES]
        unit, periods = over_time(self.calls, self.since, now)
        findings_by_expert, findings_by_model = self.contributions.by_expert_and_model()
        return Metrics(
            since=self.since,
            until=now,
            discussions=counts["discussions"],
            affected=counts["affected"],
            provisional=counts["provisional"],
            verdicts=self.verdicts,
            total=self.total.row("total"),
            failed_questions=failed,
            recovered=counts["recovered"],
            skipped=counts["skipped"],
            open=counts["open"],
            recovery_rate=_ratio(counts["recovered"], failed),
            mean_retry_delay=_ratio(sum(self.delays), len(self.delays)),
            by_stage=[StageRow(stage, tried, done, _ratio(done, tried)) for stage, tried, done in stages],
            by_kind=dict(Counter(call.kind for call in self.calls if call.kind).most_common()),
            by_expert=_rows(self.experts),
            by_provider=_rows(self.providers),
            by_model=_rows(self.models),
            findings_by_expert=findings_by_expert,
            findings_by_model=findings_by_model,
            unit=unit,
            periods=periods,
            imported=self.imported,
        )


def _rows(groups: dict[str, _Group]) -> list[CallFigures]:
    rows = (group.row(name) for name, group in groups.items())
    return sorted(rows, key=lambda row: (-row.failures, -row.calls, row.name))


def _ratio(part: float, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
