"""A discussion at one moment, with what every pane derives from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from allheard.core.recovery.catalog import Explanation
from allheard.core.result.attempts import explanation_of
from allheard.core.result.result import Result
from allheard.core.surface import Finding, LeftOut, LiveText, Preflight, Task, next_attempts
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.change import ShownChange, shown_change

FAILED_IN_FULL = 50


@dataclass
class Scene:
    result: Result
    now: float
    preflight: Preflight | None
    streams: dict[str, LiveText]
    keys: Mapping[str, str] = field(default_factory=dict)
    """Each command has its key here, as the user has mapped it."""
    context: int = 3
    """A finding has so many lines of code before it."""

    def __post_init__(self) -> None:
        self.discussion, self.inbox = self.result.discussion, self.result.inbox
        self.intents = next_attempts(self.discussion, self.now)
        self.sources = {each.task or f"S{each.number}": each for each in self.discussion.sources.values()}
        """The cursor rests on a place: a task's key, "S1" for a source without one, "F1", or a file."""

    @cached_property
    def causes(self) -> list[list[str]]:
        """These are the keys of the failed questions that matter most, those with one cause together."""
        shown = {failed.id for failed in self.inbox[:FAILED_IN_FULL]}
        groups = ([task.key for task in cause.tasks if task.id in shown] for cause in self.result.causes)
        return [group for group in groups if group]

    @property
    def is_review(self) -> bool:
        return self.discussion.setup.mode == "review"

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {finding.id: finding for finding in self.result.findings}

    @cached_property
    def change(self) -> ShownChange:
        return shown_change(self.discussion.question, self.discussion.setup.submission)

    @cached_property
    def left_out(self) -> dict[str, LeftOut]:
        return {f"left-out-{number}": each for number, each in enumerate(self.discussion.setup.left_out, 1)}

    @cached_property
    def findings_in(self) -> dict[str, list[Finding]]:
        """Each file has its findings here, by its place."""
        by_file: dict[str, list[Finding]] = {}
        for finding in self.findings.values():
            if file := self.change.file_of(finding):
                by_file.setdefault(file.place, []).append(finding)
        return by_file

    def file_at(self, place: str | None) -> str | None:
        """The change opens on this file: the one selected, else the selected finding's, else the first."""
        if place in self.change.files or place in self.left_out:
            return place
        finding = self.findings.get(place or "")
        file = self.change.file_of(finding) if finding else None
        return file.place if file else next(iter(self.change.files), None)

    def explain(self, task: Task) -> Explanation | None:
        return explanation_of(task, self.keys)

    def sign(self, task: Task) -> signs.Sign:
        return signs.of_task(task, self.now, self.streams.get(task.key), self.intents.get(task.key))
