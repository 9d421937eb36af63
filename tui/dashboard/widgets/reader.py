"""The reader: one page of any length, which may still be growing."""

import re

from textual.geometry import Region, Size
from textual.message import Message
from textual.selection import Selection
from textual.strip import Strip
from textual.style import Style

from allheard.core.text import printable
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.reading.layout import PageLayout
from allheard.tui.dashboard.reading.listing import NUMBERED
from allheard.tui.dashboard.reading.page import ACCENT, WARNING, Page
from allheard.tui.dashboard.widgets.lines import Lines


class Reader(Lines):
    ALLOW_SELECT = True
    BINDINGS = [
        bind("reader.down", "j,down", "scroll(1)", "Scroll down"),
        bind("reader.up", "k,up", "scroll(-1)", "Scroll up"),
        bind("reader.page_down", "space,pagedown", "turn(1)", "Read on a page"),
        bind("reader.page_up", "b,pageup", "turn(-1)", "Go back a page"),
        bind("reader.top", "g,home", "top", "Go to the top"),
        bind("reader.end", "G,end", "end", "Go to the end, and stay with new text"),
    ]

    class ScrolledAway(Message):
        """The user is reading, so the view stays where it is."""

    def __init__(self, page: Page | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.page = page or Page(None, "", ())
        self._lines = PageLayout()
        self._lines.show(self.page.blocks)
        self._resting = True
        self._placing = False
        self._marked: re.Pattern[str] | None = None
        self._to_reveal: tuple[int, int, str] | None = None

    def show(self, page: Page) -> None:
        if page == self.page:
            return
        top = self.scroll_offset.y
        if page.key != self.page.key:
            top, self._resting, self._marked = 0, True, None
            if self.text_selection:
                self.screen.clear_selection()
        if page.anchor and (page.key, page.anchor) != (self.page.key, self.page.anchor):
            self._to_reveal = page.anchor[0], 0, page.anchor[1]
        self.page = page
        self._lines.show(page.blocks)
        self._place(top)

    @property
    def code_in_view(self) -> int | None:
        """This is the number of the first added line in view, or else of the first unchanged one."""
        rows = range(self.scroll_offset.y, self.scroll_offset.y + self.content_region.height)
        found = [match for y in rows if (match := NUMBERED.match(self._lines.line(y).plain))]
        return int(min(found, key=lambda match: match[2] != "+")[1]) if found else None

    def rest(self) -> None:
        """The view goes back to where the page rests."""
        self._resting = True
        self._place(self.scroll_offset.y)

    def reveal(self, block: int, offset: int, words: str) -> None:
        """The view goes to the words at this offset of a block, and marks them wherever they stand."""
        self._resting, self._marked = False, re.compile(re.escape(words), re.IGNORECASE)
        self._to_reveal = block, offset, words
        self._place(0)

    def on_resize(self) -> None:
        top = self.scroll_offset.y
        self._place(top if self.room == self._lines.width else self._lines.resize(self.room, top))

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.room != self._lines.width:  # The first frame at a size comes before the news of it.
            self.on_resize()
        return super().render_lines(crop)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if self._placing:
            return
        at_end = new_value >= self.max_scroll_y
        if at_end and new_value < old_value:
            return  # The pane grew.
        self._resting = at_end and self.page.rest == "end"
        if not self._resting:
            self.post_message(self.ScrolledAway())
        self._place(round(new_value), to_end=at_end)

    def _place(self, top: int, *, to_end: bool = False) -> None:
        rows = self.content_region.height
        if not self._lines.width or not rows:
            return
        rest = self.page.rest if self._resting else None
        if self._to_reveal and self._to_reveal[0] < len(self.page.blocks):
            top = max(0, self._lines.locate(*self._to_reveal) - rows // 3)
        self._to_reveal = None
        if to_end or rest == "end":
            self._lines.settle(self._lines.height, rows)
            top = self._lines.height
        top = self._lines.settle(0 if rest == "top" else min(top, max(0, self._lines.height - rows)), rows)
        self._placing = True
        self.virtual_size = Size(self._lines.width, self._lines.height)
        self.scroll_target_y = self.scroll_y = top
        self._placing = False
        self.refresh()

    def action_scroll(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False)

    def action_turn(self, pages: int) -> None:
        self.action_scroll(pages * max(1, self.content_region.height - 2))

    def action_top(self) -> None:
        self.scroll_to(y=0, animate=False)

    def action_end(self) -> None:
        self.scroll_to(y=self.max_scroll_y, animate=False)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = self._lines.line(y)
        if self._marked:
            line = line.highlight_regex(self._marked, style=f"reverse {WARNING}")
        if (selection := self.text_selection) and (span := selection.get_span(y)):
            style = Style.from_styles(self.screen.get_component_styles("screen--selection"))
            line = line.stylize(style, span[0], None if span[1] < 0 else span[1])
        if self.page.rest == "end" and y == self._lines.height - 1:
            line = line.append_text("▌", ACCENT)
        return self.paint(line).apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        start, end = selection
        if not self.page.blocks or (start is None and end is None):
            return printable(self.page.text), "\n"
        last = self._lines.height - 1
        lines = list(self._lines.texts(start.y if start else 0, end.y if end else last)) or [""]
        if end and end.y <= last:
            lines[-1] = lines[-1][: end.x]
        if start:
            lines[0] = lines[0][start.x :]
        return "\n".join(line.removeprefix("▎ ").removeprefix("▏ ").rstrip() for line in lines), "\n"
