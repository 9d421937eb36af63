"""What answers, checks and the vote come to."""

from typing import Literal

from msgspec import Struct

from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Text
from allheard.core.findings.finding import Opinion
from allheard.core.findings.report import Report

Decision = Literal["approved", "rejected", "incomplete"]
Reason = Literal[
    "no_proposal",
    "cannot_pass",
    "too_few",
    "threshold_met",
    "continued",
    "missing_decide",
    "round_due",
    "unread",
    "blocker",
    "unsettled",
]

PASSING_SCORE = 8.0


class Verdict(Struct, frozen=True):
    decision: Decision
    provisional: bool
    voters: int
    support: int
    oppose: int
    missing: tuple[str, ...]
    threshold: float
    confidence: float
    reliability: Literal["high", "medium", "low"]
    completeness: Literal["complete", "partial", "degraded"]
    reason: Reason
    needs: int
    """The supporting votes that `threshold` comes to."""
    round: int | None
    """The round that it is about: the last one with a proposal."""
    another_round_due: bool
    unread: int = 0
    """So many files of the change were not shown to the panel, and could hold a fault."""
    objections: tuple[str, ...] = ()
    """These voters' latest position is `OBJECTION`."""
    blocks: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()
    overruled: tuple[str, ...] = ()
    """These three hold the ids of findings."""

    @property
    def vote_passed(self) -> bool:
        """The panel approved what it read."""
        return self.decision == "approved" or self.reason == "unread"


class Grade(Struct, frozen=True):
    letter: Literal["A", "B", "C", "D", "E"]
    reason: str


class Judgement(Struct, frozen=True, omit_defaults=True):
    """What a check found. It is a model's opinion, and is shown as one."""

    refined_question: Text | None = None
    scope: Literal["ok", "broad", "narrow"] = "ok"
    grades: dict[int, Grade] = {}
    unsupported: tuple[str, ...] = ()
    score: float | None = None
    note: str = ""


class Answer(Struct, frozen=True, omit_defaults=True):
    text: Text
    position: Position | None = None
    reason: str = ""
    """The words after the marker. From the lead: what changed since the last version."""
    bad_citations: tuple[str, ...] = ()
    judgement: Judgement | None = None
    reports: tuple[Report, ...] = ()
    filed: tuple[int, ...] = ()
    """Each report belongs to the finding with this number."""
    opinions: dict[int, Opinion] = {}
    choice: str | None = None
    """The option that it chooses or proposes, or NONE for something better."""


class Limitation(Struct, frozen=True):
    code: str | None
    message: str


class Read(Struct, frozen=True, omit_defaults=True):
    """An expert asked to see one thing in the repository."""

    need: str
    """What the expert asked for: a path, with or without lines, or a word."""
    outcome: str
    """What it was given, or why it was refused, in a few words."""
    refused: bool = False
    paths: tuple[str, ...] = ()
    """The files whose lines it was given."""
