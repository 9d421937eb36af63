"""Home: every discussion, and one inbox across them."""

import asyncio
from collections.abc import Sequence

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Footer, Static

from allheard.core.errors import AllheardError
from allheard.core.result.result import Result
from allheard.core.result.summary import Summary
from allheard.core.surface import Engine
from allheard.core.text import one_line
from allheard.tui.dashboard.attention import Attention
from allheard.tui.dashboard.base_screen import BaseScreen
from allheard.tui.dashboard.keys import bind, key_for, named_keys
from allheard.tui.dashboard.screens.home import detail
from allheard.tui.dashboard.screens.home.discussions import Discussions
from allheard.tui.dashboard.screens.home.inbox import Inbox, InboxLine
from allheard.tui.dashboard.widgets.rows import Rows
from allheard.tui.dashboard.widgets.title_line import TitleLine

PAGE = 100
INBOX_LINES = 1000
_READ_AFTER_SECONDS = 0.05


class HomeScreen(BaseScreen[None]):
    AUTO_FOCUS = "#discussions"
    DEFAULT_CSS = """
    HomeScreen #lists { height: 1fr; }
    HomeScreen #discussions { height: 1fr; min-height: 3; }
    HomeScreen #inbox { height: auto; min-height: 3; max-height: 45%; }
    HomeScreen #detail { height: 2; padding: 0 1; }
    HomeScreen.-wide #body { layout: horizontal; }
    HomeScreen.-wide #lists { width: 5fr; min-width: 74; }
    HomeScreen.-wide #detail { width: 3fr; height: 1fr; border: round $border-blurred; }
    """
    BINDINGS = [
        bind("home.search", "slash", "search", "Search all questions and answers", "search"),
        bind("home.clear", "escape", "clear", "End the search, or leave the inbox"),
        bind("inbox.retry_all", "R", "retry_all", "Retry everything in the inbox"),
        Binding("m,s,a", "rescue", show=False),
        bind("home.agendas", "A", "app.agenda", "Run an agenda, or look at one"),
        bind("home.metrics", "M", "app.metrics", "Show the metrics"),
        bind("home.drill", "D", "app.drill", "Run the drill, a practice run that needs no model"),
    ]

    def __init__(self, engine: Engine, attention: Attention) -> None:
        super().__init__()
        self.engine, self._attention = engine, attention
        self.discussions, self.inbox = Discussions(engine), Inbox(engine, everything=engine.history.inbox)
        self._title_line, self._detail = TitleLine(), Static(id="detail")
        self._words, self._limit = "", PAGE
        self._footer: list[str] = []
        self._loading = asyncio.Lock()
        self._described: Summary | None = None
        self._whole: Result | None = None

    def compose(self) -> ComposeResult:
        yield self._title_line
        yield Container(Vertical(self.discussions, self.inbox, id="lists"), self._detail, id="body")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.discussions.border_title, self.inbox.border_title = "Discussions", "Inbox"
        self.set_interval(30, self.discussions.refresh)

    async def on_screen_resume(self) -> None:
        await self.reload()

    def footer_word(self, binding: Binding, owner: DOMNode) -> str:
        summary, line = self.discussions.selected, self.inbox.selected
        question = isinstance(line, InboxLine)
        can_act = {
            "home.open": summary,
            "home.search": summary or self._words,
            "home.inbox": line,
            "home.resume": summary and (summary.state == "interrupted" or summary.open_questions),
            "inbox.open": line and not question,
        }.get(binding.id or "", owner is not self.inbox or question)
        if binding.id == "home.resume" and summary and summary.state != "interrupted":
            return "retry" if can_act else ""
        return binding.description if can_act else ""

    def settings_reloaded(self) -> None:
        self.call_later(self.reload)

    async def reload(self, *, afresh: bool = False) -> None:
        async with self._loading:
            try:
                found = await self.engine.history.summaries(search=self._words, limit=self._limit)
                questions = await self.engine.history.inbox(INBOX_LINES + 1)
                self.inbox.reviews = await self.engine.history.unsettled(INBOX_LINES)
            except AllheardError as error:
                self.notify(str(error), severity="error")
                return
            # By their start, or the running ones would swap places at every answer.
            found.sort(key=lambda each: (0, -each.started) if each.state == "running" else (1, 0))
            self.discussions.show(found, self._advice(), afresh=afresh)
            self.inbox.hold(questions[:INBOX_LINES])
            waiting = min(len(questions), INBOX_LINES) + sum(each.unsettled for each in self.inbox.reviews)
            self._label(found, f"{waiting:,}{'+' * (len(questions) > INBOX_LINES)}" if waiting else "")

    def _label(self, found: Sequence[Summary], waiting: str) -> None:
        running, more = len(self._attention.running), "+" * (len(found) == self._limit)
        self._title_line.say(
            Content.styled(f"● {running:,} running", "$text-primary") if running else "",
            Content.styled(f"! {waiting} in the inbox", "$text-warning") if waiting else "",
        )
        title = f"Found for “{one_line(self._words, 30)}”" if self._words else "Discussions"
        self.discussions.border_title = Content(f"{title} ({len(found):,}{more})" if found else title)
        self.inbox.border_title = f"Inbox ({waiting})" if waiting else "Inbox"
        agendas, metrics = key_for(self, "home.agendas"), key_for(self, "home.metrics")
        self.discussions.border_subtitle = Content(
            f"{key_for(self, 'app.panels')} panels · {agendas} agendas · {metrics} metrics"
        )

    def _advice(self) -> Content:
        if self._words:
            return Content.styled(
                f"No question or answer holds these words. {key_for(self, 'home.clear')} shows all.",
                "$text-muted",
            )
        steps = {
            "app.new": "Put a question to a panel",
            "home.drill": "Try the drill, which needs no model",
            "app.help": "See all the keys",
        }
        lines = (
            Content.assemble((f"{key_for(self, name)}  ", "bold $primary"), words)
            for name, words in steps.items()
        )
        return Content("\n").join([Content.styled("No discussions yet.", "$text-muted"), Content(), *lines])

    def action_inbox(self) -> None:
        self.set_focus(self.inbox)

    def action_retry_all(self) -> None:
        self.inbox.action_retry_all()

    def action_rescue(self) -> None:
        if self.inbox.questions:
            self.notify(f"That key works in the inbox. {key_for(self, 'home.inbox')} goes there.")
        else:
            self.notify("That key works on a failed question, and there is none.")

    async def action_search(self) -> None:
        from allheard.tui.dashboard.screens.home.search import Search

        if not self.query(Search):
            await self.query_one("#lists").mount(Search(self._search, self.discussions), before=0)
        self.set_focus(self.query_one(Search))

    async def action_clear(self) -> None:
        leaves_inbox = self.inbox.has_focus
        self.set_focus(self.discussions)
        if not leaves_inbox:
            await self.query("Search").remove()
            self._search("")

    def _search(self, words: str) -> None:
        if words != self._words:
            self._words, self._limit = words, PAGE
            self.run_worker(self.reload(afresh=True), group="search")

    @on(Rows.Moved)
    async def _moved(self) -> None:
        self._describe()
        loaded = len(self.discussions.items)
        if loaded == self._limit and self.discussions.last_in_view >= loaded - PAGE // 4:
            self._limit += max(PAGE, self._limit // 2)
            await self.reload()

    def on_descendant_focus(self) -> None:
        self._describe()

    def on_resize(self) -> None:
        self.call_after_refresh(self._describe)

    def _describe(self) -> None:
        roomy, line, summary = self.has_class("-wide"), self.inbox.selected, self.discussions.selected
        if isinstance(line, Summary):
            summary = line if self.inbox.has_focus else summary
        if isinstance(line, InboxLine) and (self.inbox.has_focus or not summary):
            said = detail.of_line(line, named_keys(self.inbox), roomy)
        elif summary:
            if summary != self._described:
                self._described, self._whole = summary, None
                self._read(summary)
            said = detail.of_summary(summary, self._whole, roomy)
        else:
            said = Content()
        self._detail.update(said, layout=False)
        if (words := [each.binding.description for each in self.active_bindings.values()]) != self._footer:
            self._footer = words
            self.refresh_bindings()

    @work(exclusive=True, group="detail")
    async def _read(self, summary: Summary) -> None:
        """One that runs changes too often to be read whole each time."""
        if summary.state != "running":
            await asyncio.sleep(_READ_AFTER_SECONDS)
            try:
                self._whole = Result(await self.engine.load(summary.id))
            except AllheardError:
                return  # Opening it says why.
            self._describe()
