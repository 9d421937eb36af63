"""Opening the settings in the user's editor, also where there are none yet."""

from pathlib import Path
from typing import Any

from textual.app import App

from allheard.core.errors import InputError
from allheard.tui.dashboard.editor import edit_file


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
