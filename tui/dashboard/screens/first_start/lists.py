"""The two lists of the first start."""

from textual.content import Content

from allheard.core.first_start import Discovery
from allheard.core.text import one_line
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.widgets.rows import Rows, cell

_BILLING = {
    "subscription": "on your subscription",
    "metered": "billed to your key",
    "free": "free",
    "unknown": "cost unknown",
}


class Providers(Rows[Discovery]):
    BINDINGS = [
        bind("start.provider", "space", "choose", "Use this provider, or leave it out", "use or not"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.declined: set[str] = set()
        self.border_title = "Found on this machine"

    def name_of(self, item: Discovery) -> str:
        return item.provider

    def draw(self, item: Discovery, width: int) -> Content:
        if item.state != "ready":
            sign, words = ("✗ problem", "$text-error"), one_line(item.detail)
        else:
            sign = (
                ("· leave", "$text-muted") if item.provider in self.declined else ("✓ use", "$text-success")
            )
            words = f"{item.detail}, {_BILLING[item.billing]}"
        return cell(sign[0], 11, sign[1]) + cell(item.provider, 12, "bold") + cell(words, width - 23)

    def action_choose(self) -> None:
        if (found := self.selected) is None:
            return
        if found.state != "ready":
            self.notify(f"{found.provider} cannot be used as it is. {found.next_step}", severity="warning")
            return
        self.declined ^= {found.provider}
        self.refresh()
        self.call_later(self.run_action, "screen.propose")


class Seats(Rows[tuple[str, str]]):
    """Each row is a role with its model."""

    BINDINGS = [
        bind("start.model", "space", "choose", "Give this seat another model", "model"),
        bind("start.role", "o", "screen.role", "Give this seat another role", "role"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.border_title, self.border_subtitle = "Your panel", "tab to change it"

    def name_of(self, item: tuple[str, str]) -> str:
        return item[0]

    def draw(self, item: tuple[str, str], width: int) -> Content:
        role, model = item
        part = cell("lead" if item == self.items[0] else "votes", 11, "$text-muted")
        return (
            part
            + cell(role, 2 + max(10, *(len(name) for name, _ in self.items)), "bold")
            + Content(one_line(model))
        )

    def action_choose(self) -> None:
        self.call_later(self.run_action, "screen.model")
