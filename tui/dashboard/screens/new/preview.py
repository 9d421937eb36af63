"""What the form's brief comes to, before anything is sent."""

import asyncio
import dataclasses
from time import monotonic
from typing import NamedTuple

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from allheard.core.errors import AllheardError
from allheard.core.surface import Brief, Engine, Preflight, Prepared, Setup, Text
from allheard.core.text import count, one_line, printable
from allheard.tui.dashboard.screens.new.entries import Entries

_LISTED = 200
_PAUSE_SECONDS = 0.25


class Ready(NamedTuple):
    prepared: Prepared
    preflight: Preflight


class Preview(VerticalScroll):
    DEFAULT_CSS = """
    Preview { padding: 0 1; }
    Preview > #problem { color: $text-error; }
    Preview > .empty { display: none; }
    """

    def __init__(self, engine: Engine, given: Brief | None) -> None:
        super().__init__(classes="pane")
        self._engine, self._given = engine, given
        self._wanted: Entries | None = None
        self._sources_shown: object = None
        self._stale, self._reading = asyncio.Event(), asyncio.Lock()

    def compose(self) -> ComposeResult:
        self.border_title = "Before it starts"
        yield Static(id="problem")
        yield Static(id="terms")
        yield Static(id="sources")
        yield Static(id="seats")

    def on_mount(self) -> None:
        self.complain("")
        self.call_after_refresh(self._keep_up)

    def follow(self, entries: Entries) -> None:
        if entries != self._wanted:
            self._wanted = entries
            self._stale.set()

    def forget(self) -> None:
        """The same entries may now come to something else."""
        self._wanted = None

    async def ready_to_start(self, entries: Entries) -> Ready | None:
        """Everything is read afresh. Sources that the user has not seen yet give None."""
        seen, self._wanted = self._sources_shown, entries
        self._stale.clear()
        ready = await self._look(entries, for_real=True)
        return ready if seen == self._sources_shown or not any(entries.sources.values()) else None

    @work
    async def _keep_up(self) -> None:
        while await self._stale.wait():
            began, entries, is_due = monotonic(), self._wanted, self._stale.is_set()
            self._stale.clear()
            try:
                if is_due and entries:
                    await self._look(entries)
            except AllheardError as error:
                self.complain(str(error))
            await asyncio.sleep(max(_PAUSE_SECONDS, min(monotonic() - began, 2)))

    async def _look(self, entries: Entries, *, for_real: bool = False) -> Ready:
        """An empty text is no mistake until the start: the terms are shown without it."""
        brief = entries.brief(self._given)
        blank = not for_real and not brief.text.strip() and brief.needs_text
        async with self._reading:
            prepared = await self._engine.prepare(dataclasses.replace(brief, text="?") if blank else brief)
            if blank:
                prepared = dataclasses.replace(prepared, setup=replace(prepared.setup, question=Text()))
            # The first one loads the providers' libraries and the price list, while the user types.
            preflight = await asyncio.to_thread(self._engine.preflight, prepared)
        self._sources_shown = entries.sources, preflight.sources, prepared.setup.left_out
        self._show(prepared.setup, preflight)
        return Ready(prepared, preflight)

    def complain(self, problem: str) -> None:
        """The terms of an earlier brief would mislead, so they go."""
        self._put(
            problem=Content(problem and f"✗ {printable(problem)}"),
            terms=Content(),
            sources=Content(),
            seats=Content(),
        )
        self.border_subtitle = self._sources_shown = None
        self.scroll_home(animate=False)

    def _show(self, setup: Setup, preflight: Preflight) -> None:
        needs, *weaknesses = preflight.rules
        terms = [
            *([_options(setup)] if setup.options else []),
            Content(printable(preflight.destinations)),
            Content(printable(f"{needs} {preflight.cost}")),
            *(
                Content.styled(f"! {printable(each)}", "$text-warning")
                for each in (*preflight.warnings, *weaknesses)
            ),
        ]
        sources = [
            *_listing("", preflight.sources, ""),
            *_listing("Left out: ", preflight.left_out, "$text-warning"),
        ]
        self._put(
            problem=Content(),
            terms=Content("\n").join(terms),
            sources=Content("\n").join(sources),
            seats=_seats(setup),
        )
        left_out = f", {len(preflight.left_out):,} left out" if preflight.left_out else ""
        self.border_subtitle = count(len(preflight.sources), "source") + left_out if sources else None

    def _put(self, **parts: Content) -> None:
        for name, content in parts.items():
            part = self.query_one(f"#{name}", Static)
            part.update(content)
            part.set_class(not content, "empty")


def _listing(prefix: str, lines: tuple[str, ...], style: str) -> list[Content]:
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return [Content.styled(prefix + one_line(line, 300), style) for line in (*lines[:_LISTED], *more)]


def _options(setup: Setup) -> Content:
    names = Content.styled(" · ", "$text-muted").join(
        Content.styled(one_line(name), "bold") for name in setup.options
    )
    return Content.assemble(f"Each chooses alone from {len(setup.options)} options: ", names)


def _seats(setup: Setup) -> Content:
    experts = [seat.expert for seat in setup.seats]
    width = max(len(expert.name) for expert in experts)
    return Content("\n").join(
        Content.assemble(
            ("lead   " if setup.mode == "ask" and expert is experts[0] else "votes  ", "$text-muted"),
            f"{expert.name:<{width}}  ",
            (one_line(expert.model), "$text-muted"),
        )
        for expert in experts
    )
