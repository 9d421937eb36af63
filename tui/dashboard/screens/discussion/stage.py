"""The panes of the discussion screen, kept up to date with whichever process drives the discussion."""

import asyncio
from collections.abc import AsyncIterator

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Footer

from allheard.core.discussion.events import Skipped
from allheard.core.engine.api import Engine
from allheard.core.engine.follow import Update
from allheard.core.engine.start.preflight import Preflight
from allheard.core.errors import AllheardError, InputError
from allheard.core.recovery.breaker import BreakerView
from allheard.core.text import one_line
from allheard.tui.dashboard.keys import named_keys
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.views import page_for
from allheard.tui.dashboard.screens.discussion import notes
from allheard.tui.dashboard.screens.discussion.cursor import Cursor
from allheard.tui.dashboard.screens.discussion.side import Note, Side
from allheard.tui.dashboard.widgets.positions import CELL
from allheard.tui.dashboard.widgets.reader import Reader

_TICK_SECONDS = 1
_BREAKER_SECONDS = 0.2
_TWO_COLUMNS = 72


class Stage(Screen[None]):
    AUTO_FOCUS = "#positions"
    DEFAULT_CSS = """
    Stage {
        overflow: hidden hidden;
        #top, #tabs { height: 1; padding: 0 1; text-wrap: nowrap; }
        #drill { display: none; height: auto; padding: 0 1; background: $panel; }
        #body { height: 1fr; }
        #reader { width: 1fr; height: 100%; padding-left: 1; }
    }
    """

    scene: Scene

    def __init__(
        self, engine: Engine, discussion_id: str, preflight: Preflight | None = None, task: str | None = None
    ) -> None:
        """`task` is the id or key of a question to open on."""
        super().__init__()
        self.engine, self._discussion_id, self._preflight = engine, discussion_id, preflight
        self.cursor = Cursor()
        if task:
            self.cursor.pick(task.removeprefix(f"{discussion_id}."))
        self.side, self.reader = Side(self.pick), Reader(id="reader").add_class("pane")
        self.zoomed = self._lost = False
        self._top, self._tabs, self._drill = Note(id="top"), Note(id="tabs"), Note(id="drill")
        self._breakers: list[BreakerView] = []

    @property
    def loaded(self) -> bool:
        return hasattr(self, "scene")

    @property
    def one_column(self) -> bool:
        return self.app.size.width < _TWO_COLUMNS

    def compose(self) -> ComposeResult:
        yield from (self._top, self._tabs, Horizontal(self.side, self.reader, id="body"), self._drill)
        yield Footer(compact=True, show_command_palette=False)

    async def on_mount(self) -> None:
        self._clock = self.set_interval(_TICK_SECONDS, self._tick, pause=True)
        updates = self.engine.follow(self._discussion_id)
        try:
            self._breakers = await self.engine.breakers()
            first = await anext(updates)
        except AllheardError as error:
            self._give_up(error)
            return
        if self.reader.is_attached:  # It may have been closed meanwhile.
            self._take(first)
            self._follow(updates)
            self._watch_the_store()

    @work
    async def _follow(self, updates: AsyncIterator[Update]) -> None:
        try:
            async for update in updates:
                self._take(update)
        except AllheardError as error:
            self._give_up(error)

    @work
    async def _watch_the_store(self) -> None:
        """Other discussions open and close the breakers too, and anyone may delete this one."""
        history, name = self.engine.history, self.scene.discussion.id
        try:
            async for _ in history.changes():
                if self.scene.discussion.state != "running" and not await history.summaries_of([name]):
                    await self._unless_deleted(name)
                if (breakers := await self.engine.breakers()) != self._breakers:
                    self._breakers = breakers
                    self.redraw(page=False)
                await asyncio.sleep(_BREAKER_SECONDS)
        except AllheardError as error:
            self._give_up(error)

    async def _unless_deleted(self, name: str) -> None:
        try:
            await self.engine.load(name)  # It waits for a store that is being rebuilt.
        except InputError:
            raise InputError(f"{name} has been deleted.") from None

    def _give_up(self, error: AllheardError) -> None:
        """Under a dialog, it closes once that has."""
        self._lost = True
        self.app.notify(str(error), severity="error")
        if self.is_active:
            self.dismiss()

    def _take(self, update: Update) -> None:
        # One with neither events nor new text says that the discussion was read afresh.
        changed = bool(update.events) or not self.loaded or update.streams == self.scene.streams
        if changed:
            self.scene = Scene(update.discussion, self.engine.now(), named_keys(self), self._preflight)
            self.cursor.skips += (event.task for event in update.events if isinstance(event, Skipped))
        before = self.cursor.view, self.cursor.place
        self.scene.streams = update.streams
        self.cursor.follow(self.scene)
        if changed or before != (self.cursor.view, self.cursor.place):
            self.redraw()
        elif self.cursor.view == "answer" and self.cursor.place in update.streams:
            self._show_page()

    def _tick(self) -> None:
        if self.scene.discussion.state != "running":  # Only a breaker's countdown moves.
            self.side.show_notes(self.scene, self.cursor, self._catch_up_with_the_clock(), self._room)
            return
        task = self.scene.discussion.tasks.get(self.cursor.place or "")
        self.redraw(page=self.cursor.view == "answer" and task is not None and not task.closed)

    def pick(self, place: str) -> None:
        self.cursor.pick(place)
        self.redraw()

    def action_follow(self) -> None:
        self.cursor = Cursor(skips=self.cursor.skips)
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
            self.scene.keys = named_keys(self)
            self.redraw()

    def on_resize(self) -> None:
        self.zoomed = self.zoomed or (self.one_column and self.focused is self.reader)
        self.redraw(page=False)

    def on_click(self, event: events.Click) -> None:
        if view := event.style.meta.get("view"):
            self.call_later(self.run_action, f"view({view!r})")

    def redraw(self, *, page: bool = True) -> None:
        if not self.loaded or not self.is_attached:
            return
        scene, (width, height) = self.scene, self.app.size
        breakers = self._catch_up_with_the_clock()
        self._top.say(notes.top_line(scene, width - 2))
        room = self._room = Size(self._side_width(width), height - 3 - self._show_drill(max(4, width - 2)))
        tabs = notes.tabs(self.cursor.view, width - 2)
        over_reader = 0 if self.zoomed else max(0, min(room.width + 1, width - 2 - tabs.cell_length))
        self._tabs.say(tabs.pad_left(over_reader))
        self.side.display, self.reader.display = not self.zoomed, self.zoomed or not self.one_column
        self.side.styles.width = room.width
        self.side.show(scene, self.cursor, breakers, room)
        paused = scene.discussion.state == "running" and not self.cursor.following
        hint = Content(f"{scene.keys['follow']} follow" if paused else "")
        if (self.reader.border_subtitle or "") != hint.markup:
            self.reader.border_subtitle = hint
        if page:
            self._show_page()
        self.offer_keys()

    def _catch_up_with_the_clock(self) -> list[BreakerView]:
        """Returns the breakers to show. The timer runs only while something on the screen counts."""
        now = self.scene.now = self.engine.now()
        breakers = notes.breakers_of(self.scene.discussion, self._breakers, now)
        if self.scene.discussion.state == "running" or any((each.until or 0) > now for each in breakers):
            self._clock.resume()
        else:
            self._clock.pause()
        return breakers

    def offer_keys(self) -> None:
        """Choose the keys for the footer."""

    def _side_width(self, width: int) -> int:
        if self.one_column:
            return width
        discussion = self.scene.discussion
        wanted = 4 + max(map(len, discussion.seats)) + CELL * discussion.rounds_allowed
        return max(40, min(max(wanted, width * 38 // 100), width * 42 // 100))

    def _show_drill(self, width: int) -> int:
        """Returns the rows that it takes."""
        if self.scene.discussion.setup.origin != "drill":
            return 0
        from allheard.core.drill.guide import hint

        words = hint(self.scene.discussion).format_map(self.scene.keys)
        lines = Content.assemble(("Drill: ", "bold $accent"), words).wrap(width)
        self._drill.display, self._drill.styles.height = True, len(lines)
        self._drill.say(Content("\n").join(lines))
        return len(lines)

    def _show_page(self) -> None:
        page = page_for(self.scene, self.cursor.view, self.cursor.place)
        if page.title != self.reader.page.title:
            self.reader.border_title = Content(one_line(page.title))
        self.reader.show(page)
