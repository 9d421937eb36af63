"""A discussion as it stands. Only `fold` changes it."""

from dataclasses import dataclass, field
from typing import Literal

from allheard.core.discussion.events import (
    Decided,
    FindingsCarried,
    KindName,
    NoteAdded,
    RoundAdded,
    StopReason,
    VerdictGiven,
)
from allheard.core.discussion.outcome import Grade, Limitation
from allheard.core.discussion.setup import HUMAN, Seat, Setup, SourceKind, Text
from allheard.core.discussion.tasks import Task
from allheard.core.errors import unknown
from allheard.core.findings.finding import Finding
from allheard.core.recovery.policy import Policy

State = Literal["running", "interrupted", "finished"]


@dataclass(slots=True)
class Source:
    number: int
    kind: SourceKind
    name: str
    text: Text | None
    """None until it is fetched."""
    task: str | None = None
    grade: Grade | None = None


@dataclass(slots=True)
class Round:
    number: int
    lead: Task | None = None
    votes: dict[str, Task] = field(default_factory=dict)
    latest: dict[str, Task] = field(default_factory=dict)
    """In a review, these tasks hold each voter's latest position."""
    continued: bool = False
    past_gate: bool = False
    """A person continued, which `accept_partial` never counts as."""

    @property
    def turns(self) -> list[Task]:
        return [self.lead, *self.votes.values()] if self.lead else list(self.votes.values())


@dataclass(slots=True)
class Discussion:
    id: str
    setup: Setup
    policy: Policy
    seats: dict[str, Seat]
    started: float
    updated: float
    attended: bool
    run_began: float
    """When it was started or last resumed, moved on by the time that the machine slept."""
    own_limits: dict[str, float]
    """The limits that were given with the question or with a resume."""
    settings_file: str | None = None
    seq: int = 1
    """How many events have been folded."""
    stopped_by: StopReason | None = None
    stop_detail: str = ""
    earlier_runs: float = 0
    spent: float = 0
    """Known, metered dollars."""
    spent_before_allowance: float = 0
    rounds: list[Round] = field(default_factory=list)
    tasks: dict[str, Task] = field(default_factory=dict)
    sources: dict[int, Source] = field(default_factory=dict)
    findings: dict[int, Finding] = field(default_factory=dict)
    carried: FindingsCarried | None = None
    last_finding: int = 0
    """No number up to this one is given to a new finding."""
    notes: list[tuple[int, NoteAdded]] = field(default_factory=list)
    """The user's notes, each with the first round that it is for."""
    added_rounds: list[RoundAdded] = field(default_factory=list)
    noted: list[Limitation] = field(default_factory=list)
    verdicts: list[VerdictGiven] = field(default_factory=list)
    """Every verdict as it was given."""
    windows: dict[tuple[str, str], int] = field(default_factory=dict)
    """The context size in tokens, known or guessed, for each expert and model that overflowed."""
    refined_question: Text | None = None
    scope: Text | None = None
    """The user said that the panel is to cover this."""
    reseated: bool = False
    """A seat has had its model or its stand-ins changed."""
    ended: bool = False
    decision: Decided | None = None

    def __repr__(self) -> str:
        return f"<Discussion {self.id}, {self.state}: {self.setup.title!r}>"

    @property
    def question(self) -> str:
        return self.setup.question

    @property
    def state(self) -> State:
        if self.stopped_by is None:
            return "running"
        return "finished" if self.stopped_by == "finished" else "interrupted"

    @property
    def lead(self) -> str | None:
        return next(iter(self.seats)) if self.setup.mode == "ask" else None

    @property
    def voters(self) -> list[str]:
        return list(self.seats)[1 if self.setup.mode == "ask" else 0 :]

    @property
    def rounds_allowed(self) -> int:
        return max([self.setup.rules.rounds, *(added.number for added in self.added_rounds)])

    @property
    def voted_round(self) -> Round | None:
        """The last round that has a proposal."""
        for round_ in reversed(self.rounds):
            if self.proposal(round_) is not None:
                return round_
        return None

    @property
    def accepts_unread(self) -> bool:
        round_ = self.voted_round
        return self.setup.accept_unread or bool(round_ and round_.past_gate)

    @property
    def proposing_turn(self) -> Task | None:
        """The lead wrote the latest proposal in this turn."""
        round_ = self.voted_round
        return round_.lead if round_ else None

    @property
    def sources_are_weak(self) -> bool:
        grades = [source.grade for source in self.sources.values() if source.text is not None]
        return bool(grades) and all(grade and grade.letter in "DE" for grade in grades)

    def proposal(self, round_: Round) -> Text | None:
        if self.setup.mode == "review":
            return self.setup.question
        return round_.lead.answer.text if round_.lead and round_.lead.answer else None

    def revision_of(self, round_: Round) -> Task | None:
        """The lead's turn in the round after this one, even if it was withdrawn."""
        return self.tasks.get(f"{round_.number + 1}.{self.lead}")

    def is_current(self, task: Task) -> bool:
        """It tells whether retrying everything asks it again: of the turns, only each seat's latest."""
        if task.seat.expert.model == HUMAN:
            return False
        return (
            task is self.latest_turn(task.expert) if task.is_turn else task.kind.wanted(self, task, "final")
        )

    def tasks_of(self, kind: KindName) -> list[Task]:
        return [task for task in self.tasks.values() if task.kind.name == kind]

    def parent_of(self, task: Task) -> Task:
        return self.tasks.get(task.parent or "", task)

    def elapsed(self, now: float) -> float:
        """Seconds of running."""
        return self.earlier_runs + (now - self.run_began if self.stopped_by is None else 0)

    def task(self, name: str) -> Task:
        """The task with this id or key."""
        if task := self.tasks.get(name) or self.tasks.get(name.removeprefix(f"{self.id}.")):
            return task
        raise unknown("turn", name, (task.id for task in self.tasks.values()))

    def latest_turn(self, expert: str) -> Task | None:
        for round_ in reversed(self.rounds):
            turn = round_.lead if expert == self.lead else round_.votes.get(expert)
            if turn:
                return turn
        return None
