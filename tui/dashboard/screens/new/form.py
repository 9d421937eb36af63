"""The options of a new discussion."""

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Label

from allheard.core.limits import ROUNDS
from allheard.core.settings.panels import panel_names
from allheard.core.settings.schema import Settings
from allheard.core.settings.types import rules_for, type_names
from allheard.tui.dashboard.screens.new.entries import OWN_SEATS, UNCOMMITTED, Entries
from allheard.tui.dashboard.widgets.stepper import Stepper

_YES_OR_NO = {"": "no", "yes": "yes"}
_ROWS = (
    ("mode", "rounds"),
    ("type", "independent", "strict"),
    ("panel",),
    ("models",),
    ("files", "diff"),
    ("urls", "tools"),
)
_TYPED = {
    "models": "ROLE=PROVIDER/MODEL …",
    "files": "files, folders, globs",
    "diff": f"REV, or {UNCOMMITTED} if uncommitted",
    "urls": "https://…",
    "tools": "SERVER:TOOL=JSON",
}


class Options(VerticalGroup):
    DEFAULT_CSS = """
    Options { padding: 0 1; }
    Options .field { width: 1fr; height: 1; }
    Options .field > Label { width: 7; color: $text-muted; }
    Options .field:focus-within > Label { color: $primary; text-style: bold; }
    Options .second > Label { width: 14; padding-left: 2; }
    Options Input { width: 1fr; }
    """
    BINDINGS = [
        Binding("down", "app.focus_next", show=False, id="new.next", tooltip="Go to the next field"),
        Binding(
            "up", "app.focus_previous", show=False, id="new.previous", tooltip="Go to the previous field"
        ),
    ]

    def compose(self) -> ComposeResult:
        self.border_title = "Options"
        for row in _ROWS:
            yield HorizontalGroup(*(_field(name, name != row[0]) for name in row))

    def fill(self, entries: Entries, settings: Settings) -> None:
        types = {name: name for name in type_names(settings)}
        usual = rules_for(settings, entries.type if entries.type in types else "general").rounds
        offers = {
            "mode": {"ask": "ask", "review": "review"},
            "rounds": {"": f"{usual} (the type's)"} | {str(n): str(n) for n in range(1, ROUNDS + 1)},
            "type": types,
            "independent": _YES_OR_NO,
            "strict": _YES_OR_NO,
            "panel": {name: name for name in panel_names(settings)} | {OWN_SEATS: "models of my choice"},
        }
        for name, labels in offers.items():
            self.query_one(f"#{name}", Stepper).offer(labels, getattr(entries, name))
        for field in self.query(Input):
            if field.value != (value := getattr(entries, field.id or "")):
                field.value = value
        chosen = self.read(entries)
        asks, own = chosen.mode == "ask", chosen.panel == OWN_SEATS
        for name, applies in {"rounds": asks, "independent": asks, "strict": not asks, "models": own}.items():
            self.query_one(f"#{name}-field").display = applies

    def read(self, entries: Entries) -> Entries:
        fields: list[Stepper | Input] = [*self.query(Stepper), *self.query(Input)]
        return replace(entries, **{field.id or "": field.value for field in fields})


def _field(name: str, second: bool) -> Widget:
    label = Label(Content("URLs" if name == "urls" else name.capitalize()))
    widget = (
        Input(placeholder=_TYPED[name], id=name, compact=True, select_on_focus=False)
        if name in _TYPED
        else Stepper(id=name)
    )
    return HorizontalGroup(label, widget, id=f"{name}-field", classes="field second" if second else "field")
