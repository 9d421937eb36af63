"""What is asked, with all its options."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from allheard.core.discussion.events import Event
from allheard.core.discussion.setup import Mode, Origin, Setup
from allheard.core.options import Options
from allheard.core.recovery.policy import Policy


@dataclass(frozen=True)
class Brief(Options):
    """A question for a panel, or a text to review, with the options of `allheard ask` and `review`."""

    text: str = ""
    mode: Mode = "ask"
    _: KW_ONLY
    submission: str | Path | None = None
    """A review with no text is of this file."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """These sources are in no file. Each has a name."""
    origin: Origin = "user"

    @property
    def has_sources(self) -> bool:
        named = self.files or self.urls or self.tools or self.texts or self.submission
        return bool(named) or self.diff is not None

    @property
    def needs_text(self) -> bool:
        return self.mode == "ask" or (self.diff is None and not self.submission)


@dataclass(frozen=True)
class Prepared:
    """A discussion that is ready to start. Nothing is stored or sent yet."""

    setup: Setup
    policy: Policy
    events: tuple[Event, ...]
    warnings: tuple[str, ...] = ()
