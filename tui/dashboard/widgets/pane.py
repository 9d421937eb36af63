"""A list beside the reader. It shows the screen's cursor, and reports where the user wants it."""

from collections.abc import Callable

from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size

from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.widgets.lines import Lines


class Pane(Lines):
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("j,down", "move(1)", show=False, id="panes.down", tooltip="Select the next"),
        Binding("k,up", "move(-1)", show=False, id="panes.up", tooltip="Select the one before"),
        Binding("g,home", "move(-999999)", show=False, id="panes.first", tooltip="Select the first"),
        Binding("G,end", "move(999999)", show=False, id="panes.last", tooltip="Select the last"),
        Binding("enter", "screen.read", show=False, id="panes.read", tooltip="Read what is selected"),
        Binding("space", "screen.turn(1)", show=False, id="panes.page_down", tooltip="Read on a page"),
        Binding("b", "screen.turn(-1)", show=False, id="panes.page_up", tooltip="Go back a page"),
        Binding(
            "J", "screen.scroll(3)", show=False, id="panes.scroll_down", tooltip="Scroll the reader down"
        ),
        Binding("K", "screen.scroll(-3)", show=False, id="panes.scroll_up", tooltip="Scroll the reader up"),
    ]

    def __init__(self, pick: Callable[[str], None], *, id: str) -> None:
        super().__init__(id=id)
        self.pick = pick

    def entry(self) -> str | None:
        """The cursor goes to this place when Tab brings it here."""
        raise NotImplementedError

    def hold(self, lines: int, cursor: int | None, *, fixed: int = 0) -> None:
        """It has so many lines now. With `cursor`, scroll to that one, clear of the `fixed` top lines."""
        self.virtual_size = Size(0, lines)
        if cursor is not None:
            self.call_after_refresh(self._bring_into_view, cursor, fixed)
        self.refresh()

    def _bring_into_view(self, line: int, fixed: int) -> None:
        top = min(max(self.scroll_offset.y, line - self.content_region.height + 1), line - fixed)
        self.scroll_to(y=max(0, top), animate=False)


def folded(title: str, state: Content | str) -> Content:
    """A part of the screen takes this one line while all is well with it."""
    return Content.assemble((f"{title}  ", MUTED), state)


def stepped(places: list[str], place: str | None, by: int) -> str:
    """Steps stop at the ends. From nowhere, one step down is the first."""
    at = places.index(place) if place in places else -1
    return places[max(0, min(at + by, len(places) - 1))]
