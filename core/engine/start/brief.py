"""What is asked, with all its options."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from allheard.core.discussion.events import Event
from allheard.core.discussion.setup import Mode, Origin, Setup
from allheard.core.recovery.policy import Policy


@dataclass(frozen=True)
class Brief:
    """A question for a panel, or a text to review, with the options of `allheard ask` and `review`."""

    text: str = ""
    mode: Mode = "ask"
    panel: str | None = None
    models: Sequence[str] = ()
    type: str = "general"
    rounds: int | None = None
    budget: float | None = None
    deadline: float | None = None
    accept_partial: bool = False
    independent: bool = False
    strict: bool = False
    files: Sequence[str | Path] = ()
    urls: Sequence[str] = ()
    tools: Sequence[str] = ()
    diff: str | None = None
    """A revision or range, or "" for the uncommitted changes. With no text, a review is of the diff."""
    follows: Sequence[str] = ()
    """Discussions whose verdict and proposal the panel is told."""
    title: str | None = None
    folder: str | Path | None = None
    """Where `files` and `diff` are looked for, if not in the working directory."""
    confined: bool = False
    """Nothing outside `folder` may be read."""
    origin: Origin = "user"

    def __post_init__(self) -> None:
        # To a type checker one name is a sequence too, of its letters.
        for field in ("models", "files", "urls", "tools", "follows"):
            if isinstance(value := getattr(self, field), str | Path):
                object.__setattr__(self, field, (value,))


class Options(TypedDict, total=False):
    """The fields of `Brief`, as keywords."""

    panel: str | None
    models: Sequence[str]
    type: str
    rounds: int | None
    budget: float | None
    deadline: float | None
    accept_partial: bool
    independent: bool
    strict: bool
    files: Sequence[str | Path]
    urls: Sequence[str]
    tools: Sequence[str]
    diff: str | None
    follows: Sequence[str]
    title: str | None
    folder: str | Path | None
    confined: bool
    origin: Origin


@dataclass(frozen=True)
class Prepared:
    """A discussion that is ready to start. Nothing is stored or sent yet."""

    setup: Setup
    policy: Policy
    events: tuple[Event, ...]
    left_out: tuple[str, ...] = ()
