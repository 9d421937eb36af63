"""What a person, a script or an agent can ask of a discussion. `task` is a task's id or key."""

from typing import Literal

from msgspec import Struct


class _Command(Struct, frozen=True, tag=True, omit_defaults=True):
    pass


class Resume(_Command, frozen=True):
    """Go on from where it stopped, and ask each seat's latest turn again if that failed."""

    budget: float | None = None
    deadline: float | None = None
    config: str | None = None
    """The absolute path of a settings file to keep to from now on."""


class Retry(_Command, frozen=True):
    """Ask again now. Without a task: each seat's latest turn, and whatever else is open."""

    task: str | None = None
    using: str | None = None
    """An expert or a `provider/model` to ask in the seat's place. For a page: `archive`."""
    config: str | None = None
    """It means the same as in `Resume`."""


class Continue(_Command, frozen=True):
    """Go on without the missing, for this round."""


class AnswerByHand(_Command, frozen=True):
    task: str
    text: str
    position: str | None = None
    """A voter's turn needs it."""


class Skip(_Command, frozen=True):
    task: str
    reason: str = ""


class Unskip(_Command, frozen=True):
    task: str


class AddNote(_Command, frozen=True):
    """Tell the panel something in its next round."""

    text: str


class AskSide(_Command, frozen=True):
    """Put a question to one expert. Its answer is no vote."""

    expert: str
    text: str
    asked_by: str = "user"
    finding: str | None = None
    """The question is about this finding, such as `F1`."""


class AddRound(_Command, frozen=True):
    """Run one more round."""


class Stop(_Command, frozen=True):
    """End the discussion with what it has."""


class Decide(_Command, frozen=True):
    """Record your own decision beside the verdict."""

    choice: Literal["accept", "reject"]
    reason: str = ""


class Dismiss(_Command, frozen=True):
    """Settle a finding, such as `F1`, as one that needs no mending."""

    finding: str
    reason: str = ""


class Confirm(_Command, frozen=True):
    """Settle a finding as one that blocks."""

    finding: str
    reason: str = ""


class Unsettle(_Command, frozen=True):
    """Take a `Dismiss` or a `Confirm` back."""

    finding: str


class WakeAtReset(_Command, frozen=True):
    """A quota has come back. Unlike a person's command, this earns no probe and no extra retry."""


Command = (
    Resume
    | Retry
    | Continue
    | AnswerByHand
    | Skip
    | Unskip
    | AddNote
    | AskSide
    | AddRound
    | Stop
    | Decide
    | Dismiss
    | Confirm
    | Unsettle
    | WakeAtReset
)
