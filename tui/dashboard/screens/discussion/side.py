"""The column beside the reader. Its parts share the height, so that each shows something on any terminal."""

from collections.abc import Callable, Sequence

from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Static

from allheard.core.surface import BreakerView
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.screens.discussion import notes
from allheard.tui.dashboard.screens.discussion.cursor import Cursor
from allheard.tui.dashboard.screens.discussion.review_rows import file_row, finding_rows
from allheard.tui.dashboard.widgets.failed import Failed
from allheard.tui.dashboard.widgets.pane import Pane, folded
from allheard.tui.dashboard.widgets.place_list import PlaceList
from allheard.tui.dashboard.widgets.positions import Positions
from allheard.tui.dashboard.widgets.rows import cell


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
    """A part is either open, under its title, or folded into one line because all is well with it."""

    DEFAULT_CSS = """
    Side {
        height: auto;
        overflow: hidden hidden;
        & > * { box-sizing: content-box; height: 1; border-title-color: $text-muted; }
        & > Note { padding: 0 1; text-wrap: nowrap; }
        & > .titled { border-top: solid $border-blurred; }
        & > .titled:focus {
            border-top: heavy $border;
            border-title-color: $primary;
            border-title-style: bold;
        }
    }
    """

    def __init__(self, pick: Callable[[str], None]) -> None:
        self.findings, self.files = PlaceList(pick, id="findings"), PlaceList(pick, id="files")
        self.positions, self.failed = Positions(pick), Failed(pick)
        self._verdict, self._step, self._breakers = Note(), Note(), Note()
        parts = (
            self._verdict,
            self.findings,
            self.files,
            self.positions,
            self.failed,
            self._step,
            self._breakers,
        )
        super().__init__(*parts)
        self.parts = len(parts)
        self.lists: list[Pane] = []
        """Tab visits these."""
        self._stacked = False

    def holding(self, scene: Scene, cursor: Cursor) -> Pane:
        """This list has the cursor, and so takes the keys."""
        if self.files in self.lists and cursor.view == "diff":
            return self.files
        if scene.findings and (cursor.place is None or cursor.place in scene.findings):
            return self.findings
        in_inbox = any(cursor.place in keys for keys in scene.causes)
        return self.failed if in_inbox and cursor.in_inbox else self.positions

    def show(
        self, scene: Scene, cursor: Cursor, breakers: Sequence[BreakerView], room: Size, *, stacked: bool
    ) -> None:
        """Stacked above the reader, it shows one list at a time and takes at most half the room."""
        target = cursor.target(scene)
        has_files = scene.is_review and (len(scene.change.files) > 1 or bool(scene.left_out))
        present = {
            self.findings: scene.findings,
            self.files: has_files,
            self.positions: True,
            self.failed: scene.inbox,
        }
        self.lists = [pane for pane, there in present.items() if there]
        if not scene.is_review and self.children[0] is self._verdict:
            self.move_child(self._verdict, after=self.positions)
        holding = self.holding(scene, cursor)
        self._room, self._stacked = room, stacked
        self.positions.folded = holding is not self.positions and bool(
            scene.findings or holding is self.files
        )
        self.positions.show(scene, cursor.place, room.width)
        self.failed.show(scene, target.key if target else None)
        self.findings.display = holding is self.findings or (scene.is_review and not stacked)
        self.files.display = holding is self.files or (has_files and not stacked)
        if stacked and holding is self.failed and scene.findings:
            self.findings.display = True
        if scene.is_review:
            self._show_review(scene, cursor, each=1 if stacked else 2)
        self.show_notes(scene, cursor, breakers)

    def _show_review(self, scene: Scene, cursor: Cursor, each: int) -> None:
        self.findings.show(
            cursor.order(scene),
            cursor.place,
            lambda place, width: finding_rows(scene.findings[place], width, each),
            each=each,
            empty="None so far." if scene.discussion.state == "running" else "None.",
        )
        self.files.show(
            [*scene.change.files, *scene.left_out],
            scene.file_at(cursor.place) if cursor.view == "diff" else None,
            lambda place, width: [file_row(scene, place, width)],
        )

    def show_notes(self, scene: Scene, cursor: Cursor, breakers: Sequence[BreakerView]) -> None:
        stacked, width = self._stacked, max(4, self._room.width - 2)
        tripped = any(each.state != "closed" for each in breakers)
        states = notes.breaker_notes(breakers, scene.now)
        one_line = folded("Breakers", Content("  ").join(states))
        self.failed.display = bool(scene.inbox) or tripped or not stacked
        if not self.failed.display:
            one_line = self.failed.lines[0][1:] + "   " + one_line
        texts = {
            self._verdict: notes.verdict_notes(scene),
            self._step: notes.next_step(scene, cursor.target(scene)),
            self._breakers: states if tripped and not stacked else [cell(one_line, width)],
        }
        wrapped = {part: [line for each in said for line in each.wrap(width)] for part, said in texts.items()}
        verdict = "Verdict so far" if scene.discussion.state == "running" else "Verdict"
        # Above a review's lists it keeps its height, or they would move with every answer.
        said = 2 if stacked else max(len(wrapped[self._verdict]), 4 * scene.is_review)
        parts: dict[Widget, tuple[str, int]] = {
            self._verdict: (verdict * (not stacked), said),
            self.findings: (_counted("Findings", len(scene.findings)), self.findings.rows),
            self.files: (_counted("Files", len(self.files.places)), self.files.rows),
            self.positions: ("", 1) if self.positions.folded else ("Positions", len(self.positions.rows)),
            self.failed: (
                _counted("Failed questions", len(scene.inbox)) * bool(scene.inbox),
                len(self.failed.lines),
            ),
            self._step: ("", len(wrapped[self._step])),
            self._breakers: ("Breakers" * (tripped and not stacked), len(wrapped[self._breakers])),
        }
        heights = self._arrange(
            {part: each for part, each in parts.items() if part.styles.display != "none"}, bool(scene.inbox)
        )
        for note, lines in wrapped.items():
            shown = lines[: heights[note]]
            if 0 < len(shown) < len(lines):
                shown[-1] = shown[-1].wrap(width - 2)[0].rstrip() + " …"
            note.say(Content("\n").join(shown))

    def _arrange(self, parts: dict[Widget, tuple[str, int]], troubled: bool) -> dict[Widget, int]:
        """Each part that wants more gets a row in turn. The lists and the next step get more than one."""
        titled = [part for part, (title, _) in parts.items() if title]
        rows = self._room.height * (60 if troubled else 45) // 100 if self._stacked else self._room.height
        rows -= len(titled)
        wanted = {part: height for part, (_, height) in parts.items()}
        given = dict.fromkeys(wanted, 0)
        turns = (*wanted, self.findings, self.findings, self.positions, self._step)
        while rows > 0 and given != wanted:
            for part in turns:
                if rows > 0 and given.get(part, 0) < wanted.get(part, 0):
                    given[part] += 1
                    rows -= 1
        if not self._stacked:  # What is left parts the open ones, and pushes the folded ones to the bottom.
            order = [part for part in self.children if part in parts]
            titled.sort(key=order.index)
            for part in titled[1:] if rows >= len(titled) else ():
                given[order[order.index(part) - 1]] += 1
                rows -= 1
            given[self._step if troubled else titled[-1]] += max(0, rows)
        for part, (title, _) in parts.items():
            part.set_class(bool(title), "titled")
            _entitle(part, title)
            part.styles.height = given[part]
        return given


def _counted(title: str, number: int) -> str:
    return f"{title} ({number:,})" if number else title
