"""The user's own editor. The event loop keeps running meanwhile, so experts go on answering."""

import asyncio
import os
import shlex
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from allheard.core.errors import InputError
from allheard.core.limits import QUESTION_BYTES
from allheard.core.text import read_file


async def edit_text(app: App[Any], text: str) -> str:
    """The text as the user saved it. Raises `InputError`, which names the file if it holds unread work."""
    folder = Path(tempfile.mkdtemp(prefix="allheard-"))
    path = folder / "draft.md"
    path.write_text(text, encoding="utf-8", errors="replace")
    untouched = path.read_bytes()
    try:
        await edit_file(app, path)
    except InputError as error:
        if path.exists() and path.read_bytes() != untouched:
            raise InputError(f"{error} What you saved is in {path}.") from None
        shutil.rmtree(folder)
        raise
    edited = read_file(path, QUESTION_BYTES, "Shorten it.")
    shutil.rmtree(folder)
    return edited.removesuffix("\n")


async def edit_file(app: App[Any], path: Path) -> None:
    """Returns once the editor has ended. Raises `InputError` if it could not start, or failed."""
    command = _command()
    # Textual takes the terminal back only if nothing is raised in between.
    with _terminal_lent(app):
        try:
            editor = await asyncio.create_subprocess_exec(*command, path)
            problem = f"ended with status {status}" if (status := await editor.wait()) else ""
        except OSError as error:
            problem = f"cannot be started: {error.strerror}. Set EDITOR to one that is installed"
    if problem:
        raise InputError(f"The editor {command[0]} {problem}.")


def _command() -> list[str]:
    named = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    named = named or next(filter(shutil.which, ("nano", "vi", "notepad")), "")
    if not named:
        raise InputError("No editor was found. Set EDITOR to the one that you use.")
    try:
        return shlex.split(named, posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"EDITOR is not a command: {error}. Correct it.") from None


@contextmanager
def _terminal_lent(app: App[Any]) -> Iterator[None]:
    if app.is_headless:
        yield
        return
    driver: Any = app._driver
    try:
        with app.suspend():
            # Nobody empties a suspended driver's queue, so a repaint or a bell would block the loop.
            driver.write = lambda data: None
            # Ctrl-C is meant for the editor. A handler, unlike SIG_IGN, is not inherited.
            before = signal.signal(signal.SIGINT, lambda *_: None)
            try:
                yield
            finally:
                signal.signal(signal.SIGINT, before)
                del driver.write
    except SuspendNotSupported:
        raise InputError("This terminal cannot be handed to an editor. Write the text here.") from None
