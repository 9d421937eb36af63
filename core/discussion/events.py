"""The journal's events. They are stored by name and field, so a change in meaning needs a migration."""

from typing import Literal

from msgspec import Struct

from allheard.core.discussion.outcome import Answer, Limitation, Read, Verdict
from allheard.core.discussion.setup import Expert, Seat, Setup, SourceKind, Text
from allheard.core.findings.finding import Carried, UserRuling
from allheard.core.findings.report import Report
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import Policy, Remedy, Stage
from allheard.core.recovery.usage import Usage

KindName = Literal[
    "proposal",
    "vote",
    "review",
    "review_part",
    "check",
    "second_vote",
    "side",
    "condense",
    "fetch",
    "brief",
    "scope",
    "grade",
    "better_sources",
    "opening",
    "choice",
    "mend_citations",
    "claims",
    "mend_claims",
    "score",
]
"""Each name has a row in `kinds/table.py`. Kinds that are due at one moment run in this order."""
StopReason = Literal["finished", "quit", "crash", "deadline", "budget", "error"]
DropReason = Literal["not_needed", "breaker", "sleep", "interrupted"]


class _Event(Struct, frozen=True, tag=True, omit_defaults=True):
    at: float


class Started(_Event, frozen=True):
    id: str
    setup: Setup
    policy: Policy
    attended: bool = False
    """A person is watching, so a question to the user holds the discussion up."""
    settings_file: str | None = None
    """The file that it keeps to: "" is the usual one, and an import has none."""


class Resumed(_Event, frozen=True):
    policy: Policy
    seats: tuple[Seat, ...]
    attended: bool = False
    settings_file: str | None = None
    afresh: bool = False
    """A person asked again, so what was learned about context sizes may no longer hold."""
    limits: dict[str, float] = {}
    """The limits that were given with the command."""
    new_allowance: bool = False
    """The budget counts afresh from here."""


class Stopped(_Event, frozen=True):
    reason: StopReason
    detail: str = ""


class Slept(_Event, frozen=True):
    seconds: float


class SourceAdded(_Event, frozen=True):
    number: int
    kind: SourceKind
    name: str
    text: Text | None = None
    task: str | None = None
    """The fetch whose answer is its text."""


class TaskOpened(_Event, frozen=True):
    task: str
    kind: KindName
    round: int
    expert: str
    asked_by: str = "allheard"
    question: Text | None = None
    """This is what is asked, where the kind alone does not say."""
    subject: str | None = None
    """This names the source, the matter or the group of parts that it is about."""
    seat: Seat | None = None
    """Who is asked, where that is not the expert's seat on the panel."""
    carries: tuple[str, ...] = ()
    """Missed questions that it takes along."""
    not_before: float = 0
    parent: str | None = None
    """It checks, corrects or reads a part for this task."""
    part: int = 0
    findings: tuple[int, ...] = ()
    """It asks about the findings with these numbers."""
    blockers: tuple[int, ...] = ()
    """Of those, these are put as blockers."""


def kind_of_turn(lead: str | None, expert: str) -> KindName:
    return "review" if lead is None else "proposal" if expert == lead else "vote"


class Step(Struct, frozen=True, omit_defaults=True):
    """A step says where in the recovery an attempt stands."""

    stage: Stage = "first"
    retry: int = 0
    remedy: Remedy = "plain"
    stand_in: Expert | None = None
    after_reset: bool = False


class AttemptStarted(_Event, frozen=True):
    task: str
    step: Step
    model: str
    system: Text
    prompt: tuple[Text, ...]


class AttemptFailed(_Event, frozen=True):
    task: str
    attempt: int
    fault: Fault
    partial: Text | None = None
    usage: Usage | None = None
    began: float | None = None
    jitter: float = 0


class AttemptDropped(_Event, frozen=True):
    """An attempt ended through no fault of the expert's. It uses up no retry."""

    task: str
    attempt: int
    reason: DropReason
    usage: Usage | None = None
    not_before: float = 0


class LookedUp(_Event, frozen=True):
    """An attempt ended with a request to see files, which was served. The expert is asked again."""

    task: str
    attempt: int
    reply: Text
    reads: tuple[Read, ...]
    text: Text
    """The expert is shown this."""
    usage: Usage | None = None
    began: float | None = None


class TaskHeld(_Event, frozen=True):
    """A failure without a call: a breaker is open, or the task waits for a person."""

    task: str
    step: Step
    model: str
    fault: Fault


class FlawFound(_Event, frozen=True):
    """Code or a checker found the flaw that a `mend` task is to remove."""

    task: str
    fault: Fault


class PartsJoined(_Event, frozen=True):
    """An attempt begins that makes no call, since its answer is put together from those of its parts."""

    task: str
    step: Step
    model: str


class HealthChecked(_Event, frozen=True):
    task: str
    attempt: int
    problem: Fault | None = None


class Answered(_Event, frozen=True):
    task: str
    answer: Answer
    attempt: int | None = None
    """An answer by hand has none."""
    usage: Usage | None = None
    began: float | None = None


class Marked(_Event, frozen=True):
    """Unsupported claims were marked where they stand in an answer."""

    task: str
    text: Text


class Escalated(_Event, frozen=True):
    task: str


class RetryRequested(_Event, frozen=True):
    task: str
    stand_in: Expert | None = None


class Skipped(_Event, frozen=True):
    task: str
    reason: str = ""


class Withdrawn(_Event, frozen=True):
    """The task is no longer needed."""

    task: str
    reason: str


class Reopened(_Event, frozen=True):
    task: str


class Continued(_Event, frozen=True):
    round: int
    may_start_round: bool = True


class Ended(_Event, frozen=True):
    pass


class RoundAdded(_Event, frozen=True):
    number: int
    for_quality: bool = False


class NoteAdded(_Event, frozen=True):
    text: Text


class Decided(_Event, frozen=True):
    choice: Literal["accept", "reject"]
    reason: str = ""


class BlockersFiled(_Event, frozen=True):
    """These blockers stood in a whole reply that was no answer: an unclear one, or a look-up."""

    task: str
    model: str
    reports: tuple[Report, ...]
    filed: tuple[int, ...]


class FindingsCarried(_Event, frozen=True):
    findings: tuple[Carried, ...]
    last_number: int
    """New findings are numbered on from here."""


class FindingRuled(_Event, frozen=True):
    finding: int
    ruling: UserRuling | None
    """None takes the user's ruling back."""
    reason: str = ""


class LimitationNoted(_Event, frozen=True):
    limitation: Limitation


class VerdictGiven(_Event, frozen=True):
    verdict: Verdict


Event = (
    Started
    | Resumed
    | Stopped
    | Slept
    | SourceAdded
    | TaskOpened
    | AttemptStarted
    | AttemptFailed
    | AttemptDropped
    | LookedUp
    | TaskHeld
    | FlawFound
    | PartsJoined
    | HealthChecked
    | Answered
    | Marked
    | Escalated
    | RetryRequested
    | Skipped
    | Withdrawn
    | Reopened
    | Continued
    | Ended
    | RoundAdded
    | NoteAdded
    | Decided
    | BlockersFiled
    | FindingsCarried
    | FindingRuled
    | LimitationNoted
    | VerdictGiven
)
