"""The frame that all dialogs share, and the simplest of them."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Footer, Input, Static

from allheard.core.errors import AllheardError
from allheard.core.text import one_line, printable
from allheard.tui.dashboard.base_screen import BaseScreen, Closing
from allheard.tui.dashboard.keys import bind

Given = TypeVar("Given")


class Field(Input):
    """A field leaves Enter to the dialog. A priority binding would overtake the keys typed before it."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "submit" and super().check_action(action, parameters)


class Dialog(BaseScreen[Closing | None], ModalScreen[Closing | None]):
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        & > #frame {
            width: 72;
            max-width: 100%;
            height: auto;
            max-height: 100%;
            padding: 0 1;
            background: $background;
            border: round $border;
            border-title-style: bold;
        }
        #message { margin-bottom: 1; }
        #problem { display: none; color: $error; }
        Input, TextArea, Input:focus, TextArea:focus {
            padding: 0 1;
            background: $background;
            background-tint: $background 0%;
            border: round $border-blurred;
        }
        Input:focus, TextArea:focus { border: round $border; }
        Footer { dock: none; }
        Choice, #problem, #message { padding-left: 1; }
    }
    """
    BINDINGS = [bind("dialog.close", "escape", "close", "Close the dialog", "back")]

    def __init__(self, title: str, message: str = "") -> None:
        super().__init__()
        self._heading, self._message = title, message

    def fields(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = Content(one_line(self._heading))
            if self._message:
                yield Static(Content(printable(self._message)), id="message")
            yield from self.fields()
            yield Static(id="problem")
            yield Footer(compact=True, show_command_palette=False)

    async def over(self, screen: Screen[Any]) -> Closing | None:
        """The dialog opens only if that screen is on top, so a key that is pressed twice opens one."""
        if not screen.is_active:
            return None
        return await asyncio.shield(screen.app.push_screen(self, wait_for_dismiss=True))

    def complain(self, problem: str) -> None:
        """The dialog says what is wrong. An empty text clears that."""
        line = self.query_one("#problem", Static)
        if problem or line.display:
            line.update(Content(f"✗ {one_line(problem, 600)}"))
            line.display = bool(problem)

    async def attempt(self, submit: Callable[[Given], Awaitable[object]] | None, given: Given) -> bool:
        """If `submit` fails, the dialog says why and this returns False."""
        if not self.is_active:
            return False
        try:
            if submit:
                await submit(given)
        except AllheardError as error:
            self.complain(str(error))
            return False
        return True

    async def action_close(self) -> None:
        self.dismiss(None)


class YesOrNo(Dialog[bool]):
    BINDINGS = [
        bind("dialog.yes", "y", "answer(True)", "Answer yes", "yes"),
        bind("dialog.no", "n", "answer(False)", "Answer no", "no"),
    ]

    def action_answer(self, yes: bool) -> None:
        self.dismiss(yes)
