"""What is asked, with all its options."""

from dataclasses import KW_ONLY, dataclass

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
    origin: Origin = "user"


@dataclass(frozen=True)
class Prepared:
    """A discussion that is ready to start. Nothing is stored or sent yet."""

    setup: Setup
    policy: Policy
    events: tuple[Event, ...]
    left_out: tuple[str, ...] = ()
