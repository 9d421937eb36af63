"""What a file says about a discussion. Nothing in it is believed yet."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from allheard.core.changes.change import LeftOut
from allheard.core.discussion.events import Decided
from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import Mode, Rules, SourceKind
from allheard.core.findings.finding import Carried
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import Stage
from allheard.core.recovery.usage import Usage
from allheard.core.reports.transcripts.filing import Filing, RuledFinding

MOST_ROUNDS = 100
TurnPurpose = Literal["turn", "side", "opening", "choice", "check", "second_vote", "part"]
OF_A_VOTE = ("check", "second_vote", "part")
"""These tasks belong to a voter's turn in a review."""


class BadTranscript(Exception):
    """Why a file cannot be imported, in words that follow its name."""


class Member(Struct, frozen=True):
    name: str
    role: str
    model: str
    prompt: str = ""


class NamedSource(Struct, frozen=True):
    number: Annotated[int, Meta(ge=1, le=10**9)]
    kind: SourceKind
    name: str
    characters: int | None = None
    """It is None where the source could not be read."""
    text: str | None = None


class UserNote(Struct, frozen=True):
    round: int
    text: str


class Turn(Struct, frozen=True):
    round: int
    expert: str
    model: str
    text: str | None
    """What stands in the answer's place. None where the file has only a fault, or nothing."""
    is_error: bool = False
    """The file itself says that the text is an error message."""
    purpose: TurnPurpose = "turn"
    question: str | None = None
    by_hand: bool = False
    position: Position | None = None
    """It is believed only of an answer by hand, which needs no marker."""
    by_stand_in: bool = False
    fault: Fault | None = None
    partial: str | None = None
    recovered_in: Stage | None = None
    skip_reason: str | None = None
    usage: Usage = Usage()
    filing: Filing = Filing()


class Transcript(Struct, frozen=True):
    question: str
    members: list[Member]
    """The lead first."""
    turns: list[Turn]
    rules: Rules
    claimed: str | None
    started: float | None
    seconds: float = 0
    id: str | None = None
    """Its id in the store that exported it."""
    mode: Mode = "ask"
    strict: bool = False
    ended: bool = False
    continued: tuple[int, ...] = ()
    sources: tuple[NamedSource, ...] = ()
    limitations: tuple[Limitation, ...] = ()
    decision: Decided | None = None
    left_out: tuple[LeftOut, ...] = ()
    unread_accepted: bool = False
    title: str = ""
    about: str = ""
    unseen: int = 0
    options: tuple[str, ...] = ()
    answers_objections: bool = False
    carried: tuple[Carried, ...] = ()
    rulings: tuple[RuledFinding, ...] = ()
    background: str | None = None
    notes: tuple[UserNote, ...] = ()
