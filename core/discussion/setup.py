"""What is fixed when a discussion starts: who sits on the panel, and by which rules it decides."""

from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from allheard.core.changes.change import Change, LeftOut
from allheard.core.effort import REVIEW_EFFORT, Effort
from allheard.core.recovery.policy import Remedy

Mode = Literal["ask", "review"]
Origin = Literal["user", "agent", "agenda", "import", "drill"]
SourceKind = Literal["file", "diff", "url", "tool", "note"]

HUMAN = "human"
IMPORTED = "imported"
"""The provider of an imported seat. A file never chooses where text goes."""


class Text(str):
    """Text that the journal stores once per discussion, however many events refer to it."""

    __slots__ = ()


class Expert(Struct, frozen=True, omit_defaults=True):
    name: str
    role: str
    prompt: Text
    model: str
    """`provider/model`, or `human`."""
    temperature: float | None = None
    effort: Effort | None = None

    @property
    def is_imported(self) -> bool:
        return self.model.startswith(f"{IMPORTED}/")


class Seat(Struct, frozen=True, omit_defaults=True):
    expert: Expert
    chain: tuple[Expert, ...] = ()
    """Its stand-ins, in order."""
    from_settings: bool = False
    """Retry and resume look its model and its chain up again."""


class Checks(Struct, frozen=True, omit_defaults=True):
    brief: bool = False
    citations: bool = False
    claims: bool = False
    sources: bool = False
    quality: bool = False


class Rules(Struct, frozen=True):
    """A discussion type."""

    name: str = "general"
    threshold: float = 0.7
    partial_threshold: float = 0.6
    critical_roles: tuple[str, ...] = ("architect", "security")
    max_missing_critical: int = 1
    min_votes: int = 2
    rounds: int = 3
    checks: Checks = Checks()
    limits: dict[str, float] = {}
    """The limits that this type sets for itself."""


_ALL_CHECKS = Checks(brief=True, citations=True, claims=True, sources=True, quality=True)
TYPES = {
    rules.name: rules
    for rules in (
        Rules(),
        Rules("architecture_review", 0.8, 0.7, ("architect", "security", "performance"), 1),
        Rules("feature_planning", 0.7, 0.6, ("product", "ux"), 0),
        Rules(
            "bug_triage",
            0.6,
            0.6,
            ("debug_specialist", "affected_team_lead"),
            0,
            limits={"response": 90, "silence": 30, "max_wait": 15, "deadline": 600},
        ),
        Rules("research", 0.7, 0.6, (), 0, checks=_ALL_CHECKS),
    )
}


class Repository(Struct, frozen=True, omit_defaults=True):
    """The panel may read this repository."""

    folder: str
    """The top of its work tree."""
    revision: str
    """An object id, so that a discussion that is resumed next week reads the same files."""
    diff: Text | None = None
    """This change is laid over the revision, since it is in no commit that we know."""
    scope: str = ""
    """Only this folder may be read. Like `prefix`, it is empty or ends with a slash."""
    prefix: str = ""
    """The folder that the user worked in."""
    exclude: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{PurePath(self.folder, self.scope).name} {self.state}"

    @property
    def state(self) -> str:
        return f"at {self.revision[:7]}{' with the change' * bool(self.diff)}"


class Setup(Struct, frozen=True, omit_defaults=True):
    question: Text
    seats: tuple[Seat, ...]
    rules: Rules
    mode: Mode = "ask"
    title: str = ""
    """One line for lists."""
    strict: bool = False
    independent: bool = False
    accept_partial: bool = False
    background: Text | None = None
    """What earlier discussions decided, for a follow-up or an agenda item."""
    follows: tuple[str, ...] = ()
    limits: dict[str, float] = {}
    """The limits that were given with the question."""
    origin: Origin = "user"
    about: Text | None = None
    """The user gave this as the intent of what is reviewed, or as what to look at."""
    change: Change | None = None
    """Git made the diff here. A piped or saved one has none."""
    submission: str = ""
    """The text under review came from this file."""
    read_with: dict[str, str | bool | tuple[str, ...]] = {}
    """These options chose what a review reads."""
    claimed: str | None = None
    """The result that an imported transcript claims."""
    search_tool: str | None = None
    repository: Repository | None = None
    options: tuple[str, ...] = ()
    """Everyone first chooses between these."""
    unseen: int = 0
    """Only the first release counts left-out files here. It names none, and they decide nothing."""
    left_out: tuple[LeftOut, ...] = ()
    accept_unread: bool = False
    answers_objections: bool = False
    """Blockers are checked and a new objection gets a round. Without it, the vote alone decides, as it did
    for imports and for what the first release stored."""
    effort: Effort | None = None
    """It was given with the question, and goes over each expert's own."""

    @property
    def unread(self) -> list[LeftOut]:
        return [each for each in self.left_out if each.unread]


def effort_for(setup: Setup, expert: Expert, remedy: Remedy, *, reasons: bool) -> Effort | None:
    """None leaves it to the model. `reasons` says that the model is known to take an effort."""
    effort = setup.effort or expert.effort or (REVIEW_EFFORT if reasons and setup.mode == "review" else None)
    # Naming the position of an answer that is already written takes no thought.
    return "low" if remedy == "position" and effort not in (None, "none") else effort
