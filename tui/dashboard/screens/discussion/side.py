"""The column beside the reader. Its parts share the height, so that each shows something on any terminal."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Static

from allheard.core.recovery.breaker import BreakerView
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.screens.discussion import notes
from allheard.tui.dashboard.screens.discussion.cursor import Cursor
from allheard.tui.dashboard.widgets.failed import Failed
from allheard.tui.dashboard.widgets.positions import Positions

_TITLES = 4


class Note(Static):
    """A note is text of a height that its owner sets. It is repainted only when it changes."""

    _said = Content()

    def say(self, content: Content) -> None:
        if not content.is_same(self._said):
            self._said = content
            self.update(content, layout=False)


def _entitle(part: Widget, title: str) -> None:
    if part.border_title != (padded := f" {title} "):
        part.border_title = padded


class Side(Vertical):
    DEFAULT_CSS = """
    Side {
        overflow: hidden hidden;
        & > * { box-sizing: content-box; height: 1; border-title-color: $text-muted; }
        & > Note { padding: 0 1; text-wrap: nowrap; }
        & > .titled { border-top: solid $border-blurred; }
        & > .titled:focus {
            border-top: heavy $border;
            border-title-color: $primary;
            border-title-style: bold;
        }
        &.airy > .titled { margin-top: 1; }
        &.airy > #positions { margin-top: 0; }
    }
    """

    def __init__(self, pick: Callable[[str], None]) -> None:
        super().__init__()
        self.positions, self.failed = Positions(pick), Failed(pick)
        self._verdict, self._step, self._breakers = Note(), Note(), Note()

    def compose(self) -> ComposeResult:
        titles = {self.positions: "Positions", self._verdict: "Verdict", self.failed: "Failed questions"}
        for part, title in (titles | {self._step: "", self._breakers: "Breakers"}).items():
            _entitle(part, title)
            yield part.set_class(bool(title), "titled")

    def show(self, scene: Scene, cursor: Cursor, breakers: Sequence[BreakerView], room: Size) -> None:
        target = cursor.target(scene)
        self.positions.show(scene, cursor.place, room.width)
        self.failed.show(scene, target.key if target else None)
        _entitle(self._verdict, "Verdict so far" if scene.discussion.state == "running" else "Verdict")
        _entitle(self.failed, "Failed questions" + f" ({len(scene.inbox):,})" * bool(scene.inbox))
        if self.failed.has_focus and not scene.inbox:
            self.positions.focus()
        self.show_notes(scene, cursor, breakers, room)

    def show_notes(self, scene: Scene, cursor: Cursor, breakers: Sequence[BreakerView], room: Size) -> None:
        texts = {
            self._verdict: notes.verdict_notes(scene),
            self._step: notes.next_step(scene, cursor.target(scene)),
            self._breakers: notes.breaker_notes(breakers, scene.now),
        }
        width = max(4, room.width - 2)
        wrapped = {part: [line for each in said for line in each.wrap(width)] for part, said in texts.items()}
        wanted: dict[Widget, int] = {
            self.positions: len(self.positions.rows),
            self.failed: len(self.failed.lines),
        }
        wanted.update((part, len(lines)) for part, lines in wrapped.items())
        heights = self._shared(wanted, room.height - _TITLES)
        self.set_class(sum(wanted.values()) + 2 * _TITLES <= room.height, "airy")
        for part, height in heights.items():
            part.styles.height = height
        for note, lines in wrapped.items():
            shown = lines[: heights[note]]
            if 0 < len(shown) < len(lines):
                shown[-1] = shown[-1].wrap(width - 2)[0].rstrip() + " …"
            note.say(Content("\n").join(shown))

    def _shared(self, wanted: dict[Widget, int], rows: int) -> dict[Widget, int]:
        """Each part that wants more gets a row in turn, and the positions and the next step get two."""
        given = dict.fromkeys(wanted, 0)
        while rows > 0 and given != wanted:
            for part in (self.positions, *wanted, self._step):
                if rows > 0 and given[part] < wanted[part]:
                    given[part] += 1
                    rows -= 1
        return given
