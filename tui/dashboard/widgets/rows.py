"""A list of any length with a cursor. Only the lines in view are drawn."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.widgets.lines import Lines

Item = TypeVar("Item")


def cell(text: Content | str, width: int, style: str = "", *, right: bool = False) -> Content:
    """A cell takes exactly `width` columns. A string is text, never markup."""
    if width <= 0:
        return Content()
    content = (Content.styled(text, style) if isinstance(text, str) else text).truncate(width, ellipsis=True)
    gap = width - content.cell_length
    return content.pad_left(gap) if right else content.pad_right(gap)


class Rows(Lines, Generic[Item], can_focus=True):
    """Subclasses say how an item is named and drawn."""

    ALLOW_SELECT = False
    BINDINGS = [
        bind("lists.down", "down,j", "move(1)", "Move down"),
        bind("lists.up", "up,k", "move(-1)", "Move up"),
        bind("lists.page_down", "pagedown", "page(1)", "Move a page down"),
        bind("lists.page_up", "pageup", "page(-1)", "Move a page up"),
        bind("lists.first", "home,g", "edge(False)", "Go to the first"),
        bind("lists.last", "end,G", "edge(True)", "Go to the last"),
    ]

    class Moved(Message):
        """The cursor, the view or the items have changed."""

    def __init__(self, *, id: str | None = None, classes: str = "pane") -> None:
        super().__init__(id=id, classes=classes)
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self._when_empty = Content()
        self._chosen_by_user = False

    def name_of(self, item: Item) -> str:
        raise NotImplementedError

    def draw(self, item: Item, width: int) -> Content:
        raise NotImplementedError

    def action_choose(self) -> None:
        """Enter or a double click chooses the row that has the cursor."""

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    @property
    def last_in_view(self) -> int:
        return max(self.cursor, int(self.scroll_target_y) + self.size.height)

    def show(self, items: Sequence[Item], when_empty: Content | None = None, *, afresh: bool = False) -> None:
        """The cursor stays on the first row until the user moves it, and from then on with its item."""
        self._chosen_by_user &= not afresh
        line_in_view = self.cursor - self.scroll_offset.y
        cursor = min(self.cursor, max(len(items) - 1, 0)) if self._chosen_by_user else 0
        if self._chosen_by_user and self.selected is not None:
            name = self.name_of(self.selected)
            cursor = next((index for index, item in enumerate(items) if self.name_of(item) == name), cursor)
        moved, self.items, self.cursor = cursor != self.cursor, items, cursor
        self._when_empty = when_empty or Content()
        self.virtual_size = Size(0, len(items))
        if moved or afresh:
            self.scroll_to(y=0 if afresh else cursor - line_in_view, animate=False)
        self.refresh()
        self.post_message(self.Moved())

    def move_to(self, index: int) -> None:
        self.cursor, self._chosen_by_user = max(0, min(index, len(self.items) - 1)), True
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True)
        self.refresh()
        self.post_message(self.Moved())

    def action_move(self, step: int) -> None:
        self.move_to(self.cursor + step)

    def action_page(self, step: int) -> None:
        self.action_move(step * self.size.height)

    def action_edge(self, last: bool) -> None:
        self.move_to(len(self.items) if last else 0)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.post_message(self.Moved())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (index := offset.y + self.scroll_offset.y) < len(self.items):
            self.move_to(index)
            if event.chain == 2:
                self.action_choose()

    def render_line(self, y: int) -> Strip:
        width = self.room
        index, line = y + self.scroll_offset.y, Content()
        if not self.items:
            lines = self._when_empty.split(allow_blank=True)
            if 0 <= (index := y - max(self.size.height - len(lines), 0) // 2) < len(lines):
                line = lines[index].pad_left(max(width - max(each.cell_length for each in lines), 0) // 2)
        elif index < len(self.items):
            mark = "▸ " if index == self.cursor and (self.has_focus or not self.can_focus) else "  "
            line = cell(Content.assemble((mark, "$primary"), self.draw(self.items[index], width - 2)), width)
            if index == self.cursor:
                line = self.with_cursor(cell(line, width + 1))
        return self.paint(line)
