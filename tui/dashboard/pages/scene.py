"""A discussion at one moment, with what every pane derives from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from allheard.core.discussion.tasks import Task
from allheard.core.engine.run.streams import LiveText
from allheard.core.engine.start.preflight import Preflight
from allheard.core.planning.plan import next_attempts
from allheard.core.recovery.catalog import Explanation
from allheard.core.result.attempts import explanation_of
from allheard.core.result.result import Result
from allheard.tui.dashboard import signs

FAILED_IN_FULL = 50


@dataclass
class Scene:
    result: Result
    now: float
    preflight: Preflight | None
    streams: dict[str, LiveText]
    keys: Mapping[str, str] = field(default_factory=dict)
    """Each command has its key here, as the user has mapped it."""

    def __post_init__(self) -> None:
        self.discussion, self.inbox = self.result.discussion, self.result.inbox
        self.intents = next_attempts(self.discussion, self.now)
        self.sources = {each.task or f"S{each.number}": each for each in self.discussion.sources.values()}
        """The cursor rests on a place: a task's key, or "S1" for a source without a task."""

    @cached_property
    def causes(self) -> list[list[str]]:
        """These are the keys of the failed questions that matter most, those with one cause together."""
        shown = {failed.id for failed in self.inbox[:FAILED_IN_FULL]}
        groups = ([task.key for task in cause.tasks if task.id in shown] for cause in self.result.causes)
        return [group for group in groups if group]

    def explain(self, task: Task) -> Explanation | None:
        return explanation_of(task, self.keys)

    def sign(self, task: Task) -> signs.Sign:
        return signs.of_task(task, self.now, self.streams.get(task.key), self.intents.get(task.key))
