"""Textual has no public way to write to the terminal or to hold its output back, so these use its driver."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual.app import App


def notify_desktop(app: App[Any], sentence: str) -> None:
    if app._driver:
        app._driver.write(f"\x1b]9;allheard: {sentence}\x1b\\")


@contextmanager
def suspended(app: App[Any]) -> Iterator[None]:
    """Nobody empties a suspended driver's queue, so a repaint or a bell would block the event loop."""
    driver: Any = app._driver
    raised = None
    with app.suspend():
        driver.write = lambda data: None
        try:
            yield
        except BaseException as error:  # Textual takes the terminal back only if nothing is raised.
            raised = error
        finally:
            del driver.write
    if raised:
        raise raised
