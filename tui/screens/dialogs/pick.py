"""Choosing from a list that follows what is typed."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input

from allheard.tui.reading.page import MUTED
from allheard.tui.screens.dialogs.base import Dialog, Field
from allheard.tui.widgets.rows import Rows

Value = TypeVar("Value")


class Row(NamedTuple, Generic[Value]):
    value: Value
    content: Content


class _Offers(Rows[Row[Value]], can_focus=False):
    def name_of(self, item: Row[Value]) -> str:
        return str(item.value)

    def draw(self, item: Row[Value], width: int) -> Content:
        return item.content

    def action_choose(self) -> None:
        self.call_later(self.run_action, "screen.pick")


class Pick(Dialog[Value]):
    AUTO_FOCUS = "Input"
    DEFAULT_CSS = """
    Pick {
        & > #frame { width: 90; height: 24; }
        #message { margin-bottom: 0; }
        Rows { height: 1fr; }
        Rows > .rows--cursor { background: $block-cursor-background; text-style: $block-cursor-text-style; }
    }
    """
    BINDINGS = [
        Binding("enter", "pick", "choose", id="dialog.pick", tooltip="Take the marked row"),
        Binding("down", "move(1)", "down", False, id="dialog.down", tooltip="Mark the next row"),
        Binding("up", "move(-1)", "up", False, id="dialog.up", tooltip="Mark the row before"),
    ]

    def __init__(
        self,
        title: str,
        message: str = "",
        *,
        rows: Callable[[str], Sequence[Row[Value]]],
        placeholder: str = "",
        nothing: str = "Nothing matches.",
        typed: str = "",
        marked: int = 0,
        submit: Callable[[Value], Awaitable[object]] | None = None,
    ) -> None:
        """`rows` gives the rows for what is typed. If `submit` raises `AllheardError`, it stays open."""
        super().__init__(title, message)
        self._rows_for, self._nothing, self._submit = rows, nothing, submit
        self.typed: str | None = None
        self._first_marked = marked
        self.field = Field(typed, placeholder)
        self.list = _Offers[Value](classes="")

    def fields(self) -> ComposeResult:
        yield self.field
        yield self.list

    def on_mount(self) -> None:
        self._follow_the_field()
        if self._first_marked and self.list.items:
            self.call_after_refresh(self.list.move_to, self._first_marked % len(self.list.items))

    @on(Input.Changed)
    def _follow_the_field(self) -> None:
        if self.typed != (typed := self.field.value.strip()):
            self.typed = typed
            self.list.show(self._rows_for(typed), Content.styled(self._nothing, MUTED), afresh=True)
            self.complain("")

    def action_move(self, by: int) -> None:
        self.list.action_move(by)

    async def action_pick(self) -> None:
        self._follow_the_field()
        if (row := self.list.selected) and await self.attempt(self._submit, row.value):
            self.finish(row.value)
