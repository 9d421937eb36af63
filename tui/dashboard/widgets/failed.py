"""The failed questions of one discussion. Those with one cause share a line, and the cursor visits each."""

from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.strip import Strip

from allheard.core.recovery.catalog import explain
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.scene import FAILED_IN_FULL, Scene
from allheard.tui.dashboard.reading.page import ACCENT, MUTED
from allheard.tui.dashboard.widgets.pane import Pane, folded, stepped
from allheard.tui.dashboard.widgets.rows import cell


class Failed(Pane):
    def __init__(self, pick: Callable[[str], None]) -> None:
        super().__init__(pick, id="failed")
        self.lines: list[Content] = []
        self._causes: list[list[str]] = []
        self._target: str | None = None
        self._cursor: int | None = None

    def show(self, scene: Scene, target: str | None) -> None:
        """`target` is the question that the keys act on."""
        self._causes, self._target = scene.causes, target
        self.lines = [self._line(scene, keys) for keys in self._causes] or [
            folded(" Failed questions", "none")
        ]
        if (more := len(scene.inbox) - FAILED_IN_FULL) > 0:
            self.lines.append(Content.styled(f" and {more:,} more, under Positions", MUTED))
        before = self._cursor
        self._cursor = next((at for at, keys in enumerate(self._causes) if target in keys), None)
        self.hold(len(self.lines), self._cursor if self._cursor != before else None)

    def _line(self, scene: Scene, keys: list[str]) -> Content:
        at = keys.index(self._target) if self._target in keys else 0
        task = scene.discussion.tasks[keys[at]]
        failure = task.own_failure
        assert failure and failure.fault
        style = signs.of_fault(failure.fault).textual[1]
        return Content.assemble(
            ("▸" if self._target in keys else " ", ACCENT),
            one_line(task.label, max(24, self.room - 28)),
            (f" ({at + 1} of {len(keys)})" if len(keys) > 1 else "", MUTED),
            (f"  {one_line(explain(failure.fault, failure.model).label)}", style),
        )

    def entry(self) -> str | None:
        places = [key for keys in self._causes for key in keys]
        return self._target if self._target in places else next(iter(places), None)

    def action_move(self, by: int) -> None:
        if places := [key for keys in self._causes for key in keys]:
            self.pick(stepped(places, self._target, by))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (at := offset.y + self.scroll_offset.y) < len(self._causes):
            keys = self._causes[at]
            self.pick(keys[(keys.index(self._target) + 1) % len(keys) if self._target in keys else 0])

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = cell(self.lines[y], self.room) if y < len(self.lines) else Content()
        return self.paint(self.with_cursor(line) if y == self._cursor and self.has_focus else line)
