"""A fault of the dashboard's own is traced to its screen, and logged."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from traceback import extract_tb, walk_tb
from typing import Any

from textual.screen import Screen
from textual.widget import Widget

from allheard.core.home import Home


def places_of(error: BaseException) -> str:
    """The innermost places come first. No variable is shown, since one may hold a key."""
    frames = reversed(extract_tb(error.__traceback__, limit=-8))
    return ", ".join(f"{os.path.basename(each.filename)}:{each.lineno} {each.name}" for each in frames)


def screen_of(error: BaseException) -> Screen[Any] | None:
    owners = (frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__))
    nodes = (node for owner in owners if isinstance(owner, Widget) for node in owner.ancestors_with_self)
    return next((node for node in nodes if isinstance(node, Screen)), None)


def log_fault(home: Home, error: BaseException) -> Path:
    """The error's own words stay out, since they may quote a discussion that is deleted later."""
    path = home.data / "dashboard.log"
    with suppress(OSError), path.open("a", encoding="utf-8") as log:
        print(f"{datetime.now():%Y-%m-%d %H:%M:%S} {type(error).__name__} at {places_of(error)}", file=log)
    return path
