"""Where each step of an agenda stands, whichever process runs it. The store is the only record."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2s
from typing import Literal, NamedTuple

from allheard.core.agenda.plan import AgendaPlan, short_digest
from allheard.core.agenda.steps import AgendaStep
from allheard.core.discussion.events import StopReason
from allheard.core.discussion.outcome import Decision
from allheard.core.discussion.wording import heard
from allheard.core.engine.api import Engine
from allheard.core.result.summary import Summary

RowState = Literal["waiting", "queued", "running", "interrupted", "failed"] | Decision
_ORDER: tuple[RowState, ...] = (
    "approved", "rejected", "incomplete", "interrupted", "failed", "running", "queued", "waiting",
)  # fmt: skip
_PAUSE = 0.1
_PAUSE_PER_ROW = 0.0003
"""Reading every row again takes about a twentieth of the time, however many there are."""


class LastSeen(NamedTuple):
    """The little that is kept of a step's discussion."""

    discussion: str
    stopped_by: StopReason | None
    decision: Decision
    round: int
    open_questions: int
    updated: float
    gap: str = ""
    """What its verdict's word alone would hide."""

    @classmethod
    def of(cls, summary: Summary) -> "LastSeen":
        verdict = summary.verdict
        gaps = ("provisional" * verdict.provisional, heard(verdict) if verdict.missing else "")
        return cls(
            summary.id,
            summary.stopped_by,
            verdict.decision,
            summary.round,
            summary.open_questions,
            summary.updated,
            ", ".join(filter(None, gaps)) if summary.stopped_by else "",
        )


@dataclass(slots=True, eq=False)
class BoardRow:
    number: int
    step: AgendaStep
    unsettled: int
    """How many of the steps before it it still waits for."""
    standing: LastSeen | None = None
    problem: str = ""
    """Why it could not be started."""
    news: int = 0
    """This is the board's count of news when this process last knew better than the store."""

    @property
    def state(self) -> RowState:
        if self.standing is None:
            return "failed" if self.problem else "waiting" if self.unsettled else "queued"
        if self.standing.stopped_by == "finished":
            return self.standing.decision
        return "interrupted" if self.standing.stopped_by else "running"

    @property
    def stuck(self) -> bool:
        return self.state in ("incomplete", "interrupted")

    @property
    def settled(self) -> bool:
        return self.state in ("approved", "rejected")


class Board:
    """A board has one row for each step, and keeps them up to date with the store."""

    def __init__(self, engine: Engine, plan: AgendaPlan) -> None:
        self.plan = plan
        self.rows = [BoardRow(number, step, len(step.after)) for number, step in enumerate(plan.steps)]
        self.counts: Counter[RowState] = Counter(row.state for row in self.rows)
        self._listeners: list[Callable[[BoardRow], None]] = []
        self._engine, self._prefix = engine, plan.key_prefix
        self._dependents: dict[int, list[BoardRow]] = {}
        self._place = short_digest(f"{plan.agenda.path}\0{engine.settings_file}")
        self._settings_files: dict[str, str | None] = {}
        self._news = 0
        self._refreshing = asyncio.Lock()
        for row in self.rows:
            for number in row.step.after:
                self._dependents.setdefault(number, []).append(row)

    @property
    def ended(self) -> int:
        """How many rows have had their turn."""
        return len(self.rows) - sum(self.counts[state] for state in ("waiting", "queued", "running"))

    @property
    def tally(self) -> dict[RowState, int]:
        return {state: self.counts[state] for state in _ORDER if self.counts[state]}

    def waits_for(self, row: BoardRow) -> list[str]:
        return [each.step.name for each in self.before(row) if not each.settled]

    def before(self, row: BoardRow) -> list[BoardRow]:
        return [self.rows[number] for number in row.step.after]

    def after(self, row: BoardRow) -> list[BoardRow]:
        return self._dependents.get(row.number, [])

    def follows(self, row: BoardRow) -> list[str]:
        return [each.standing.discussion for each in self.before(row) if each.standing]

    def key(self, row: BoardRow) -> str:
        """A step's discussion is stored under what is asked, from where, and of whom."""
        return f"{self._question(row)}/{self._place}/{self.plan.panels[row.step.item.options]}"

    def _question(self, row: BoardRow) -> str:
        """It names the discussions before it, so a step is asked again whenever one of them is."""
        identity = self.plan.fingerprints[row.number] + " ".join(self.follows(row)).encode()
        return self._prefix + blake2s(identity, digest_size=16).hexdigest()

    async def _own(self, row: BoardRow, asked: dict[str, LastSeen]) -> LastSeen | None:
        """The same question counts if this very agenda and settings file asked it, or else the same panel."""
        here, panel = f"{self._place}/", f"/{self.plan.panels[row.step.item.options]}"
        ours = [key for key in asked if key.startswith(here)] or [key for key in asked if key.endswith(panel)]
        if ours:
            return asked[ours[0]]
        # The first release kept neither in the key, so there the settings file alone decides.
        if (old := asked.get("")) and old.discussion not in self._settings_files:
            self._settings_files[old.discussion] = (await self._engine.load(old.discussion)).settings_file
        return old if old and self._settings_files[old.discussion] == self._engine.settings_file else None

    def report(self, row: BoardRow, standing: LastSeen | None, problem: str = "") -> None:
        """What this process has just seen, which a slower reading of the store must not undo."""
        self._news = row.news = self._news + 1
        self._change(row, standing, problem)

    async def refresh(self) -> None:
        async with self._refreshing:
            known = self._news
            stored: dict[str, dict[str, LastSeen]] = {}
            async for key, summary in self._engine.history.keyed(self._prefix):
                question, _, asker = key.partition("/")
                stored.setdefault(question, {})[asker] = LastSeen.of(summary)
            for row in self.rows:
                asked = stored.get(self._question(row))
                standing = await self._own(row, asked) if asked else None
                if row.news <= known and standing != row.standing:
                    self._change(row, standing, "")
                if row.number % 1000 == 999:
                    await asyncio.sleep(0)

    @contextmanager
    def listening(self, listener: Callable[[BoardRow], None]) -> Iterator[None]:
        """It is called with each row that changes."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def watch(self, unless: Callable[[], bool] = lambda: False) -> None:
        """Keep up with the store, until cancelled."""
        async for _ in self._engine.history.changes():
            if not unless():
                await self.refresh()
            await asyncio.sleep(_PAUSE + _PAUSE_PER_ROW * len(self.rows))

    def _change(self, row: BoardRow, standing: LastSeen | None, problem: str) -> None:
        state, settled = row.state, row.settled
        row.standing, row.problem = standing, problem
        self._tell(row, state)
        if row.settled != settled:
            for dependent in self.after(row):
                state = dependent.state
                dependent.unsettled += 1 if settled else -1
                self._tell(dependent, state)

    def _tell(self, row: BoardRow, state_before: RowState) -> None:
        self.counts[state_before] -= 1
        self.counts[row.state] += 1
        for listener in self._listeners:
            listener(row)
