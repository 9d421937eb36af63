"""The options of a new discussion."""

import asyncio
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Label

from allheard.core.evidence.completing import complete_path, complete_revision
from allheard.core.limits import ROUNDS
from allheard.core.surface import EFFORTS, Settings, panel_names, rules_for, type_names
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.screens.new.entries import FIELDS, OWN_SEATS, Entries
from allheard.tui.dashboard.widgets.stepper import Stepper

_YES_OR_NO = {"": "no", "yes": "yes"}
_PLACED = (
    ("mode", "rounds"),
    ("type", "independent", "strict"),
    ("options",),
    ("panel", "effort"),
    ("models",),
    ("files", "diff"),
    ("urls", "tools"),
    ("exclude", "only"),
    ("staged",),
)
_OTHERS = [name for name in FIELDS if not any(name in row for row in _PLACED)]
_ROWS = (*_PLACED, *(tuple(_OTHERS[at : at + 2]) for at in range(0, len(_OTHERS), 2)))


class _Completing(Suggester):
    """The rest of a path or a revision shows faintly after the cursor, and the right arrow takes it."""

    def __init__(self, field: str) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = {"files": complete_path, "diff": complete_revision}.get(field)

    async def get_suggestion(self, value: str) -> str | None:
        return await asyncio.to_thread(self._complete, value, Path()) if self._complete else None


class OptionFields(VerticalGroup):
    DEFAULT_CSS = """
    OptionFields { padding: 0 1; }
    OptionFields .field { width: 1fr; height: 1; }
    OptionFields .field > Label { width: 8; color: $text-muted; }
    OptionFields .field:focus-within > Label { color: $primary; text-style: bold; }
    OptionFields .second > Label { width: 14; padding-left: 2; }
    OptionFields Input { width: 1fr; }
    """
    BINDINGS = [
        bind("new.next", "down", "app.focus_next", "Go to the next field"),
        bind("new.previous", "up", "app.focus_previous", "Go to the previous field"),
    ]

    def compose(self) -> ComposeResult:
        self.border_title = "Options"
        for row in _ROWS:
            yield HorizontalGroup(*(_field(name, name != row[0]) for name in row))

    def fill(self, entries: Entries, settings: Settings) -> None:
        types = {name: name for name in type_names(settings)}
        usual = rules_for(settings, entries["type"] if entries["type"] in types else "general").rounds
        offers = {
            "mode": {"ask": "ask", "review": "review"},
            "rounds": {"": f"{usual} (usual)"} | {str(n): str(n) for n in range(1, ROUNDS + 1)},
            "type": types,
            "effort": {"": "the usual"} | {level: level for level in EFFORTS},
            **{name: _YES_OR_NO for name, option in FIELDS.items() if option.kind is bool},
            "repo": {"": "yes", "no": "no"} if settings.evidence.repo else _YES_OR_NO,
            "panel": {name: name for name in panel_names(settings)} | {OWN_SEATS: "models of my choice"},
        }
        for name, labels in offers.items():
            self.query_one(f"#{name}", Stepper).offer(labels, entries[name])
        for field in self.query(Input):
            if field.value != (value := entries[field.id or ""]):
                field.value = value
        chosen = self.read(entries)
        for name in FIELDS:
            self.query_one(f"#{name}-field").display = chosen.applies(name)

    def read(self, entries: Entries) -> Entries:
        fields: list[Stepper | Input] = [*self.query(Stepper), *self.query(Input)]
        return entries.changed(**{field.id or "": field.value for field in fields})


def _field(name: str, second: bool) -> Widget:
    label = Label(Content({"urls": "URLs", "options": "Choose"}.get(name, name.capitalize())))
    widget = (
        Input(placeholder=hint, id=name, compact=True, select_on_focus=False, suggester=_Completing(name))
        if name in FIELDS and (hint := FIELDS[name].hint)
        else Stepper(id=name)
    )
    return HorizontalGroup(label, widget, id=f"{name}-field", classes="field second" if second else "field")
