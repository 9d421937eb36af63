"""What every provider is given and must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from msgspec import Struct

from allheard.core.effort import Effort
from allheard.core.limits import ANSWER_BYTES, MB
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.policy import Remedy
from allheard.core.recovery.usage import Billing, Usage
from allheard.core.text import byte_count

CUT_AT_LIMIT = Fault("bad_output", "The answer was cut off at the output limit.", output_limit=True)
FULL_WINDOW = Fault("context_overflow", "The answer was cut off by a full context window.")
REFUSED = Fault("refused", "The model or its content filter declined to answer.")
ANTHROPIC_MARK = {"cache_control": {"type": "ephemeral"}}


def refusal_with(stop_details: object) -> Fault:
    """The refusal with the reason that Anthropic gave for it."""
    given = stop_details if isinstance(stop_details, dict) else {}
    reason = ": ".join(str(given[name]) for name in ("category", "explanation") if given.get(name))
    return Fault("refused", reason) if reason else REFUSED


class Request(Struct, frozen=True):
    """What one call asks of a model."""

    model: str
    """The name that the provider knows, without `provider/`."""
    system: str
    prompt: str
    remedy: Remedy = "plain"
    """`shorter` follows a cut at the output limit; `position` asks for a position alone."""
    temperature: float | None = None
    effort: Effort | None = None
    cache_points: tuple[int, ...] = ()
    """Other calls begin with the same text up to each of these places in `prompt`."""
    cut_offs: int = 0
    """How many attempts before it were cut off at the output limit."""
    affordable_output: int | None = None
    """The budget has room for no more output tokens than this."""

    def blocks(self, text_type: str, mark: dict[str, Any]) -> list[dict[str, Any]]:
        """The prompt as a protocol's text blocks, with `mark` on each that ends at a cache point."""
        spans = pairwise((0, *self.cache_points, len(self.prompt)))
        return [
            {"type": text_type, "text": self.prompt[start:end], **(mark if end in self.cache_points else {})}
            for start, end in spans
            if start < end
        ]

    def output_limit(self, usual: int, most: int | None) -> int:
        """Each cut doubles the limit. A window that was too full has to hold it too, so that halves it."""
        limit = usual << min(max(self.cut_offs, self.remedy == "shorter"), 4)
        return min(
            -(-limit // 2) if self.remedy == "condensed" else limit,
            most or limit,
            self.affordable_output or limit,
        )


class Stream:
    """A provider puts what arrives into a stream. Only text and thinking are signs of life."""

    __slots__ = (
        *("_limit", "_now", "_size", "_thought"),
        *("last_content", "model", "on_begun", "pieces", "thoughts", "usage"),
    )

    def __init__(self, now: Callable[[], float], limit: int = ANSWER_BYTES) -> None:
        self._now = now
        self._limit = limit
        self._size = self._thought = 0
        self.pieces: list[str] = []
        self.thoughts: list[str] = []
        self.last_content: float | None = None
        self.usage: Usage | None = None
        self.model: str | None = None
        """The model that really answers, where the request named it by an alias."""
        self.on_begun: Callable[[], None] | None = None
        """It is called once, when the model has read the prompt."""

    def begin(self) -> None:
        """The model has read the prompt, so other calls can find it in the cache."""
        if tell := self.on_begun:
            self.on_begun = None
            tell()

    def write(self, text: str) -> None:
        if not text:
            return
        self._size += byte_count(text)
        if self._size > self._limit:
            raise FaultError(Fault("bad_output", f"The answer is over the limit of {self._limit // MB} MB."))
        self.pieces.append(text)
        self.last_content = self._now()
        if self.on_begun:
            self.begin()

    def think(self, text: str) -> None:
        """Reasoning is shown while it streams, and is never part of the answer. If hidden, it is empty."""
        self._thought += len(text)
        if self._thought > ANSWER_BYTES:
            raise FaultError(
                Fault("bad_output", f"The reasoning is over the limit of {ANSWER_BYTES // MB} MB.")
            )
        if text:
            self.thoughts.append(text)
        self.last_content = self._now()
        self.begin()

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class Provider(ABC):
    """One way to reach models. It never retries and sets no time-outs: the engine does both."""

    marks_end = True
    """It can tell a whole answer from one that was cut off."""
    shared_first = False
    """Its models reuse the beginning of an earlier prompt, so the role goes after the material."""
    sizes: Mapping[str, float] = {}
    """Billions of parameters for each of its `models`, where their list tells."""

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
        """It tells whether it looks reachable, found out without calling a model."""
        return self.missing()

    async def models(self) -> list[str]:
        """The models that it offers, where it lists them. May raise `FaultError`."""
        return []

    def output_limit(self, request: Request) -> int | None:
        """The most output tokens that it would allow for this request, where it sets a limit."""
        return None

    def billing(self) -> Billing | None:
        """How its calls are paid for, where it knows better than the settings."""
        return None

    def reasons(self, model: str) -> bool:
        """A model that is known to take an effort may be given one that nobody named."""
        return False

    def hides_reasoning(self, model: str) -> bool:
        """It tells whether nothing at all arrives while the model thinks."""
        return False

    def caches(self, model: str) -> bool:
        """It tells whether a call is cheaper once another with the same beginning has begun."""
        return False

    def may_state_costs(self) -> bool:
        """It tells whether an answer may come with its cost, which is then the only way to learn it."""
        return False

    async def close(self) -> None:  # noqa: B027 - most providers hold nothing
        """Release connections and temporary files."""
