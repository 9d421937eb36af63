"""One of a few options, side by side."""

from collections.abc import Mapping

from textual import events
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from allheard.core.text import one_line
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.reading.page import ACCENT, MUTED


class Choice(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Choice { height: auto; }"
    BINDINGS = [
        bind("dialog.next", "right,l,space", "step(1)", "Choose the next", "choose", key_display="←→"),
        bind("dialog.previous", "left,h", "step(-1)", "Choose the one before"),
    ]

    class Changed(Message):
        pass

    def __init__(self, label: str, options: Mapping[str, str], value: str | None = None) -> None:
        """`options` gives the words for each value."""
        super().__init__()
        self._label, self._options = label, options
        self.value = value if value in options else None

    def render(self) -> Content:
        lines = [Content.styled(self._label, f"bold reverse {ACCENT}" if self.has_focus else MUTED)]
        for number, (value, words) in enumerate(self._options.items()):
            chosen = value == self.value
            option = Content(f"{'●' if chosen else '○'} {one_line(words)}")
            option = option.stylize(Style.from_meta({"option": number}))
            option = option.stylize(f"bold {ACCENT}") if chosen else option
            if lines[-1].cell_length + 2 + option.cell_length > (self.size.width or self.app.size.width):
                lines.append(Content.blank(len(self._label)))
            lines[-1] += Content("  ") + option
        return Content("\n").join(lines)

    def on_resize(self) -> None:
        self.refresh(layout=True)

    def on_focus(self) -> None:
        self.refresh()

    on_blur = on_focus

    def on_click(self, event: events.Click) -> None:
        if "option" in event.style.meta:
            self.choose(list(self._options)[event.style.meta["option"]])

    def action_step(self, by: int) -> None:
        values = list(self._options)
        self.choose(values[(values.index(self.value) + by if self.value else min(by, 0)) % len(values)])

    def choose(self, value: str) -> None:
        if value in self._options:
            self.value = value
            self.refresh()
            self.post_message(self.Changed())
