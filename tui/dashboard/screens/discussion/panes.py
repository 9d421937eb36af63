"""The panes are the lists and the reader. They are arranged for the size, and pass the focus on."""

from collections.abc import Callable, Sequence
from typing import Literal

from textual.containers import Container
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from allheard.core.surface import BreakerView
from allheard.core.text import one_line
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.views import page_for
from allheard.tui.dashboard.screens.discussion.cursor import Cursor
from allheard.tui.dashboard.screens.discussion.side import Side
from allheard.tui.dashboard.widgets.positions import CELL
from allheard.tui.dashboard.widgets.reader import Reader

_TWO_COLUMNS = 72
_BESIDE_CODE = 110


class Panes(Container):
    DEFAULT_CSS = """
    Panes {
        height: 1fr;
        layout: horizontal;
        &.stacked { layout: vertical; }
        #reader { width: 1fr; height: 1fr; padding-left: 1; }
    }
    """

    def __init__(self, pick: Callable[[str], None]) -> None:
        self.side, self.reader = Side(pick), Reader(id="reader").add_class("pane")
        super().__init__(self.side, self.reader)
        self.zoomed = False
        self.arrangement: Literal["beside", "stacked", "single"] = "beside"
        self.side_width = 0

    def show(self, scene: Scene, cursor: Cursor, breakers: Sequence[BreakerView], room: Size) -> None:
        if scene.is_review:  # Code needs the width more than the height.
            self.arrangement = "beside" if room.width >= _BESIDE_CODE else "stacked"
        else:
            self.arrangement = "beside" if room.width >= _TWO_COLUMNS else "single"
        self.zoomed = self.zoomed or (self.arrangement == "single" and self.screen.focused is self.reader)
        beside, stacked = self.arrangement == "beside", self.arrangement == "stacked"
        width = _side_width(scene, room.width) if beside else room.width
        self.side_width = width if beside and not self.zoomed else 0
        self.set_class(stacked, "stacked")
        self.side.display, self.reader.display = not self.zoomed, self.zoomed or self.arrangement != "single"
        self.side.styles.width = width
        self.side.show(scene, cursor, breakers, Size(width, room.height), stacked=stacked)
        scene.context = max(2, min(8, room.height // (8 if stacked and not self.zoomed else 5)))
        paused = scene.discussion.state == "running" and not cursor.following
        hint = Content(f"{scene.keys['follow']} follow" if paused else "")
        if (self.reader.border_subtitle or "") != hint.markup:
            self.reader.border_subtitle = hint
        if not self.zoomed and self.screen.focused is not self.reader:
            self.screen.set_focus(self.side.holding(scene, cursor), scroll_visible=False)

    def show_page(self, scene: Scene, cursor: Cursor) -> None:
        page = page_for(scene, cursor.view, cursor.place)
        if page.title != self.reader.page.title:
            self.reader.border_title = Content(one_line(page.title))
        self.reader.show(page)

    def read(self) -> None:
        self.zoomed = self.zoomed or self.arrangement != "beside"
        self.reader.display = True
        self.screen.set_focus(self.reader)

    def leave_the_reader(self) -> None:
        """The next `show` gives the focus to the list that has the cursor."""
        self.zoomed = False
        self.screen.set_focus(None)

    def after(self, focused: Widget | None, by: int) -> Widget:
        panes = [*self.side.lists, self.reader]
        at = next((at for at, pane in enumerate(panes) if pane is focused), 0)
        return panes[(at + by) % len(panes)]


def _side_width(scene: Scene, width: int) -> int:
    if scene.is_review:
        return min(64, width * 36 // 100)
    discussion = scene.discussion
    names = 4 + min(22, max(map(len, discussion.seats)))
    if width < 100 and not scene.inbox:  # While all is well, the reader gets the room.
        return max(32, min(40, names + CELL))
    return max(40, min(max(names + CELL * discussion.rounds_allowed, width * 38 // 100), width * 42 // 100))
