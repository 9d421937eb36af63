"""These are the commands for one finding."""

import os
from contextlib import suppress
from pathlib import Path

from allheard.core.errors import Refused
from allheard.core.surface import Change, Finding, commands
from allheard.tui.dashboard.dialogs import AskLine
from allheard.tui.dashboard.editor import edit_file
from allheard.tui.dashboard.keys import key_for
from allheard.tui.dashboard.pages.change import ShownFile, mark_of
from allheard.tui.dashboard.sender import Sender


async def rule_on(sender: Sender, finding: Finding, name: str) -> None:
    """One key settles it. The same key again asks for a reason."""
    command, ruling = (
        (commands.Dismiss, "dismissed") if name == "dismiss" else (commands.Confirm, "confirmed")
    )
    if finding.ruling != ruling:
        undo, again = key_for(sender.screen, "discussion.unskip"), key_for(sender.screen, f"finding.{name}")
        await sender.send(
            command(finding.id), f"{finding.id} is {ruling}. {undo} undoes that, and {again} adds a reason."
        )
        return
    await AskLine(
        f"Why is {finding.id} {ruling}?",
        "The report gives your reason, and so does the next review of this change.",
        value=finding.ruling_reason,
        submit=lambda reply: sender.send(command(finding.id, reply.text)),
    ).over(sender.screen)


async def unsettle(sender: Sender, finding: Finding) -> None:
    await sender.send(commands.Unsettle(finding.id), f"{finding.id} is no longer {finding.ruling}.")


async def open_in_editor(
    sender: Sender, file: ShownFile | None, finding: Finding | None, in_view: int | None
) -> None:
    """The file may have changed since, so the nearest line with the same text is taken."""
    if file is None:
        raise Refused("It has no place in the change, so there is no line to open.")
    path = _working_copy(file, sender.result.discussion.setup.change)
    mark = mark_of(finding) if finding else None
    line = file.line_at(mark.line, mark.removed) if mark else file.line_at(in_view or 1, False)
    number = mark.line if mark else in_view or 1
    if line and line.text.strip():
        with suppress(OSError):
            today = enumerate(path.read_text(encoding="utf-8", errors="replace").split("\n"), 1)
            same = [at for at, text in today if text.strip() == line.text.strip()]
            number = min(same, key=lambda at: abs(at - number), default=number)
    await edit_file(sender.screen.app, path, number)


def _working_copy(file: ShownFile, change: Change | None) -> Path:
    """A patch that came as text names no folder, so its paths are looked for from here up."""
    path = file.path
    if not file.diff.header and os.path.isfile(path):  # The user named it.
        return Path(path).absolute()
    if path and not Path(path).is_absolute() and ".." not in Path(path).parts:
        for folder in (
            [Path(change.folder)] if change and change.folder else [Path.cwd(), *Path.cwd().parents]
        ):
            if os.path.isfile(folder / path):
                return folder / path
            if os.path.exists(folder / ".git"):
                break
    where = change.folder if change and change.folder else "this folder"
    raise Refused(f"There is no file {path} in {where}." if path else "The text is in no file to open.")
