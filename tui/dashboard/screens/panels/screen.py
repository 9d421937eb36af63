"""The panels in the settings, to change without writing TOML."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Footer, Static

from allheard.core.doctor import Check, effort_remark, try_experts
from allheard.core.errors import AllheardError
from allheard.core.first_start import discover
from allheard.core.settings.editing import PanelEditor
from allheard.core.surface import (
    HUMAN,
    Engine,
    ExpertSettings,
    find_role,
    members_of,
    panel_names,
    seats_for,
    shared_model_note,
    waited,
)
from allheard.core.text import listed, one_line
from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.dialogs import AskLine, Entered, YesOrNo
from allheard.tui.dashboard.keys import bind, key_for
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.screens.new.seats import model_picker, role_picker
from allheard.tui.dashboard.screens.panels.lists import (
    PanelLine,
    PanelList,
    SeatLine,
    SeatList,
    effort_picker,
    stand_ins_picker,
)
from allheard.tui.dashboard.typeahead import COMMANDS
from allheard.tui.dashboard.widgets.title_line import TitleLine

_PATIENCE_FOR_MODELS = 2
_UNDEFINED = ExpertSettings("not in the settings")


class PanelsScreen(BaseScreen[None]):
    AUTO_FOCUS = "SeatList"
    DEFAULT_CLASSES = "panels"
    DEFAULT_CSS = """
    PanelsScreen PanelList { height: auto; min-height: 3; max-height: 6; }
    PanelsScreen SeatList { height: auto; min-height: 4; max-height: 50%; }
    PanelsScreen #about { height: 1fr; padding: 0 1; }
    """
    BINDINGS = [
        bind("panels.undo", "u", "undo", "Take the last change back", "undo"),
        bind("panels.back", "escape", "dismiss", "Go back. Each change is saved already", "back"),
    ]

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine, self._editor = engine, PanelEditor(engine.home)
        self._panels, self._seats, self._about = PanelList(), SeatList(), Static()
        self._listed_models: list[str] = []
        self._models_listed = asyncio.Event()
        self._trials: dict[tuple[str, ExpertSettings], list[Check]] = {}
        """A trial holds for the seat as it was set then. It is empty while its calls run."""

    def compose(self) -> ComposeResult:
        yield TitleLine("Panels")
        yield self._panels
        yield self._seats
        yield VerticalScroll(self._about, id="about", can_focus=False)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._panels.border_title = "Panels"
        self._change(lambda: None)
        self._list_models()

    def settings_reloaded(self) -> None:
        settings = self._engine.settings
        self._panels.show([PanelLine(name, members_of(settings, name)) for name in panel_names(settings)])
        self._show_seats()

    def on_rows_moved(self) -> None:
        self._show_seats()

    def action_undo(self) -> None:
        self._change(self._editor.undo)

    def action_add_panel(self) -> None:
        message = f"It starts with the seats of {self._panel}. `--panel NAME` asks it."
        self._name_panel("Add a panel", message, partial(self._editor.add_panel, like=self._panel))

    def action_rename_panel(self) -> None:
        message = "The one named default is asked unless you name another."
        self._name_panel(f"Rename {self._panel}", message, partial(self._editor.rename_panel, self._panel))

    def action_remove_panel(self) -> None:
        self._change(partial(self._editor.remove_panel, self._panel), f"The panel {self._panel} is removed.")

    def action_remove_seat(self) -> None:
        if seat := self._seats.selected:
            self._change(
                partial(self._editor.remove_seat, self._panel, seat.name), f"{seat.name} is removed."
            )

    def action_lead(self) -> None:
        if seat := self._seats.selected:
            self._change(partial(self._editor.make_lead, self._panel, seat.name))

    @work(group=COMMANDS)
    async def action_add_seat(self) -> None:
        panel, seated = self._panel, [seat.name for seat in self._seats.items]
        others = {name: each for name, each in self._engine.settings.experts.items() if name not in seated}
        picker = role_picker(seated, {name: each.model for name, each in others.items()})
        if (role := await picker.over(self)) in others:
            self._change(partial(self._editor.seat_expert, panel, role))
        elif role and (model := await model_picker(role, await self._models()).over(self)):
            self._change(partial(self._editor.add_seat, panel, role, model))

    @work(group=COMMANDS)
    async def action_role(self) -> None:
        panel, seat = self._panel, self._seats.selected
        picker = role_picker(each.entry.role or each.name for each in self._seats.items)
        if seat and (role := await picker.over(self)):
            self._change(partial(self._editor.change_role, panel, seat.name, role))

    @work(group=COMMANDS)
    async def action_model(self) -> None:
        if seat := self._seats.selected:
            picker = model_picker(seat.name, [seat.entry.model, *await self._models()])
            if (model := await picker.over(self)) not in (None, seat.entry.model):
                await self._set(seat, model=model)

    @work(group=COMMANDS)
    async def action_stand_ins(self) -> None:
        if seat := self._seats.selected:
            chosen, seated = seat.entry.fallback, [each.name for each in self._seats.items]
            offers = [model for model in await self._models() if model not in (seat.entry.model, HUMAN)]
            offers += (name for name in self._engine.settings.experts if name not in seated)
            if name := await stand_ins_picker(seat.name, chosen, offers).over(self):
                others = [each for each in chosen if each != name]
                await self._set(seat, fallback=others if name in chosen else [*chosen, name])

    @work(group=COMMANDS)
    async def action_effort(self) -> None:
        if seat := self._seats.selected:
            now = seat.entry.effort or ""
            if (effort := await effort_picker(seat.name, now).over(self)) not in (None, now):
                await self._set(seat, effort=effort)

    @work(group="trials")
    async def action_try_seat(self) -> None:
        if (seat := self._seats.selected) and self._trials.get(key := (seat.name, seat.entry)) != []:
            self._trials[key] = []
            self._show_seats()
            self._trials[key] = await try_experts(self._engine.settings, [seat.name])
            self._show_seats()

    @property
    def _panel(self) -> str:
        return self._panels.selected.name if self._panels.selected else ""

    def _sharing(self, seat: SeatLine) -> list[str]:
        return [name for name, members in self._panels.items if seat.name in members and name != self._panel]

    @work(group=COMMANDS)
    async def _name_panel(self, title: str, message: str, use: Callable[[str], None]) -> None:
        async def submit(reply: Entered) -> None:
            use(reply.text)

        if reply := await AskLine(title, message, submit=submit).over(self):
            self._change(lambda: None)
            names = [each.name for each in self._panels.items]
            self._panels.move_to(names.index(reply.text) if reply.text in names else 0)

    async def _set(self, seat: SeatLine, **fields: Any) -> None:
        everywhere: bool | None = True
        if others := self._sharing(seat):
            question = f"Change it there too? If not, {self._panel} gets a copy of its own."
            dialog = YesOrNo(f"{seat.name} also sits on {listed(others)}", question)
            everywhere = await dialog.over(self)
        if everywhere is not None:
            self._change(
                partial(self._editor.change_seat, self._panel, seat.name, only_here=not everywhere, **fields)
            )

    def _change(self, change: Callable[[], object], said: str = "") -> None:
        """The cursor goes to a seat that is new, since the next key is meant for it."""
        panel, seated = self._panel, {seat.name for seat in self._seats.items}
        try:
            change()
            self._engine.reload_settings()
        except AllheardError as error:
            self.notify(str(error), severity="warning")
        else:
            if said:
                self.notify(f"{said} {key_for(self, 'panels.undo')} takes that back.")
        self.settings_reloaded()
        new = [at for at, seat in enumerate(self._seats.items) if seat.name not in seated]
        if new and panel == self._panel:
            self._seats.move_to(new[0])
            self.call_after_refresh(self._seats.action_move, 0)  # Into view, once the list has grown.

    @work
    async def _list_models(self) -> None:
        found = await discover(self._engine.settings)
        self._listed_models = [f"{each.provider}/{model}" for each in found for model in each.models]
        self._models_listed.set()
        if self._about.is_attached:
            self._show_seats()

    async def _models(self) -> list[str]:
        """The models in use come first. A slow provider's list is there the next time."""
        await waited(self._models_listed, _PATIENCE_FOR_MODELS)
        experts = self._engine.settings.experts.values()
        return [*(each.model for each in experts), *self._listed_models, HUMAN]

    def _show_seats(self) -> None:
        panel, experts = self._panels.selected, self._engine.settings.experts
        entries = [(name, experts.get(name, _UNDEFINED)) for name in panel.members] if panel else []
        lines = [SeatLine(*entry, _sign(self._trials.get(entry))) for entry in entries]
        if lines != self._seats.items:
            self._seats.show(lines)
        self._seats.border_title = Content(f"Seats of {self._panel}")
        more = (f"{key_for(self, f'seats.{name}')} {name}" for name in ("effort", "role", "lead"))
        self._seats.border_subtitle = Content(" · ".join(more))
        self._about.update(Content("\n").join([*self._about_the_seat(), *self._about_the_panel()]))

    def _about_the_seat(self) -> list[Content]:
        if (seat := self._seats.selected) is None:
            return []
        lines = [
            Content.assemble(_sign([check]), one_line(f"{check.name}: {check.detail} {check.next_step}", 600))
            for check in self._trials.get((seat.name, seat.entry), [])
        ]
        lines += (Content.styled(f"! {one_line(each, 300)}", "$text-warning") for each in self._doubts(seat))
        role = find_role(seat.entry.role or seat.name)
        facts = {
            "Prompt": one_line(seat.entry.prompt or (role.prompt if role else ""), 140),
            "Stand-ins": one_line(", ".join(seat.entry.fallback), 400),
            "Also sits on": listed(self._sharing(seat)),
        }
        return lines + [Content.assemble((f"{name}: ", MUTED), fact) for name, fact in facts.items() if fact]

    def _doubts(self, seat: SeatLine) -> list[str]:
        """A model is in doubt if its provider lists others but not it, until it has been tried."""
        doubts = [effort_remark(self._engine.settings, seat.entry.model, seat.entry.effort)]
        listing = {model.partition("/")[0] for model in self._listed_models}
        listed_names = {
            name for model in self._listed_models for name in (model, model.removesuffix(":latest"))
        }
        for model in (
            () if self._trials.get((seat.name, seat.entry)) else (seat.entry.model, *seat.entry.fallback)
        ):
            provider, _, name = model.partition("/")
            if name and provider in listing and model not in listed_names:
                doubts.append(f"{provider} does not list {name}. {key_for(self, 'seats.try')} tries it.")
        return [each for each in doubts if each]

    def _about_the_panel(self) -> list[Content]:
        try:
            _, *voters = seats_for(self._engine.settings, self._panel or None, ())
            note = shared_model_note([seat.expert.model for seat in voters])
        except AllheardError as error:
            note = str(error)
        saved = Content.styled(f"\nEach change is saved at once, in {self._engine.home.config}.", MUTED)
        return [Content.styled(f"! {one_line(note, 600)}", "$text-warning"), saved] if note else [saved]


def _sign(checks: list[Check] | None) -> Content:
    if not checks:
        return Content() if checks is None else Content.styled("● trying  ", "$text-primary")
    if not checks[0].ok:
        return Content.styled("✗ fails  ", "$text-error")
    if all(check.ok for check in checks):
        return Content.styled("✓ answers  ", "$text-success")
    return Content.styled("! a stand-in fails  ", "$text-warning")
