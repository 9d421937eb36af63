"""Choosing from a list that follows what is typed."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.content import Content
from textual.worker import Worker, WorkerCancelled

from allheard.tui.dashboard.dialogs.base import Dialog, Field
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.widgets.rows import Rows

Value = TypeVar("Value")


class Candidate(NamedTuple, Generic[Value]):
    value: Value
    content: Content


class _Offers(Rows[Candidate[Value]], can_focus=False):
    def name_of(self, item: Candidate[Value]) -> str:
        return str(item.value)

    def draw(self, item: Candidate[Value], width: int) -> Content:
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
        Rows > .lines--cursor { background: $block-cursor-background; text-style: $block-cursor-text-style; }
    }
    """
    BINDINGS = [
        bind("dialog.pick", "enter", "pick", "Take the marked row", "choose"),
        bind("dialog.down", "down", "move(1)", "Mark the next row"),
        bind("dialog.up", "up", "move(-1)", "Mark the row before"),
    ]

    def __init__(
        self,
        title: str,
        message: str = "",
        *,
        rows: Callable[[str], Sequence[Candidate[Value]] | Awaitable[Sequence[Candidate[Value]]]],
        placeholder: str = "Type to narrow the list.",
        nothing: str = "Nothing matches.",
        typed: str = "",
        marked: int = 0,
        submit: Callable[[Value], Awaitable[object]] | None = None,
    ) -> None:
        """`rows` gives the rows for what is typed. Where it has to be awaited, the next key calls it off.

        If `submit` raises `AllheardError`, the dialog stays open.
        """
        super().__init__(title, message)
        self._rows_for, self._nothing, self._submit = rows, nothing, submit
        self.typed: str | None = None
        self._first_marked = marked
        self._listing: Worker[None] | None = None
        self.field = Field(typed, placeholder)
        self.list = _Offers[Value](classes="")

    def fields(self) -> ComposeResult:
        yield self.field
        yield self.list

    def on_mount(self) -> None:
        self._follow_the_field(marked=self._first_marked)

    def on_input_changed(self) -> None:
        self._follow_the_field()

    def _follow_the_field(self, marked: int = 0) -> None:
        if self.typed != (typed := self.field.value.strip()):
            self.typed = typed
            self.complain("")
            self._listing = self.run_worker(partial(self._list, typed, marked), exclusive=True)

    async def _list(self, typed: str, marked: int) -> None:
        rows = self._rows_for(typed)
        rows = await rows if isinstance(rows, Awaitable) else rows
        self.list.show(rows, Content.styled(self._nothing, MUTED), afresh=True)
        if marked and rows:
            self.list.move_to(marked % len(rows))
            self.call_after_refresh(self.list.action_move, 0)  # Into view, once it has a size.

    async def _catch_up(self) -> None:
        """A key acts on the rows for what was typed before it."""
        self._follow_the_field()
        if self._listing:
            with suppress(WorkerCancelled):
                await self._listing.wait()

    async def action_move(self, by: int) -> None:
        await self._catch_up()
        self.list.action_move(by)

    async def action_pick(self) -> None:
        await self._catch_up()
        if (row := self.list.selected) and await self.attempt(self._submit, row.value):
            self.dismiss(row.value)
