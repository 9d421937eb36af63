"""The editor's two lists, and its pickers."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from allheard.core.surface import EFFORTS, REVIEW_EFFORT, ExpertSettings
from allheard.core.text import count, one_line
from allheard.tui.dashboard.dialogs import Candidate, Pick
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.screens.new.seats import model_row
from allheard.tui.dashboard.widgets.rows import Rows, cell


class PanelLine(NamedTuple):
    name: str
    members: Sequence[str]


class SeatLine(NamedTuple):
    name: str
    entry: ExpertSettings
    trial: Content


class PanelList(Rows[PanelLine]):
    BINDINGS = [
        bind("panels.open", "enter", "choose", "Go to this panel's seats", "seats"),
        bind("panels.add", "a", "screen.add_panel", "Add a panel, as a copy of this one", "add"),
        bind("panels.rename", "r", "screen.rename_panel", "Rename this panel", "rename"),
        bind("panels.remove", "x", "screen.remove_panel", "Remove this panel", "remove"),
    ]

    def name_of(self, item: PanelLine) -> str:
        return item.name

    def draw(self, item: PanelLine, width: int) -> Content:
        names = min(2 + max(len(each.name) for each in self.items), 26)
        usual = "asked unless you name another; " * (item is self.items[0] and len(self.items) > 1)
        return cell(item.name, names, "bold") + Content.styled(
            usual + count(len(item.members), "seat"), MUTED
        )

    def action_choose(self) -> None:
        self.screen.focus_next()


class SeatList(Rows[SeatLine]):
    BINDINGS = [
        bind("seats.model", "enter", "choose", "Give this seat another model", "model"),
        bind("seats.add", "a", "screen.add_seat", "Add a seat", "add"),
        bind("seats.remove", "x", "screen.remove_seat", "Remove this seat", "remove"),
        bind("seats.try", "t", "screen.try_seat", "Try this seat with a small real call", "try"),
        bind("seats.stand_ins", "s", "screen.stand_ins", "Set who stands in for it", "stand-ins"),
        bind("seats.effort", "e", "screen.effort", "Set how hard its model thinks"),
        bind("seats.role", "o", "screen.role", "Give this seat another role"),
        bind("seats.lead", "l", "screen.lead", "Make this seat the lead"),
    ]

    def name_of(self, item: SeatLine) -> str:
        return item.name

    def draw(self, item: SeatLine, width: int) -> Content:
        names = min(2 + max(len(each.name) for each in self.items), 24)
        models = min(2 + max(len(each.entry.model) for each in self.items), width - names - 18)
        extras = [f"effort {item.entry.effort}"] * bool(item.entry.effort)
        extras += [count(len(item.entry.fallback), "stand-in")] * bool(item.entry.fallback)
        return Content.assemble(
            cell("lead" if item is self.items[0] else "votes", 7, MUTED),
            cell(item.name, names, "bold"),
            cell(one_line(item.entry.model), models),
            item.trial,
            (", ".join(extras), MUTED),
        )

    def action_choose(self) -> None:
        self.call_later(self.run_action, "screen.model")


def effort_picker(seat: str, now: str) -> Pick[str]:
    """The empty word stands for no setting."""
    labels = {"": f"not set: {REVIEW_EFFORT} in a review, else the model's own"} | {
        each: each for each in EFFORTS
    }

    def rows(typed: str) -> list[Candidate[str]]:
        return [
            Candidate(word, Content(label))
            for word, label in labels.items()
            if word.startswith(typed.lower())
        ]

    message = "More effort finds more, takes longer and costs more."
    return Pick(f"Effort of {seat}", message, rows=rows, marked=list(labels).index(now))


def stand_ins_picker(seat: str, chosen: Sequence[str], offers: Sequence[str]) -> Pick[str]:
    def rows(typed: str) -> list[Candidate[str]]:
        words = typed.lower().split()
        found = [name for name in (*chosen, *offers) if all(word in name.lower() for word in words)]
        another = [typed] if "/" in typed and len(words) == 1 else []
        return [
            Candidate(
                name,
                cell(f"✓ {chosen.index(name) + 1}" if name in chosen else "", 5)
                + model_row(name, name in found),
            )
            for name in dict.fromkeys([*found, *another])
        ]

    message = "They are asked in this order when the seat fails. Choose one to add it, or to take it off."
    hint = "Type to search, or name any PROVIDER/MODEL."
    return Pick(
        f"Stand-ins for {seat}", message, rows=rows, placeholder=hint, nothing="Write PROVIDER/MODEL."
    )
