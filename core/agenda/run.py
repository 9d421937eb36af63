"""An agenda as its user holds it: opened and checked, then run, followed and stopped."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from allheard.core.agenda.board import Board, BoardRow
from allheard.core.agenda.file import own_file
from allheard.core.agenda.plan import AgendaPlan, panel_of, plan_agenda, prepare_step
from allheard.core.agenda.schedule import Schedule
from allheard.core.background import start_soon
from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.engine.api import Engine
from allheard.core.engine.start.preflight import Preflight
from allheard.core.errors import InputError
from allheard.core.home import Home
from allheard.core.store.processes.locks import is_held

_RECENT = 30


def recent_agendas(home: Home) -> list[Path]:
    """The files that have been run and still exist, the latest first."""
    notes = sorted((home.data / "agendas").glob("*.path"), key=lambda note: -note.stat().st_mtime)
    return [path for note in notes if (path := Path(os.fsdecode(note.read_bytes()))).is_file()][:_RECENT]


def is_being_run(home: Home, path: Path) -> bool:
    return is_held(own_file(home, path, ".run"))


async def open_agenda(engine: Engine, path: str | Path) -> "AgendaRun":
    """Read and check an agenda, and find what was asked of it before. This calls no model."""
    agenda = AgendaRun(engine, await plan_agenda(engine, Path(path)))
    await agenda.board.refresh()
    return agenda


class AgendaRun:
    """This is an opened agenda. What goes wrong with one item or one output is told in `engine.notices`."""

    def __init__(self, engine: Engine, plan: AgendaPlan) -> None:
        self.path, self.parallel = plan.agenda.path, plan.agenda.parallel
        self.board = Board(engine, plan)
        self._engine = engine
        self._schedule = Schedule(engine, self.board)
        self._run: asyncio.Task[None] | None = None
        self._stopped = False

    @property
    def running(self) -> bool:
        return self._run is not None and not self._run.done()

    @property
    def runs_elsewhere(self) -> bool:
        return not self._schedule.leading and is_being_run(self._engine.home, self.path)

    @property
    def outputs_written(self) -> bool:
        return not self._schedule.outputs.unwritten

    async def preflights(self) -> dict[str, Preflight]:
        """The largest item of each panel with work left has one. A panel that lacks a key is refused."""
        found, plan = {}, self.board.plan
        for panel in dict.fromkeys(panel_of(row.step) for row in self.board.rows if not row.settled):
            step = plan.samples[panel]
            prepared = await prepare_step(self._engine, plan.agenda, step, [])
            try:
                found[step.name] = self._engine.preflight(prepared)
            except InputError as error:
                raise plan.agenda.mistake(step.item, error) from None
        return found

    async def failed_questions(self) -> list[FailedQuestion]:
        """The agenda's part of the inbox."""
        rows = self.board.rows
        ours = {row.standing.discussion for row in rows if row.standing and row.standing.open_questions}
        inbox = await self._engine.history.inbox() if ours else []
        return [each for each in inbox if each.discussion in ours]

    def run(self, *, stay: bool = False) -> asyncio.Task[None]:
        """Start what is new, and resume what stopped short of a verdict, as one act with one probe.

        The task ends when nothing more can run. With `stay` it goes on until `stop`, so that items start as
        others are resolved.
        """
        self._stopped = False
        self._schedule.allow_all()
        return self._launch(stay)

    async def stop(self) -> None:
        """Start nothing more, and write the reports that are due. Running discussions are the engine's."""
        self._stopped = True
        if self._run:
            if not self._run.cancelling():
                self._run.cancel()
            await asyncio.wait([self._run])

    async def follow(self) -> None:
        """Keep the board up to date, until cancelled.

        That calls no model. But when someone resolves an item and no process runs the agenda, the items that
        waited for it start here.
        """
        stuck = {row for row in self.board.rows if row.stuck}

        def changed(row: BoardRow) -> None:
            if row.stuck:
                stuck.add(row)
            elif row.settled and row in stuck:
                stuck.remove(row)
                if not self._stopped and not self.runs_elsewhere:
                    self._schedule.allow_after(row)
                    self._launch(stay=True)

        with self.board.listening(changed):
            await self.board.watch(unless=lambda: self.running)

    def _launch(self, stay: bool) -> asyncio.Task[None]:
        if self._run is None or self._run.done():
            self._run = start_soon(self._work(stay))
            if stay:
                self._run.add_done_callback(self._tell_failure)
        return self._run

    def _tell_failure(self, run: asyncio.Task[None]) -> None:
        if not run.cancelled() and (error := run.exception()):
            self._engine.notices.append(self._engine.redactor.error(f"{self.path.name} stopped: {error}"))

    async def _work(self, stay: bool) -> None:
        await self.preflights()
        note = own_file(self._engine.home, self.path, ".path")
        with suppress(OSError):  # Only the dashboard's list of agendas depends on it.
            note.parent.mkdir(mode=0o700, exist_ok=True)
            note.touch(0o600)
            note.write_bytes(os.fsencode(self.path))
        await self._schedule.run(stay)
