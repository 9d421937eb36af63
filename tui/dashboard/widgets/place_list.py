"""This pane lists places of any number, and draws only those in view."""

from collections.abc import Callable, Sequence

from textual import events
from textual.content import Content
from textual.strip import Strip

from allheard.tui.dashboard.reading.page import ACCENT, MUTED
from allheard.tui.dashboard.widgets.pane import Pane, stepped
from allheard.tui.dashboard.widgets.rows import cell

Draw = Callable[[str, int], Sequence[Content]]
"""It gives the lines of a place, for a width."""


class PlaceList(Pane):
    def __init__(self, pick: Callable[[str], None], *, id: str) -> None:
        super().__init__(pick, id=id)
        self.places: list[str] = []
        self._cursor: int | None = None
        self._last: str | None = None
        self._each, self._when_empty = 1, ""

    @property
    def rows(self) -> int:
        return len(self.places) * self._each or 1

    def show(
        self, places: list[str], place: str | None, draw: Draw, *, each: int = 1, empty: str = ""
    ) -> None:
        """Every place takes `each` lines."""
        before = self._cursor, self._each
        self.places, self._draw, self._each, self._when_empty = places, draw, each, empty
        self._cursor = places.index(place) if place in places else None
        self._last = self._last if self._cursor is None else place
        moved = self._cursor is not None and before != (self._cursor, each)
        self.hold(self.rows, ((self._cursor or 0) + 1) * each - 1 if moved else None, fixed=each - 1)

    def entry(self) -> str | None:
        return self._last if self._last in self.places else next(iter(self.places), None)

    def action_move(self, by: int) -> None:
        if self.places:
            self.pick(stepped(self.places, None if self._cursor is None else self.places[self._cursor], by))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            for place in self.places[(offset.y + self.scroll_offset.y) // self._each :][:1]:
                self.pick(place)

    def render_line(self, y: int) -> Strip:
        at, part = divmod(y + self.scroll_offset.y, self._each)
        if at >= len(self.places):
            return self.paint(Content.styled(f" {self._when_empty}" * (y == 0), MUTED))
        mark = "▸" if at == self._cursor and part == 0 else " "
        line = Content.assemble(
            (mark, ACCENT), cell(self._draw(self.places[at], self.room - 1)[part], self.room)
        )
        return self.paint(self.with_cursor(line) if at == self._cursor else line)
