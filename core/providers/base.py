"""What every provider is given and must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec import Struct

from allheard.core.limits import ANSWER_BYTES, MB
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.policy import Remedy
from allheard.core.recovery.usage import Usage
from allheard.core.text import byte_count

CUT_AT_LIMIT = Fault("bad_output", "The answer was cut off at the output limit.", output_limit=True)
FULL_WINDOW = Fault("context_overflow", "The answer was cut off by a full context window.")
REFUSED = Fault("refused", "The model or its content filter declined to answer.")


class Request(Struct, frozen=True):
    """What one call asks of a model."""

    model: str
    """The name that the provider knows, without `provider/`."""
    system: str
    prompt: str
    remedy: Remedy = "plain"
    """`shorter` follows a cut at the output limit; `position` asks for a position alone."""
    temperature: float | None = None


class Stream:
    """Where a provider puts what arrives. Only text and thinking are signs of life."""

    __slots__ = ("_limit", "_now", "_size", "last_content", "pieces", "thoughts", "usage")

    def __init__(self, now: Callable[[], float], limit: int = ANSWER_BYTES) -> None:
        self._now = now
        self._limit = limit
        self._size = 0
        self.pieces: list[str] = []
        self.thoughts: list[str] = []
        self.last_content: float | None = None
        self.usage: Usage | None = None

    def write(self, text: str) -> None:
        if not text:
            return
        self._size += byte_count(text)
        if self._size > self._limit:
            raise FaultError(Fault("bad_output", f"The answer is over the limit of {self._limit // MB} MB."))
        self.pieces.append(text)
        self.last_content = self._now()

    def think(self, text: str) -> None:
        """Reasoning is shown while it streams, and is never part of the answer."""
        if text:
            self.thoughts.append(text)
            self.last_content = self._now()

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class Provider(ABC):
    """One way to reach models. It never retries and sets no time-outs: the engine does both."""

    marks_end = True
    """Whether it can tell a whole answer from one that was cut off."""

    @abstractmethod
    async def answer(self, request: Request, stream: Stream) -> None:
        """Write a whole answer to `stream`, or raise `FaultError`. Cancelling must leave nothing behind."""

    def missing(self) -> Fault | None:
        """What is known to be wrong without any network: an unset key, a program that is not installed."""
        return None

    def place(self, model: str) -> str:
        """Where the text goes, as the user is told before the first call."""
        return "in this process"

    async def check(self, model: str) -> Fault | None:
        """Whether it looks reachable, found out without calling a model."""
        return self.missing()

    async def models(self) -> list[str]:
        """The models that it offers, where it lists them. May raise `FaultError`."""
        return []

    def output_limit(self, request: Request) -> int | None:
        """The most output tokens that it would allow for this request, where it sets a limit."""
        return None

    async def close(self) -> None:  # noqa: B027 - most providers hold nothing
        """Release connections and temporary files."""
