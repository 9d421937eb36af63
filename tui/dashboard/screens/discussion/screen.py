"""On this screen one discussion is watched, read, rescued and steered."""

from collections.abc import Awaitable, Callable
from functools import partial

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.geometry import Size
from textual.widgets import Footer

from allheard.core.errors import AllheardError
from allheard.core.result.findings import as_task
from allheard.core.surface import BreakerView, Engine, Finding, Preflight, Task
from allheard.core.text import count, printable
from allheard.tui.dashboard import rulings, steering
from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.dialogs import Pick
from allheard.tui.dashboard.keys import named_keys
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.search import Hit
from allheard.tui.dashboard.pages.views import OF_A_TASK, View
from allheard.tui.dashboard.rescue import RESCUES
from allheard.tui.dashboard.screens.discussion import bindings, notes
from allheard.tui.dashboard.screens.discussion.cursor import Cursor
from allheard.tui.dashboard.screens.discussion.export import Export
from allheard.tui.dashboard.screens.discussion.feed import Feed
from allheard.tui.dashboard.screens.discussion.panes import Panes
from allheard.tui.dashboard.screens.discussion.search import search_dialog
from allheard.tui.dashboard.screens.discussion.side import Note
from allheard.tui.dashboard.sender import Sender, attend_to
from allheard.tui.dashboard.widgets.pane import Pane

_TICK_SECONDS = 1


