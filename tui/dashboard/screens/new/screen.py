"""The form for a new discussion, a review or a follow-up."""

import asyncio

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widgets import Footer, Input, TextArea

from allheard.core.errors import AllheardError
from allheard.core.surface import HUMAN, Brief, Engine, Preflight
from allheard.core.text import listed, printable
from allheard.tui.dashboard import editor
from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.keys import bind, key_for
from allheard.tui.dashboard.screens.new.entries import (
    OWN_SEATS,
    Entries,
    keep_entries,
    load_entries,
    seats_of,
)
from allheard.tui.dashboard.screens.new.form import OptionFields
from allheard.tui.dashboard.screens.new.preview import Preview
from allheard.tui.dashboard.screens.new.seats import model_picker, role_picker
from allheard.tui.dashboard.widgets.stepper import Stepper
from allheard.tui.dashboard.widgets.text_box import TextBox
from allheard.tui.dashboard.widgets.title_line import TitleLine

_SAVE_SECONDS = 0.25


class NewScreen(BaseScreen[tuple[str, Preflight] | None]):
    """The screen closes with the id of the discussion that it started, and what the user was told."""

    AUTO_FOCUS = "#question"
    DEFAULT_CLASSES = "starting few-keys"
    DEFAULT_CSS = """
    NewScreen #form { height: 1fr; overflow-y: auto; }
    NewScreen #question { height: 1fr; min-height: 4; padding: 0 1; }
    NewScreen Preview { height: auto; min-height: 4; max-height: 45%; }
    NewScreen.-narrow #seats { display: none; }
    NewScreen.-wide Preview > Static { margin-bottom: 1; }
    NewScreen.-wide #body { layout: horizontal; }
    NewScreen.-wide #form { width: 3fr; min-width: 80; }
    NewScreen.-wide Preview { width: 2fr; height: 1fr; max-height: 100%; }
    """
    BINDINGS = [
        bind("new.start", "ctrl+s", "start", "Start the discussion", "start"),
        bind("new.editor", "ctrl+o", "edit", "Write the text in $EDITOR", "$EDITOR"),
        bind("new.seat", "ctrl+r", "seat", "Look up a role, and give it a seat", "add a role"),
        bind("new.back", "escape", "dismiss", "Go back. The draft is kept", "back"),
    ]

    def __init__(self, engine: Engine, given: Brief | None = None) -> None:
        """`given` is the brief of a follow-up, or one from the command line."""
        super().__init__()
        self._engine, self._given = engine, given
        self._question = TextBox(id="question", classes="pane", highlight_cursor_line=False)
        self._options, self._preview = OptionFields(classes="pane"), Preview(engine, given)
        self._entries: Entries | None = None
        """The entries are None before the draft is read, and after the start."""
        self._settled = Entries()
        """Its sources are the ones to read: half a path, such as "/", must not be walked."""
        self._unsaved = asyncio.Event()
        self._starting = False

    def compose(self) -> ComposeResult:
        follows = listed(tuple(self._given.follows)) if self._given else ""
        again = self._given and self._given.mode == "review"
        yield TitleLine(
            (follows and (f"Review {follows} again" if again else f"Follow-up to {follows}"))
            or "New discussion"
        )
        yield Container(Vertical(self._question, self._options, id="form"), self._preview, id="body")
        yield Footer(compact=True, show_command_palette=False)

    async def on_mount(self) -> None:
        self._settled = entries = await load_entries(self._engine, self._given)
        self._question.insert(printable(entries["question"]))
        self._fill(entries)
        self._keep_saving()

    async def on_unmount(self) -> None:
        if self._entries is not None:
            await self._save(self._entries.changed(question=self._question.text))

    def settings_reloaded(self) -> None:
        self._preview.forget()
        self._changed()

    @on(TextArea.Changed)
    @on(Input.Changed)
    @on(Stepper.Changed)
    def _changed(self) -> None:
        if self._entries is not None:
            self._fill(self._read())
            self._unsaved.set()

    @on(Input.Blurred)
    @on(Input.Submitted)
    def _field_left(self) -> None:
        if self._entries is not None:
            self._settled = self._read()
            self._changed()

    def action_start(self) -> None:
        if self._entries is not None and not self._starting:
            self._starting = True
            self._start()

    @work
    async def _start(self) -> None:
        self._settled = entries = self._read()
        try:
            if (ready := await self._preview.ready_to_start(entries)) is None:
                self.notify(f"Look over what will be sent, then press {key_for(self, 'new.start')} again.")
                return
            name = await self._engine.start(ready.prepared)
            self._entries = None
        except AllheardError as error:
            self._preview.complain(str(error))
            return
        finally:
            self._starting = False
        await self._save(Entries(panel=entries["panel"], models=entries["models"]))
        while self in self.app.screen_stack[:-1]:  # Help may have been opened meanwhile.
            await self.app.pop_screen()
        if self.app.screen is self:
            self.dismiss((name, ready.preflight))

    @work(exclusive=True, group="dialog")
    async def action_edit(self) -> None:
        text = await editor.edit_text(self.app, self._question.text)
        self._question.replace(printable(text), (0, 0), self._question.document.end)

    @work(exclusive=True, group="dialog")
    async def action_seat(self) -> None:
        settings, entries = self._engine.settings, self._read()
        seats = seats_of(entries, settings)
        role = await self.app.push_screen_wait(role_picker(seat.partition("=")[0] for seat in seats))
        models = [
            *(seat.split("=", 1)[-1] for seat in seats),
            *(each.model for each in settings.experts.values()),
        ]
        if role and (model := await self.app.push_screen_wait(model_picker(role, [*models, HUMAN]))):
            self._fill(entries.changed(panel=OWN_SEATS, models=" ".join([*seats, f"{role}={model}"])))
            self.query_one("#models", Input).action_end()

    def _read(self) -> Entries:
        return self._options.read(Entries(question=self._question.text))

    def _fill(self, entries: Entries) -> None:
        self._options.fill(entries, self._engine.settings)
        self._entries = self._options.read(entries)
        asks = entries["mode"] == "ask"
        self._question.border_title = "Question" if asks else "Text to review"
        self._question.placeholder = (
            "What should the panel decide? Give the context that it needs."
            if asks
            else "The text to put to the vote, unchanged. Or leave this empty and name a diff."
        )
        self._preview.follow(self._entries.changed(**self._settled.sources))

    @work
    async def _keep_saving(self) -> None:
        while await self._unsaved.wait():
            await asyncio.sleep(_SAVE_SECONDS)
            self._unsaved.clear()
            if self._entries is not None:
                await self._save(self._entries)

    async def _save(self, entries: Entries) -> None:
        try:
            await keep_entries(self._engine, self._given, entries)
        except AllheardError as error:
            self.app.notify(f"The draft is not saved. {error}", severity="error")
