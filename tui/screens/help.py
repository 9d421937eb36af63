"""The keys of the screen underneath."""

from collections.abc import Mapping
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Static

from allheard.tui.keys import group_of, keys_of, named_keys, on_screen

_KEY_COLUMN = 14
_LAST = ("view.", "panes.", "reader.", "lists.", "app.")


def _rank(binding: Binding) -> int:
    """What a screen is for comes before the ways of moving about in it."""
    return next((rank for rank, group in enumerate(_LAST) if (binding.id or "").startswith(group)), -1)


class HelpScreen(ModalScreen[None]):
    DEFAULT_CSS = """
    HelpScreen { align: center middle; }
    HelpScreen > VerticalScroll { width: 80; max-width: 100%; height: auto; max-height: 100%; padding: 0 1; }
    HelpScreen.-wide > VerticalScroll { width: 160; layout: horizontal; }
    HelpScreen Static { width: 1fr; padding-right: 1; }
    """
    BINDINGS = [
        Binding("escape,question_mark,f1,q", "dismiss", id="help.close", tooltip="Close the help"),
        Binding("j", "scroll(1)", id="help.down", tooltip="Scroll down"),
        Binding("k", "scroll(-1)", id="help.up", tooltip="Scroll up"),
    ]

    def __init__(self, about: Screen[Any], keymap: Mapping[str, str]) -> None:
        super().__init__()
        self._groups: dict[str, list[Content]] = {}
        for _, binding in sorted(on_screen(about), key=lambda each: _rank(each[1])):
            group = group_of(binding)
            keys = " ".join(keys_of(binding, keymap))
            self._groups.setdefault(group, [Content.styled(group, "bold")]).append(
                Content.assemble((f"{keys:>{_KEY_COLUMN}}  ", "bold $primary"), binding.tooltip)
            )

    def compose(self) -> ComposeResult:
        half, columns = sum(map(len, self._groups.values())) / 2, ([], [])  # type: ignore[var-annotated]
        for lines in self._groups.values():
            columns[bool(columns[1]) or len(columns[0]) >= half].extend([Content(), *lines])
        close = named_keys(self)["close"]
        with VerticalScroll(classes="pane") as box:
            box.border_title, box.border_subtitle = "Keys", Content(f"↑↓ scroll · {close} closes")
            for column in columns:
                yield Static(Content("\n").join(column))

    def action_scroll(self, step: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=step, animate=False)

    def on_click(self) -> None:
        self.dismiss()
