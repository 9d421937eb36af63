"""A discussion at one moment, with what every pane derives from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from allheard.core.discussion.inbox import FailedQuestion, by_cause, inbox_of
from allheard.core.discussion.kinds.fetch import ARCHIVE
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.state import Discussion, Source
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import verdict_of
from allheard.core.engine.run.streams import LiveText
from allheard.core.engine.start.preflight import Preflight
from allheard.core.planning.actions import Intent
from allheard.core.planning.plan import next_attempts
from allheard.core.recovery.catalog import Explanation, explain
from allheard.tui.dashboard import signs

FAILED_IN_FULL = 50


@dataclass
class Scene:
    discussion: Discussion
    now: float
    keys: Mapping[str, str]
    """The key for each act, as the user has mapped it."""
    preflight: Preflight | None = None
    streams: dict[str, LiveText] = field(default_factory=dict)
    verdict: Verdict = field(init=False)
    inbox: list[FailedQuestion] = field(init=False)
    intents: dict[str, Intent] = field(init=False)
    sources: dict[str, Source] = field(init=False)
    """By place. A place is what the cursor rests on: a task's key, or "S1" for a source without a task."""

    def __post_init__(self) -> None:
        self.verdict = verdict_of(self.discussion)
        self.inbox = inbox_of(self.discussion, self.verdict)
        self.intents = next_attempts(self.discussion, self.now)
        self.sources = {each.task or f"S{each.number}": each for each in self.discussion.sources.values()}

    @property
    def causes(self) -> list[list[str]]:
        """The keys of the failed questions that matter most, those with one cause together."""
        groups = by_cause(self.inbox[:FAILED_IN_FULL])
        return [[self.discussion.task(failed.id).key for failed in group] for group in groups]

    def explain(self, task: Task) -> Explanation | None:
        """Why it failed and what to press. If another was asked last, it also says how that went."""
        if not (failure := task.own_failure) or not failure.fault:
            return None
        told = explain(failure.fault, failure.model, keys=self.keys, imported=task.seat.expert.is_imported)
        if (last := task.failures[-1]) is failure or not last.fault:
            return told
        who = "The archive" if last.model == ARCHIVE.model else last.model
        too = f"{who} failed too: {explain(last.fault, last.model).label}."
        return Explanation(told.label, f"{told.sentence} {too}", told.next_step)

    def sign(self, task: Task) -> signs.Sign:
        return signs.of_task(task, self.now, self.streams.get(task.key), self.intents.get(task.key))