class DiscussionScreen(BaseScreen[None]):
    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    DiscussionScreen {
        overflow: hidden hidden;
        #top, #tabs { height: 1; padding: 0 1; text-wrap: nowrap; }
        #drill { display: none; height: auto; padding: 0 1; background: $panel; }
    }
    """

    BINDINGS = bindings.BINDINGS

    def __init__(
        self, engine: Engine, discussion_id: str, preflight: Preflight | None = None, task: str | None = None
    ) -> None:
        """`task` is the id or key of a question to open on."""
        super().__init__()
        self.engine, self._feed = engine, Feed(engine, discussion_id, preflight)
        self.cursor = Cursor(undoable=self._feed.undoable)
        if task:
            self.cursor.pick(task.removeprefix(f"{discussion_id}."))
        self.panes = Panes(self.pick)
        self.side, self.reader = self.panes.side, self.panes.reader
        self.loaded = self._lost = False
        self._top, self._tabs, self._drill = Note(id="top"), Note(id="tabs"), Note(id="drill")
        self._offered: set[str] = set()
        self._last_search: Pick[Hit] | None = None

    @property
    def scene(self) -> Scene:
        return self._feed.scene

    @property
    def is_first_drill(self) -> bool:
        return self.loaded and self.scene.discussion.setup.origin == "drill" and not self.scene.is_review

    def compose(self) -> ComposeResult:
        yield from (self._top, self._tabs, self.panes, self._drill)
        yield Footer(compact=True, show_command_palette=False)

    async def on_mount(self) -> None:
        self._clock = self.set_interval(_TICK_SECONDS, self._tick, pause=True)
        await self._unless_lost(self._feed.open)
        if self.reader.is_attached and not self._lost:  # It may have been closed meanwhile.
            self.loaded = True
            self._changed()
            self.run_worker(self._unless_lost(partial(self._feed.follow, self._changed)))
            watch = partial(self._feed.watch_the_store, partial(self.redraw, page=False))
            self.run_worker(self._unless_lost(watch))

    async def _unless_lost(self, work: Callable[[], Awaitable[None]]) -> None:
        """The screen closes if its discussion cannot be read. Under a dialog, it does once that has."""
        try:
            await work()
        except AllheardError as error:
            self._lost = True
            self.app.notify(str(error), severity="error")
            if self.is_active:
                self.dismiss()

    def _changed(self, beyond_text: bool = True) -> None:
        if beyond_text:
            self.scene.keys = named_keys(self)
        before = self.cursor.view, self.cursor.place
        self.cursor.follow(self.scene)
        if beyond_text or before != (self.cursor.view, self.cursor.place):
            self.redraw()
        elif self.cursor.view == "answer" and self.cursor.place in self.scene.streams:
            self.panes.show_page(self.scene, self.cursor)

    def _tick(self) -> None:
        if self.scene.discussion.state != "running":  # Only a breaker's countdown moves.
            self.side.show_notes(self.scene, self.cursor, self._catch_up_with_the_clock())
            return
        task = self.scene.discussion.tasks.get(self.cursor.place or "")
        self.redraw(page=self.cursor.view == "answer" and task is not None and not task.closed)

    def pick(self, place: str) -> None:
        self.cursor.in_inbox = self.focused is self.side.failed
        self.cursor.select(place, self.scene)
        self.redraw()

    def action_follow(self) -> None:
        self.cursor = Cursor(undoable=self.cursor.undoable)
        self.cursor.follow(self.scene)
        self.reader.rest()
        self.redraw()

    def on_reader_scrolled_away(self) -> None:
        if self.cursor.following and self.scene.discussion.state == "running":
            self.cursor.following = False
            self.redraw(page=False)

    def on_screen_suspend(self) -> None:
        """A dialog has keys of its own."""
        self.query(Footer).set(visible=False)

    def on_screen_resume(self) -> None:
        self.query(Footer).set(visible=True)
        if self._lost and self.is_active:
            self.dismiss()
        else:
            self.settings_reloaded()

    def settings_reloaded(self) -> None:
        if self.loaded:
            self._changed()

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if view := event.style.meta.get("view"):
            self.call_later(self.run_action, f"view({view!r})")

    def redraw(self, *, page: bool = True) -> None:
        if not self.loaded or len(self.side.children) < self.side.parts:  # A closing screen loses them first.
            return
        scene, (width, height) = self.scene, self.app.size
        breakers = self._catch_up_with_the_clock()
        self._top.say(notes.top_line(scene, width - 2))
        room = Size(width, height - 3 - self._show_drill(max(4, width - 2)))
        self.panes.show(scene, self.cursor, breakers, room)
        tabs, beside = notes.tabs(scene, self.cursor, width - 2), self.panes.side_width
        self._tabs.say(tabs.pad_left(max(0, min(beside and beside + 1, width - 2 - tabs.cell_length))))
        if page:
            self.panes.show_page(scene, self.cursor)
        if (offered := bindings.footer_keys(scene, self.cursor, roomy=width >= 120)) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def _catch_up_with_the_clock(self) -> list[BreakerView]:
        """The timer runs only while the discussion, or one of the breakers returned, counts time."""
        now = self.scene.now = self.engine.now()
        breakers = notes.breakers_of(self.scene.discussion, self._feed.breakers, now)
        if self.scene.discussion.state == "running" or any((each.until or 0) > now for each in breakers):
            self._clock.resume()
        else:
            self._clock.pause()
        return breakers

    def _show_drill(self, width: int) -> int:
        """The drill's hint takes the number of rows returned."""
        if self.scene.discussion.setup.origin != "drill":
            return 0
        from allheard.core.drill.guide import hint

        words = hint(self.scene.discussion).format_map(self.scene.keys)
        lines = Content.assemble(("Drill: ", "bold $accent"), words).wrap(width)
        self._drill.display, self._drill.styles.height = True, len(lines)
        self._drill.say(Content("\n").join(lines))
        return len(lines)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.loaded or action == "back"

    def applies(self, binding: Binding) -> bool:
        return not self.loaded or bindings.applies(binding, self.scene)

    def footer_word(self, binding: Binding, owner: DOMNode) -> str:
        name = (binding.id or "").partition(".")[2]
        if owner is self and name not in self._offered:
            return ""
        return "review again" if name == "follow_up" and self.scene.is_review else binding.description

    @property
    def _sender(self) -> Sender:
        return Sender(self, self.engine, self.scene.result)

    def action_rescue(self, name: str) -> None:
        if task := self.cursor.target(self.scene):
            attend_to(self, partial(RESCUES[name], self._sender, task))
        else:
            self.notify("No question has failed, and no unanswered turn is selected.", severity="warning")

    def action_undo(self) -> None:
        match self.cursor.to_undo(self.scene):
            case Task() as task:
                attend_to(self, partial(RESCUES["unskip"], self._sender, task))
            case Finding() as finding:
                self.cursor.pick(finding.id)
                attend_to(self, partial(rulings.unsettle, self._sender, finding))
            case _:
                self.notify("There is nothing to undo.", severity="warning")

    def _finding(self) -> Finding | None:
        """The keys of a finding act on the one in view, and say so if there is none."""
        if (finding := self.cursor.finding(self.scene)) is None:
            select = f"Select a finding first: {self.scene.keys['next']} goes to one."
            self.notify(select if self.scene.findings else "There is no finding here.", severity="warning")
        return finding

    def action_step(self, by: int) -> None:
        if self.scene.findings or self._finding():
            self.cursor.step(self.scene, by)
            self.redraw()

    def action_rule(self, name: str) -> None:
        if finding := self._finding():
            self.cursor.pick(finding.id)
            self.cursor.pinned[finding.id] = self.cursor.order(self.scene).index(finding.id)
            attend_to(self, partial(rulings.rule_on, self._sender, finding, name))

    def action_open(self) -> None:
        in_the_change = self.scene.is_review and self.cursor.view == "diff"
        if (
            finding := self.cursor.finding(self.scene) if in_the_change else self._finding()
        ) or in_the_change:
            file = (
                self.scene.change.file_of(finding)
                if finding
                else self.scene.change.files.get(self.scene.file_at(self.cursor.place) or "")
            )
            attend_to(
                self, partial(rulings.open_in_editor, self._sender, file, finding, self.reader.code_in_view)
            )

    def action_steer(self, name: str) -> None:
        async def steer() -> None:
            if await steering.STEERING[name](self._sender):
                self.action_follow()

        attend_to(self, steer)

    def action_side(self) -> None:
        async def ask() -> None:
            about = self.cursor.finding(self.scene) or self.scene.discussion.tasks.get(
                self.cursor.place or ""
            )
            if asked := await steering.ask_side(self._sender, about):
                self.cursor.view = "answer"
                self.pick(about.id if isinstance(about, Finding) else asked)

        attend_to(self, ask)

    def action_view(self, view: View) -> None:
        self.cursor.look_at(view, self.scene)
        if view == "diff" and self.side.files in self.side.lists:
            self.panes.leave_the_reader()
        elif view not in OF_A_TASK or self.panes.arrangement == "single":
            self.panes.read()
        elif self.cursor.finding(self.scene):
            self.panes.leave_the_reader()
        self.redraw()

    def action_error(self) -> None:
        selected = self.scene.discussion.tasks.get(self.cursor.place or "")
        task = selected if selected and selected.failures and self.cursor.picked else None
        task = task or self.cursor.target(self.scene)
        if task is None or not task.failures:
            self.notify("There is no error to show: select a question that failed.", severity="warning")
            return
        shown = task is selected and self.cursor.view == "attempts"
        self.cursor.pick(task.key)
        self.action_view("answer" if shown else "attempts")

    def action_read(self) -> None:
        if self.focused is self.side.failed and (task := self.cursor.target(self.scene)):
            self.cursor.pick(task.key)
        self.panes.read()
        self.redraw()

    def action_turn(self, pages: int) -> None:
        self.reader.action_turn(pages)

    def action_scroll(self, lines: int) -> None:
        self.reader.action_scroll(lines)

    def action_zoom(self) -> None:
        if self.panes.zoomed:
            self.panes.leave_the_reader()
        else:
            self.panes.zoomed = True
            self.panes.read()
        self.redraw()

    def action_pane(self, by: int) -> None:
        pane = self.panes.after(self.focused, by)
        if not isinstance(pane, Pane):
            self.panes.read()
        else:
            self.panes.leave_the_reader()
            self.cursor.in_inbox = pane is self.side.failed
            if pane is not self.side.holding(self.scene, self.cursor) and (place := pane.entry()):
                self.cursor.select(place, self.scene)
        self.redraw()

    def action_back(self) -> None:
        if self.get_selected_text():
            self.clear_selection()
        elif self.panes.zoomed or self.focused is self.reader:
            self.panes.leave_the_reader()
            self.redraw()
        else:
            self.dismiss()

    def action_copy(self) -> None:
        page, text, what = self.reader.page, self.get_selected_text(), ""
        if not text and (finding := self.cursor.finding(self.scene)):
            text = as_task(self.scene.discussion, finding)
            what = f"{finding.id}, as a task for a coding agent,"
        self.app.copy_to_clipboard(text := printable(text or page.to_copy or page.text))
        self.notify(f"Sent {what or count(len(text), 'character')} to the terminal's clipboard.")

    def action_export(self) -> None:
        attend_to(self, partial(Export(self.engine, self.scene.discussion.id).over, self))

    @work
    async def action_search(self) -> None:
        dialog = search_dialog(self.scene, self._last_search)
        if hit := await dialog.over(self):
            self._last_search = dialog
            if hit.place:
                self.cursor.pick(hit.place)
            self.cursor.look_at(hit.view, self.scene)
            self.action_read()
            self.reader.reveal(hit.block, hit.offset, dialog.typed or "")
