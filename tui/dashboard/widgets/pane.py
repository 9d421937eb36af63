"""A list beside the reader. It shows the screen's cursor, and reports where the user wants it."""

from collections.abc import Callable

from textual.content import Content
from textual.geometry import Size

from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.widgets.lines import Lines


class Pane(Lines):
    ALLOW_SELECT = False
    BINDINGS = [
        bind("panes.down", "j,down", "move(1)", "Select the next"),
        bind("panes.up", "k,up", "move(-1)", "Select the one before"),
        bind("panes.first", "g,home", "move(-999999)", "Select the first"),
        bind("panes.last", "G,end", "move(999999)", "Select the last"),
        bind("panes.read", "enter", "screen.read", "Read what is selected"),
        bind("panes.page_down", "space", "screen.turn(1)", "Read on a page"),
        bind("panes.page_up", "b", "screen.turn(-1)", "Go back a page"),
        bind("panes.scroll_down", "J", "screen.scroll(3)", "Scroll the reader down"),
        bind("panes.scroll_up", "K", "screen.scroll(-3)", "Scroll the reader up"),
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
