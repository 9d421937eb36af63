"""Writing a discussion's report to a file."""

import asyncio
import os
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from allheard.core.errors import InputError
from allheard.core.reports.render import FORMATS, render
from allheard.core.surface import Engine
from allheard.tui.dashboard.dialogs import AskLine, Entered
from allheard.tui.dashboard.keys import key_for
from allheard.tui.dashboard.widgets.choice import Choice
from allheard.tui.saving import is_folder, save_record, save_report

_FORMATS = {"md": "Markdown", "html": "HTML", "adr": "decision record", "json": "JSON", "sarif": "SARIF"}
_ENDINGS = {"md": ".md", "html": ".html", "json": ".json", "sarif": ".sarif"}


class Export(AskLine):
    def __init__(self, engine: Engine, discussion: str) -> None:
        self._engine, self._discussion = engine, discussion
        self._format = Choice("Format", _FORMATS, "md")
        self._extent = Choice(
            "Extent", {"result": "the result", "full": "with errors and transcript"}, "result"
        )
        self._to_replace: Path | None = None
        super().__init__(
            "Export the report", value=self._name_for("md"), choice=self._format, submit=self._write
        )

    def fields(self) -> ComposeResult:
        yield from (self._format, self._extent, self.field)

    def _name_for(self, form: str) -> str:
        return "docs/adr/" if form == "adr" else f"allheard-{self._discussion}{_ENDINGS[form]}"

    @on(Choice.Changed)
    def _format_changed(self) -> None:
        """The name follows the format, until the user types one."""
        self._to_replace = None
        if self.field.value in map(self._name_for, _FORMATS):
            self.field.value = self._name_for(self._format.value or "md")

    @on(Input.Changed)
    def _name_changed(self) -> None:
        self._to_replace = None
        self.complain("")
        ending = Path(self.field.value.strip()).suffix.lower().removeprefix(".")
        if (
            ending in _FORMATS
            and (ending, self._format.value) != ("md", "adr")
            and ending != self._format.value
        ):
            self._format.choose(ending)

    async def _write(self, reply: Entered) -> None:
        if not reply.text:
            raise InputError("Name the file to write.")
        path = Path(os.path.abspath(os.path.expanduser(reply.text)))
        if os.path.lexists(path) and not os.path.isdir(path) and path != self._to_replace:
            self._to_replace = path
            accept = key_for(self, "dialog.accept")
            raise InputError(f"{reply.text} exists. Press {accept} again to replace it, or change the name.")
        form = next(each for each in FORMATS if each == reply.choice)
        own_copy = await self._engine.load(self._discussion)  # The screen's changes as it runs.
        home, full = self._engine.home, self._extent.value == "full"
        if form == "adr" and is_folder(reply.text):
            path = await asyncio.to_thread(save_record, home, path, own_copy, full=full)
        else:
            report = await asyncio.to_thread(render, own_copy, form, full=full)
            await asyncio.to_thread(save_report, home, path, report, to_commit=form == "adr")
        self.app.notify(f"Wrote {path}.")
