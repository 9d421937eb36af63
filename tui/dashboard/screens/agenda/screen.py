"""An agenda as it runs, here or in another process, with its failed questions."""

import asyncio
from pathlib import Path
from weakref import WeakKeyDictionary

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Footer, Static

from allheard.core.agenda.run import AgendaRun, open_agenda
from allheard.core.errors import AllheardError
from allheard.core.surface import Engine
from allheard.core.text import one_line
from allheard.tui.dashboard import bulk
from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.keys import bind, key_for, named_keys
from allheard.tui.dashboard.screens.agenda.chooser import chooser
from allheard.tui.dashboard.screens.agenda.items import Items, sign_of
from allheard.tui.dashboard.screens.home import detail
from allheard.tui.dashboard.screens.home.inbox import Inbox, InboxLine
from allheard.tui.dashboard.widgets.rows import Rows
from allheard.tui.dashboard.widgets.title_line import TitleLine

_PAINT_SECONDS = 0.25
_OPENED: WeakKeyDictionary[object, dict[Path, AgendaRun]] = WeakKeyDictionary()
"""Each app keeps its runs, since a run outlives its screen and is found again."""


class AgendaScreen(BaseScreen[None]):
    AUTO_FOCUS = "#items"
    DEFAULT_CSS = """
    AgendaScreen #tally { height: auto; max-height: 2; padding: 0 1; }
    AgendaScreen #items { height: 1fr; min-height: 3; }
    AgendaScreen #inbox { height: auto; min-height: 3; max-height: 35%; }
    AgendaScreen #detail { height: 2; padding: 0 1; }
    """
    BINDINGS = [
        bind("agenda.retry_all", "R", "retry_all", "Retry every failed question"),
        bind("agenda.run", "c", "run", "Start what is new, and resume what has stopped", "run"),
        bind("agenda.stop", "x", "stop", "Start no more items"),
        bind("agenda.filter", "f", "filter", "Show only the unfinished items, or all"),
        bind("agenda.inbox", "i", "app.focus_next", "Go to the other pane"),
        bind("agenda.back", "escape", "dismiss", "Go back. The agenda goes on"),
    ]

    def __init__(self, engine: Engine, agenda: AgendaRun | None = None) -> None:
        """Without an agenda, it asks for one."""
        super().__init__()
        self.engine, self.agenda = engine, agenda
        self.items, self.inbox = Items(), Inbox(engine)
        self._title_line = TitleLine("agenda")
        self._tally = Static(id="tally")
        self._detail = Static(id="detail")
        self._unfinished_only = False

    def compose(self) -> ComposeResult:
        yield from (self._title_line, self._tally, self.items, self.inbox, self._detail)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.items.border_title, self.inbox.border_title = "Items", "Failed questions"
        self._show()

    @work(exclusive=True, group="show")
    async def _show(self) -> None:
        if self.agenda is None:
            await self.app.push_screen_wait(chooser(self.engine.home, self._open))
        if (agenda := self.agenda) is None:
            self.dismiss()
            return
        opened = _OPENED.setdefault(self.app, {})
        if opened.get(agenda.path) is not agenda:
            opened[agenda.path] = agenda
            self.app.run_worker(_keep(self.engine, agenda), group=str(agenda.path), exclusive=True)
            if agenda.running:
                await self._say_where_it_goes(agenda)
        changed, status = asyncio.Event(), ""
        with agenda.board.listening(lambda _: changed.set()):
            while True:
                if self.is_current and (status != (status := self._status(agenda)) or changed.is_set()):
                    changed.clear()
                    await self._paint(agenda, status)
                await asyncio.sleep(_PAINT_SECONDS)

    async def _open(self, path: Path) -> None:
        agenda = await open_agenda(self.engine, path)
        earlier = _OPENED.get(self.app, {}).get(agenda.path)
        self.agenda = earlier if earlier and earlier.board.plan == agenda.board.plan else agenda

    def _status(self, agenda: AgendaRun) -> str:
        board = agenda.board
        if agenda.runs_elsewhere:
            return "running in another process"
        if board.counts["approved"] + board.counts["rejected"] == len(board.rows):
            return "finished"
        if agenda.running and (board.counts["running"] or board.counts["queued"]):
            return f"running, {agenda.parallel:,} at a time"
        if board.counts["queued"] or board.counts["interrupted"] or board.counts["failed"]:
            return f"not running: {key_for(self, 'agenda.run')} runs it"
        return "running" if board.counts["running"] else "waiting for you"

    async def _paint(self, agenda: AgendaRun, status: str) -> None:
        try:
            questions = await agenda.failed_questions()
        except AllheardError as error:
            self.notify(str(error), severity="error")
            return
        board = agenda.board
        self._title_line.say(one_line(agenda.path.name, 36), status)
        signs = ((sign_of(state), number) for state, number in board.tally.items())
        tally = (sign._replace(word=f"{number:,} {sign.word}").textual for sign, number in signs)
        self._tally.update(Content("  ").join(map(Content.assemble, tally)))
        self.items.hold(board, self._unfinished_only)
        self.items.border_title = (
            f"{'Unfinished items' if self._unfinished_only else 'Items'} ({len(self.items.items):,})"
        )
        hints = {
            "agenda.stop": "stops" * (agenda.running and status != "finished"),
            "agenda.filter": "filters",
        }
        self.items.border_subtitle = Content(
            " · ".join(f"{key_for(self, name)} {words}" for name, words in hints.items() if words)
        )
        self.inbox.hold(questions)
        self.inbox.border_subtitle = (
            Content(f"{key_for(self, 'agenda.retry_all')} retries all") if questions else None
        )
        self.inbox.border_title = (
            f"Failed questions ({len(questions):,})" if questions else "Failed questions"
        )
        self._describe()

    @on(Rows.Moved)
    def _describe(self) -> None:
        if self.inbox.has_focus and isinstance(line := self.inbox.selected, InboxLine):
            self._detail.update(detail.of_line(line, named_keys(self.inbox), roomy=False), layout=False)
        else:
            row = self.items.selected
            self._detail.update(self.items.describe(row) if row else "", layout=False)

    def footer_word(self, binding: Binding, owner: DOMNode) -> str:
        return "" if owner is self.inbox and not self.inbox.questions else binding.description

    def on_descendant_focus(self) -> None:
        self._describe()

    @work
    async def action_retry(self) -> None:
        row = self.items.selected
        name = row.standing.discussion if row and row.standing else None
        if questions := [each for each in self.inbox.questions if each.discussion == name]:
            await bulk.retry_together(self, self.engine, questions)
        else:
            self.notify(f"This item has no failed question. {key_for(self, 'agenda.retry_all')} retries all.")

    def action_retry_all(self) -> None:
        self.inbox.action_retry_all()

    async def action_run(self) -> None:
        if self.agenda and await self._say_where_it_goes(self.agenda):
            self.agenda.run(stay=True)

    async def _say_where_it_goes(self, agenda: AgendaRun) -> bool:
        """An agenda that cannot run gives False."""
        try:
            preflights = await agenda.preflights()
        except AllheardError as error:
            self.notify(str(error), severity="error")
            return False
        sends = " ".join(
            f"For {name}, the largest item: {each.destinations}" for name, each in preflights.items()
        )
        self.notify(sends or "Every item has its verdict. If the file has changed, open it again.")
        return True

    @work
    async def action_stop(self) -> None:
        if self.agenda and self.agenda.running:
            await self.agenda.stop()
            self.notify(f"No more items start here. {key_for(self, 'agenda.run')} goes on.")
        else:
            self.notify("The agenda is not running here, so there is nothing to stop.")

    async def action_filter(self) -> None:
        if self.agenda:
            self._unfinished_only = not self._unfinished_only
            await self._paint(self.agenda, self._status(self.agenda))


async def _keep(engine: Engine, agenda: AgendaRun) -> None:
    """The agenda is followed for as long as the app lives."""
    try:
        await agenda.follow()
    except AllheardError as error:
        engine.notices.append(str(error))
    finally:
        await agenda.stop()
