"""The keys of the screen underneath."""

from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.screen import ModalScreen, Screen
from textual.widget import Widget

from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.keys import bind, group_of, keymap_of, keys_of, named_keys, on_offer

_KEY_COLUMN = 14
_LAST = ("view.", "panes.", "reader.", "lists.", "app.")


def _rank(binding: Binding) -> int:
    """What a screen is for comes before the ways of moving about in it."""
    return next((rank for rank, group in enumerate(_LAST) if (binding.id or "").startswith(group)), -1)


class _Column(Widget):
    """A column holds groups of keys. What a key does wraps beside it, and never under it."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[str, str]] = []

    def _laid_out(self, width: int) -> list[Content]:
        lines = []
        for keys, words in self.lines:
            if not keys:
                lines.append(Content.styled(words, "bold"))
                continue
            label = Content.styled(f"{keys:>{_KEY_COLUMN}}  ", "bold $primary")
            first, *others = Content(words).wrap(max(_KEY_COLUMN, width - label.cell_length))
            lines += [label + first, *(each.pad_left(label.cell_length) for each in others)]
        return lines

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._laid_out(width))

    def render(self) -> Content:
        return Content("\n").join(self._laid_out(self.size.width))


class HelpScreen(BaseScreen[None], ModalScreen[None]):
    DEFAULT_CSS = """
    HelpScreen { align: center middle; }
    HelpScreen > VerticalScroll { width: 80; max-width: 100%; height: auto; max-height: 100%; padding: 0 1; }
    HelpScreen.-wide > VerticalScroll { width: 160; layout: horizontal; }
    HelpScreen _Column { width: 1fr; height: auto; padding-right: 1; text-wrap: nowrap; }
    """
    BINDINGS = [
        bind("help.close", "escape,question_mark,f1,q", "dismiss", "Close the help"),
        bind("help.down", "j", "scroll(1)", "Scroll down"),
        bind("help.up", "k", "scroll(-1)", "Scroll up"),
    ]

    def __init__(self, about: Screen[Any]) -> None:
        super().__init__()
        self._groups: dict[str, list[tuple[str, str]]] = {}
        for _, binding in sorted(on_offer(about), key=lambda each: _rank(each[1])):
            group = group_of(binding)
            keys = " ".join(keys_of(binding, keymap_of(about)))
            self._groups.setdefault(group, [("", group)]).append((keys, binding.tooltip))

    def compose(self) -> ComposeResult:
        half, (left, right) = sum(map(len, self._groups.values())) / 2, (_Column(), _Column())
        for lines in self._groups.values():
            (right if right.lines or len(left.lines) >= half else left).lines += [("", ""), *lines]
        close = named_keys(self)["close"]
        with VerticalScroll(classes="pane") as box:
            box.border_title, box.border_subtitle = "Keys", Content(f"↑↓ scroll · {close} closes")
            yield from (left, right)

    def action_scroll(self, step: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=step, animate=False)

    def on_click(self) -> None:
        self.dismiss()
