"""A task: anything that is asked and can fail, with all its attempts."""

from dataclasses import dataclass, field
from typing import Literal

from allheard.core.discussion.events import (
    DropReason,
    HealthChecked,
    KindName,
    LookedUp,
    RetryRequested,
    Step,
)
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Expert, Seat, Text
from allheard.core.discussion.task_kind import TaskKind
from allheard.core.findings.report import Report
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import Stage
from allheard.core.recovery.usage import Usage

Outcome = Literal["running", "answered", "failed", "held", "flawed", "dropped", "looked_up"]
Status = Literal["pending", "answered", "failed", "skipped"]
Standing = Literal["open", "recovered", "skipped"]
AnswerSource = Literal["expert", "stand_in", "manual"]


@dataclass(slots=True)
class Attempt:
    number: int
    step: Step
    model: str
    started: float
    outcome: Outcome = "running"
    system: str = ""
    prompt_parts: tuple[Text, ...] = ()
    began: float | None = None
    """It left our queue at this time."""
    ended: float | None = None
    fault: Fault | None = None
    partial: Text | None = None
    usage: Usage | None = None
    jitter: float = 0
    dropped: DropReason | None = None
    health: HealthChecked | None = None
    joins_parts: bool = False
    look_up: LookedUp | None = None

    @property
    def prompt(self) -> str:
        return "".join(self.prompt_parts)

    @property
    def was_call(self) -> bool:
        return self.outcome not in ("held", "flawed") and self.dropped != "breaker" and not self.joins_parts


@dataclass(slots=True)
class Task:
    id: str
    key: str
    """The id without its discussion: `2.security`."""
    kind: TaskKind
    round: int
    expert: str
    seat: Seat
    opened: float
    asked_by: str
    question: Text | None
    subject: str | None
    carries: tuple[str, ...]
    not_before: float
    parent: str | None
    part: int
    findings: tuple[int, ...]
    blockers: tuple[int, ...]
    children: list["Task"] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    failures: list[Attempt] = field(default_factory=list)
    """The attempts with a fault, in the order in which they ended."""
    answer: Answer | None = None
    answered_at: float | None = None
    answered_seq: int = 0
    """The answer's place in the journal orders answers that came at one instant."""
    answered_by: Attempt | None = None
    request: RetryRequested | None = None
    skipped: bool = False
    withdrawn: bool = False
    skip_reason: str = ""
    carried: bool = False
    """The expert's answer in a later round recovered it."""
    early_blockers: list[tuple[int, Report]] = field(default_factory=list)
    """Its replies that were no answer raised these, each with the number of its finding."""
    escalated: bool = False
    passed_over: bool = False
    """The user went on without it."""
    marked: bool = False
    """Its unsupported claims have been marked."""

    @property
    def label(self) -> str:
        """It names the task in a few words: "R2 security", "R2 coder (side question)"."""
        return self.kind.label(self)

    @property
    def is_turn(self) -> bool:
        return self.kind.turn is not None

    @property
    def is_lead(self) -> bool:
        return self.kind.turn == "lead"

    @property
    def is_vote(self) -> bool:
        return self.kind.turn == "vote"

    @property
    def has_a_voice(self) -> bool:
        """Its answer counts towards the verdict."""
        return self.is_turn or self.kind.raises_findings

    def children_of(self, kind: KindName) -> list["Task"]:
        return [child for child in self.children if child.kind.name == kind]

    @property
    def second_vote(self) -> "Task | None":
        return next((task for task in self.children_of("second_vote") if not task.withdrawn), None)

    def asked_in(self, step: Step) -> Expert:
        return step.stand_in or self.seat.expert

    @property
    def closed(self) -> bool:
        return self.answer is not None or self.skipped or self.withdrawn

    @property
    def running(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.outcome == "running"]

    @property
    def look_ups(self) -> list[LookedUp]:
        return [attempt.look_up for attempt in self.attempts if attempt.look_up]

    @property
    def looking_up(self) -> Attempt | None:
        """This attempt asked for files, and no later one has had its say."""
        last = next((attempt for attempt in reversed(self.attempts) if attempt.outcome != "dropped"), None)
        return last if last and last.look_up and not self.closed else None

    @property
    def status(self) -> Status:
        if self.answer is not None:
            return "answered"
        if self.skipped or self.withdrawn:
            return "skipped"
        return "failed" if self.failures else "pending"

    @property
    def position(self) -> Position | None:
        return self.answer.position if self.answer else None

    @property
    def source(self) -> AnswerSource:
        if self.answered_by is None:
            return "manual" if self.answer else "expert"
        return "stand_in" if self.answered_by.step.stand_in else "expert"

    @property
    def author(self) -> Expert:
        """Who answered, else who is seated."""
        return (self.answered_by and self.answered_by.step.stand_in) or self.seat.expert

    @property
    def model(self) -> str | None:
        """The model that answered, else the seat's. None for an answer by hand."""
        if self.answer is None:
            return self.seat.expert.model
        return self.answered_by.model if self.answered_by else None

    @property
    def calls(self) -> int:
        return sum(attempt.was_call for attempt in self.attempts)

    @property
    def own_failure(self) -> Attempt | None:
        """The seat's own last failure, else the last one of a stand-in."""
        own = [attempt for attempt in self.failures if attempt.step.stand_in is None]
        return (own or self.failures)[-1] if self.failures else None

    @property
    def unclear_attempt(self) -> Attempt:
        """This attempt gave the answer whose position is being asked for."""
        return next(attempt for attempt in reversed(self.failures) if attempt.step.remedy != "position")

    @property
    def fault(self) -> Fault | None:
        failure = self.own_failure
        return failure.fault if failure else None

    @property
    def standing(self) -> Standing | None:
        """This is where it stands as a failed question. None if it never failed."""
        if not self.failures:
            return None
        if self.answer is not None or self.carried:
            return "recovered"
        return "skipped" if self.closed else "open"

    @property
    def recovered_in(self) -> Stage | None:
        if self.standing != "recovered":
            return None
        if self.answer is None:
            return "next_round"
        stage = self.answered_by.step.stage if self.answered_by else "user"
        return "immediate" if stage == "first" else stage

    @property
    def partial(self) -> Text | None:
        """The latest text that arrived before a fault. It is never a vote."""
        return next((attempt.partial for attempt in reversed(self.failures) if attempt.partial), None)
