"""Asking for one line, or for a longer text whose draft is never lost."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from textual import on, work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, TextArea

from allheard.core.errors import AllheardError
from allheard.core.surface import Draft, History
from allheard.core.text import one_line, printable
from allheard.tui.dashboard.dialogs.base import Dialog, Field
from allheard.tui.dashboard.editor import edit_text
from allheard.tui.dashboard.keys import bind, named_keys
from allheard.tui.dashboard.reading.page import Page
from allheard.tui.dashboard.widgets.choice import Choice
from allheard.tui.dashboard.widgets.reader import Reader
from allheard.tui.dashboard.widgets.text_box import TextBox

_DRAFT_SECONDS = 0.25


class Entered(NamedTuple):
    text: str
    choice: str | None = None


Submit = Callable[[Entered], Awaitable[object]]
"""This function uses the reply. If it raises `AllheardError`, the dialog says why and stays open."""


class _Form(Dialog[Entered]):
    def __init__(self, title: str, message: str, choice: Choice | None, submit: Submit | None) -> None:
        super().__init__(title, message)
        self._choice, self._submit = choice, submit

    @property
    def _chosen(self) -> str | None:
        return self._choice.value if self._choice else None

    @on(Choice.Changed)
    @on(Input.Changed)
    def _drop_the_complaint(self) -> None:
        self.complain("")

    async def _accepted(self, reply: Entered) -> bool:
        if self._choice and reply.choice is None:
            keys = named_keys(self._choice)
            self.complain(f"Choose one with {keys['previous']} and {keys['next']}, then send again.")
            self._choice.focus()
            return False
        return await self.attempt(self._submit, reply)


class AskLine(_Form):
    BINDINGS = [bind("dialog.accept", "enter", "send", "Accept the line", "ok")]

    def __init__(
        self,
        title: str,
        message: str = "",
        *,
        value: str = "",
        placeholder: str = "",
        choice: Choice | None = None,
        submit: Submit | None = None,
    ) -> None:
        super().__init__(title, message, choice, submit)
        self.field = Field(printable(value), placeholder)

    def fields(self) -> ComposeResult:
        if self._choice:
            yield self._choice
        yield self.field

    async def action_send(self) -> None:
        if await self._accepted(reply := Entered(self.field.value.strip(), self._chosen)):
            self.dismiss(reply)


class AskText(_Form):
    AUTO_FOCUS = "TextArea"
    DEFAULT_CSS = """
    AskText {
        TextArea { height: 10; max-height: 50vh; min-width: 10; }
        Reader { height: 3fr; padding-left: 1; }
        &.with-page > #frame { width: 120; height: 44; }
        &.with-page TextArea { height: 2fr; }
    }
    """
    BINDINGS = [
        bind("dialog.send", "ctrl+s", "send", "Send the text", "send"),
        bind("dialog.editor", "ctrl+o", "edit", "Write in $EDITOR", "$EDITOR"),
        bind("dialog.field", "tab", "next_field", "Go to the next field", "next field"),
    ]

    def __init__(
        self,
        title: str,
        message: str = "",
        *,
        placeholder: str = "",
        page: Page | None = None,
        choice: Choice | None = None,
        draft: tuple[History, str] | None = None,
        submit: Submit | None = None,
    ) -> None:
        """`page` stays in view above the text. `draft` says where, and by which name, the text is kept."""
        super().__init__(title, message, choice, submit)
        self._page, self._draft = page, draft
        self._kept: Draft | None = None
        self._keeping = asyncio.Lock()
        self._due = self._sent = False
        self.field = TextBox(placeholder=placeholder, highlight_cursor_line=False)
        self.set_class(page is not None, "with-page")

    def fields(self) -> ComposeResult:
        if self._page:
            reader = Reader(self._page).add_class("pane")
            reader.border_title = Content(one_line(self._page.title))
            yield reader
        yield self.field
        if self._choice:
            yield self._choice

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "next_field" or bool(self._page or self._choice)

    def action_next_field(self) -> None:
        self.focus_next()

    async def on_mount(self) -> None:
        if self._draft:
            history, name = self._draft
            self._kept = await history.draft(name)
            self.field.insert(printable(self._kept.text))
            if self._choice and self._kept.position:
                self._choice.choose(self._kept.position)

    @on(TextArea.Changed)
    @on(Choice.Changed)
    def _changed(self) -> None:
        self.complain("")
        if self._draft and not self._due:
            self._due = True
            self.set_timer(_DRAFT_SECONDS, self._keep)

    async def _keep(self) -> None:
        self._due = False
        async with self._keeping:
            draft = Draft() if self._sent else Draft(self.field.text, self._chosen)
            if self._draft and self._kept not in (None, draft):
                history, name = self._draft
                try:
                    await history.keep_draft(name, draft)
                    self._kept = draft
                except AllheardError as error:
                    self.app.notify(f"The draft could not be kept. {error}", severity="error")

    async def on_unmount(self) -> None:
        await self._keep()

    async def action_close(self) -> None:
        await self._keep()
        self.dismiss(None)

    def action_edit(self) -> None:
        self._edit()

    @work
    async def _edit(self) -> None:
        try:
            edited = await edit_text(self.app, self.field.text)
        except AllheardError as error:
            self.complain(str(error))
        else:
            self.field.replace(printable(edited), (0, 0), self.field.document.end)
            await self._keep()

    async def action_send(self) -> None:
        if await self._accepted(reply := Entered(self.field.text, self._chosen)):
            self._sent = True
            await self._keep()
            self.dismiss(reply)
