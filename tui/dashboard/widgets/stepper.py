"""One of several values, in the room of one."""

from collections.abc import Mapping

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from allheard.tui.dashboard.keys import bind


class Stepper(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    Stepper { width: auto; height: 1; text-wrap: nowrap; pointer: pointer; }
    Stepper:focus { background: $block-cursor-background; text-style: $block-cursor-text-style; }
    """
    BINDINGS = [
        bind(
            "new.next_value",
            "right,space,enter",
            "step(1)",
            "Take an option's next value",
            "change",
            key_display="←→",
        ),
        bind("new.previous_value", "left", "step(-1)", "Take an option's previous value"),
    ]

    class Changed(Message):
        """The user has changed the value."""

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._labels: Mapping[str, str] = {"": ""}
        self.value = ""

    def offer(self, labels: Mapping[str, str], value: str) -> None:
        """`labels` has each value's label. A `value` that is not among them gives the first."""
        value = value if value in labels else next(iter(labels))
        if (labels, value) != (self._labels, self.value):
            self._labels, self.value = labels, value
            self.refresh(layout=True)

    def render(self) -> Content:
        return Content.assemble(("‹ ", "$primary"), self._labels[self.value], (" ›", "$primary"))

    def action_step(self, step: int) -> None:
        values = list(self._labels)
        self.offer(self._labels, values[(values.index(self.value) + step) % len(values)])
        self.post_message(self.Changed())

    def on_click(self, event: events.Click) -> None:
        self.action_step(-1 if event.x < 2 else 1)
