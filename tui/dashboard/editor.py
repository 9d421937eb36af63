"""The user's own editor. The event loop keeps running meanwhile, so experts go on answering."""

import asyncio
import os
import shlex
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from allheard.core.errors import InputError
from allheard.core.limits import QUESTION_BYTES
from allheard.core.text import read_file
from allheard.tui.dashboard.terminal import suspended

_EDITING: set[App[Any]] = set()


async def edit_text(app: App[Any], text: str) -> str:
    """The user edits the text. If that fails, the `InputError` names the file that holds any unread work."""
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


async def edit_settings(app: App[Any], path: Path) -> None:
    """A new file is private from the start, and goes again if nothing was written to it."""
    if is_new := not path.exists():
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(0o600)
        except OSError as error:
            raise InputError(f"Cannot create {path}: {error.strerror}. Correct its permissions.") from None
    try:
        await edit_file(app, path)
    finally:
        if is_new and path.exists() and not path.stat().st_size:
            path.unlink()


async def edit_file(app: App[Any], path: Path, line: int | None = None) -> None:
    """The editor runs to its end. One that cannot start, or fails, raises `InputError`."""
    command = _command()
    if app in _EDITING:
        raise InputError("The editor is open already.")
    with _terminal_lent(app):
        try:
            editor = await asyncio.create_subprocess_exec(*command, *_arguments(command[0], path, line))
            problem = f"ended with status {status}" if (status := await editor.wait()) else ""
        except OSError as error:
            problem = f"cannot be started: {error.strerror}. Set EDITOR to one that is installed"
    if problem:
        raise InputError(f"The editor {command[0]} {problem}.")


def _arguments(editor: str, path: Path, line: int | None) -> list[str]:
    if line is None:
        return [str(path)]
    match Path(editor).stem:
        case "code" | "code-insiders" | "codium" | "cursor" | "windsurf":
            return ["--goto", f"{path}:{line}"]
        case "subl" | "zed" | "hx":
            return [f"{path}:{line}"]
        case "idea" | "pycharm" | "kate" | "mate":
            return ["--line", str(line), str(path)]
    return [f"+{line}", str(path)]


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
    _EDITING.add(app)
    try:
        with nullcontext() if app.is_headless else suspended(app):
            # Ctrl-C is meant for the editor. A handler, unlike SIG_IGN, is not inherited.
            before = signal.signal(signal.SIGINT, lambda *_: None)
            try:
                yield
            finally:
                signal.signal(signal.SIGINT, before)
    except SuspendNotSupported:
        raise InputError("This terminal cannot be handed to an editor. Write the text here.") from None
    finally:
        _EDITING.discard(app)
