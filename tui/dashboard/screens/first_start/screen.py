"""A start without a panel: what was found on this machine, and a panel to accept."""

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Footer, Static

from allheard.core.errors import AllheardError
from allheard.core.first_start import Discovery, StarterPanel, discover, propose, seated, write_settings
from allheard.core.surface import Engine, panel_names
from allheard.core.text import printable
from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.keys import bind, key_for
from allheard.tui.dashboard.screens.first_start.lists import Providers, Seats
from allheard.tui.dashboard.screens.new.seats import model_picker, role_picker
from allheard.tui.dashboard.widgets.title_line import TitleLine

_INTRODUCTION = "AI experts discuss your question, and the verdict says who was heard."
_WAYS_IN = """\
A panel needs a model. Any one of these gives it one:
  · Install Claude Code or Codex, and log in.
  · Start Ollama, LM Studio, llama.cpp or vLLM with a model.
  · Set a key such as OPENAI_API_KEY, and start allheard again."""


class FirstStartScreen(BaseScreen[bool]):
    """The screen closes with True to go on to the form."""

    DEFAULT_CLASSES = "starting"
    DEFAULT_CSS = """
    FirstStartScreen { align-horizontal: center; }
    FirstStartScreen > VerticalScroll { max-width: 110; }
    FirstStartScreen > TitleLine { dock: top; }
    FirstStartScreen #introduction { padding: 0 1; color: $text-muted; }
    FirstStartScreen.-wide #introduction { margin: 2 0 1 0; }
    FirstStartScreen Rows { height: auto; min-height: 3; max-height: 9; }
    FirstStartScreen #advice, FirstStartScreen #problems { padding: 0 1; }
    """
    BINDINGS = [
        bind("start.accept", "enter,y", "accept", "Write this panel to the settings, and go on", "accept"),
        bind("start.drill", "d", "app.drill", "Run the drill, a practice run that needs no model", "drill"),
        bind("start.look", "r", "look", "Look for providers again", "look again"),
        bind("start.models", "m", "dismiss(True)", "Name the models yourself, and write no settings"),
        bind("start.back", "escape", "dismiss(False)", "Go back, and use nothing", "later"),
    ]

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._findings: list[Discovery] = []
        self._panel: StarterPanel | None = None
        self._providers, self._seats = Providers(), Seats()

    def compose(self) -> ComposeResult:
        yield TitleLine("Welcome")
        with VerticalScroll(can_focus=False):
            yield Static(_INTRODUCTION, id="introduction")
            yield self._providers
            yield Static(id="problems")
            yield self._seats
            yield Static(id="advice")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._seats.display = False
        self.call_after_refresh(self.action_look)

    def settings_reloaded(self) -> None:
        if panel_names(self._engine.settings):
            self.dismiss(True)
        else:
            self.action_look()

    @work(exclusive=True)
    async def action_look(self) -> None:
        self._panel = None
        self._providers.show(
            [], Content.styled("Looking for programs, keys and servers. No model is called.", "$text-muted")
        )
        self._findings = await discover(self._engine.settings)
        found = sorted(
            (each for each in self._findings if each.state != "absent"),
            key=lambda each: each.state != "ready",
        )
        self._providers.show(found, Content.styled("Nothing that can answer was found.", "$text-muted"))
        self.action_propose()

    def on_rows_moved(self) -> None:
        found, line = self._providers.selected, self.query_one("#problems", Static)
        line.display = bool(found and found.next_step)
        line.update(
            Content(printable(f"{found.provider}: {found.detail} {found.next_step}") if found else "")
        )

    def action_propose(self) -> None:
        declined = self._providers.declined
        self._offer(
            propose(
                [
                    replace(each, state="absent") if each.provider in declined else each
                    for each in self._findings
                ]
            )
        )

    @work(exclusive=True, group="dialog")
    async def action_model(self) -> None:
        if self._panel and (seat := self._seats.selected):
            usable = (each for each in self._findings if each.provider not in self._providers.declined)
            models = [f"{each.provider}/{model}" for each in usable for model in each.models]
            if model := await self.app.push_screen_wait(model_picker(seat[0], models)):
                self._offer(seated(self._panel.seats | {seat[0]: model}, self._findings))

    @work(exclusive=True, group="dialog")
    async def action_role(self) -> None:
        if self._panel and (seat := self._seats.selected):
            seats = self._panel.seats
            if role := await self.app.push_screen_wait(role_picker(seats)):
                seats = {role if name == seat[0] else name: model for name, model in seats.items()}
                self._offer(seated(seats, self._findings))

    def action_accept(self) -> None:
        if self._panel is None:
            self.notify(
                f"There is no panel to accept yet. {key_for(self, 'start.drill')} runs the drill without one."
            )
            return
        try:
            # The file may have gained a panel meanwhile, and that one is not replaced.
            if not panel_names(self._engine.reload_settings()):
                path = write_settings(self._engine.home, self._panel, force=True)
                self._engine.reload_settings()
                self.app.notify(f"The panel is saved in {path}.")
        except AllheardError as error:
            self.notify(str(error), severity="error")
        else:
            self.dismiss(True)

    def _offer(self, panel: StarterPanel | None) -> None:
        self._panel = panel
        self._seats.display = panel is not None
        self._seats.show(list(panel.seats.items()) if panel else [])
        if panel:
            notes = (Content.styled(f"! {printable(note)}", "$text-warning") for note in panel.notes)
            lines = [
                *notes,
                Content(),
                self._step("start.accept", "Use this panel. Nothing is used or saved before you do."),
            ]
        else:
            lines = [
                Content(_WAYS_IN),
                Content(),
                self._step("start.look", "Look again."),
                self._step("app.settings", "Name a server or a program of your own in the settings."),
            ]
        lines.append(
            self._step("start.drill", "Try the drill: a minute with scripted experts, and no model.")
        )
        self.query_one("#advice", Static).update(Content("\n").join(lines))

    def _step(self, binding: str, sentence: str) -> Content:
        return Content.assemble((f"{key_for(self, binding):>5}  ", "bold $primary"), sentence)
