"""What planning can ask of the engine."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from allheard.core.discussion.events import Event, Step
from allheard.core.discussion.setup import Text
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.breaker import Barrier


class Health(Protocol):
    def block(self, model: str, now: float) -> Barrier | None:
        """Why a call to this model may not go now, if so."""


class Intent(NamedTuple):
    """The next attempt that a task has earned, before the breakers have their say."""

    step: Step
    due: float = 0
    patience: float | None = None
    """A later pass waits for a breaker up to this time."""


class Call(NamedTuple):
    task: Task
    step: Step
    model: str
    notes: tuple[Text, ...] = ()


@dataclass(slots=True)
class Plan:
    """Record the events, cancel the attempts, make the calls, and plan again if any of that happened."""

    events: list[Event] = field(default_factory=list)
    cancels: list[tuple[Task, int]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    wake_at: float = float("inf")
    watches_health: bool = False
    """A change in a breaker may change this plan."""
