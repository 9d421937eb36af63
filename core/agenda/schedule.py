"""Starting an agenda's steps: `parallel` at a time, each once those that it depends on are settled."""

import asyncio
from heapq import heappop, heappush

from allheard.core.agenda.board import Board, BoardRow, LastSeen
from allheard.core.agenda.file import own_file
from allheard.core.agenda.outputs import Outputs
from allheard.core.agenda.plan import prepare_step
from allheard.core.background import start_soon, waited
from allheard.core.discussion.commands import Resume
from allheard.core.discussion.verdict import verdict_of
from allheard.core.engine.api import Engine
from allheard.core.errors import InputError, Refused
from allheard.core.result.summary import summary_of
from allheard.core.store.processes.locks import FileLock

_LOCK_POLL_SECONDS = 0.25


class Schedule:
    """A schedule starts or resumes the steps that the board shows to be ready."""

    def __init__(self, engine: Engine, board: Board) -> None:
        self.outputs = Outputs(engine, board.plan)
        self.leading = False
        """One process at a time starts an agenda's steps. Any other follows, and takes over if it ends."""
        self._engine, self._board, self._agenda = engine, board, board.plan.agenda
        self._lock = FileLock(own_file(engine.home, self._agenda.path, ".run"))
        self._asked_at = engine.now()
        self._allowed: set[BoardRow] = set()
        """Each is dealt with once. So a discussion that is deleted meanwhile is not asked again by itself."""
        self._ready: list[int] = []
        self._jobs: dict[BoardRow, asyncio.Task[None]] = {}
        self._woken = asyncio.Event()

    def allow_all(self) -> None:
        self._asked_at, self._allowed = self._engine.now(), set(self._board.rows) - self._jobs.keys()
        for row in self._board.rows:
            if row.problem:
                self._board.report(row, row.standing)
            self._consider(row)

    def allow_after(self, resolved: BoardRow) -> None:
        self.outputs.offer(resolved)
        pending = [resolved]
        while pending:
            for row in self._board.after(pending.pop()):
                if row.state == "waiting" and row not in self._allowed:
                    self._allowed.add(row)
                    pending.append(row)

    async def run(self, stay: bool) -> None:
        await self._board.refresh()
        watching = start_soon(self._board.watch(unless=lambda: not stay and self._needs_no_news()))
        writing = self.outputs.start()
        for helper in (watching, writing):
            helper.add_done_callback(lambda _: self._woken.set())
        try:
            with self._board.listening(self._consider):
                for row in self._board.rows:
                    self._consider(row)
                while await self._step(stay):
                    for helper in (watching, writing):
                        if helper.done():
                            helper.result()
        finally:
            for job in (jobs := (watching, *self._jobs.values())):
                job.cancel()
            self._jobs.clear()
            self._stop_leading()
            self.outputs.close()
            await asyncio.gather(*jobs, return_exceptions=True)
            await writing

    def _needs_no_news(self) -> bool:
        """Nothing that another process does could start a step."""
        counts = self._board.counts
        stuck = counts["incomplete"] + counts["interrupted"]
        return self.leading and not (stuck and counts["waiting"]) and counts["running"] <= len(self._jobs)

    async def _step(self, stay: bool) -> bool:
        """It tells whether to go on."""
        self._woken.clear()
        for row in [row for row, job in self._jobs.items() if job.done()]:
            self._jobs.pop(row).result()
        await self._start_what_fits()
        if not self._jobs and not self._ready:
            self._stop_leading()  # So that an idle dashboard keeps no other run waiting.
            if not stay and not self._board.counts["running"]:
                await self._board.refresh()
                return bool(self._ready or self._board.counts["running"])
        await waited(self._woken, _LOCK_POLL_SECONDS if self._ready and not self.leading else None)
        return True

    async def _start_what_fits(self) -> None:
        while self._ready and len(self._jobs) < self._agenda.parallel:
            row = self._board.rows[self._ready[0]]
            if not self._wants(row):
                heappop(self._ready)
            elif self.leading:
                self._allowed.remove(row)
                self._jobs[row] = job = start_soon(self._carry_out(row))
                job.add_done_callback(lambda _: self._woken.set())
            elif self._lock.acquire():
                self.leading = True
                await self._board.refresh()
            else:
                return

    def _stop_leading(self) -> None:
        self._lock.release()
        self.leading = False

    def _consider(self, row: BoardRow) -> None:
        self.outputs.offer(row)
        if row.settled:
            self._allowed.discard(row)
        elif self._wants(row):
            heappush(self._ready, row.number)
        self._woken.set()

    def _wants(self, row: BoardRow) -> bool:
        if row not in self._allowed:
            return False
        if row.standing is None or not row.stuck:
            return row.state == "queued"
        # What another process has tried since our start is left alone, unless that process is gone.
        untried = row.standing.updated <= self._asked_at or row.standing.stopped_by in ("crash", "quit")
        return untried and (row.state == "interrupted" or row.standing.open_questions > 0)

    async def _carry_out(self, row: BoardRow) -> None:
        engine, board = self._engine, self._board
        try:
            name = await (self._resume(row, row.standing.discussion) if row.standing else self._start(row))
            board.report(row, LastSeen(name, None, "incomplete", 1, 0, engine.now()))
            discussion = await engine.wait(name)
        except InputError as error:
            engine.notices.append(str(error))
            board.report(row, row.standing, str(error))
        else:
            board.report(row, LastSeen.of(summary_of(discussion, verdict_of(discussion))))

    async def _resume(self, row: BoardRow, name: str) -> str:
        options = row.step.item.options
        command = Resume(options.budget, options.deadline, self._engine.settings_file or None)
        (refusal,) = await self._engine.send_all([(name, command)], asked_at=self._asked_at)
        if refusal:
            raise Refused(f"{row.step.name} cannot be resumed: {refusal}")
        return name

    async def _start(self, row: BoardRow) -> str:
        engine, board, step = self._engine, self._board, row.step
        prepared = await prepare_step(engine, self._agenda, step, board.follows(row))
        board.plan.retake_fingerprint(row.number, prepared)
        name = await engine.start(prepared, key=board.key(row), asked_at=self._asked_at)
        if step.split and step.version == "draft":
            action = f"split_into_intermediate_steps ({name} is the draft of {step.item.id})"
            engine.history.log_recovery(name, f"circular_dependency ({step.split.cycle})", action)
        return name
