"""Reports on their way to an agenda's output files, many at a time."""

import asyncio
import sqlite3
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from allheard.core.agenda.board import BoardRow
from allheard.core.agenda.file import FileConflict, Written, relative, write_sections
from allheard.core.agenda.plan import AgendaPlan
from allheard.core.agenda.sections import OutputSection, section_name, spool_section
from allheard.core.background import start_soon, waited
from allheard.core.engine.api import Engine
from allheard.core.errors import InputError

RETRIES = 3
_BYTES_PER_SECOND = 1 << 20
"""A larger file is rewritten less often, so the bytes written grow with the time and not with its square."""


class Outputs:
    def __init__(self, engine: Engine, plan: AgendaPlan) -> None:
        self.unwritten: dict[Path, dict[BoardRow, None]] = {}
        """Sections that could not be written. They go along with the next one for their file."""
        self._engine, self._plan, self._tell = engine, plan, engine.notices.append
        self._due: dict[Path, dict[BoardRow, None]] = {}
        self._ranks: dict[Path, dict[str, int]] = {}
        self._sources = {path: relative(plan.agenda.path, path.parent) for path in plan.outputs.values()}
        self._work, self._closing = asyncio.Event(), asyncio.Event()
        for rank, item in enumerate(plan.agenda.items):
            if item.output:
                path = plan.outputs[item.output]
                self._ranks.setdefault(path, {})[section_name(self._sources[path], item.id)] = rank

    def offer(self, row: BoardRow) -> None:
        if row.step.output and row.standing and row.standing.stopped_by:
            self._due.setdefault(self._plan.outputs[row.step.output], {})[row] = None
            self._work.set()

    def start(self) -> asyncio.Task[None]:
        self._closing.clear()
        return start_soon(self._run())

    def close(self) -> None:
        """The task writes what is due, and ends."""
        self._closing.set()
        self._work.set()

    async def _run(self) -> None:
        while self._due or not self._closing.is_set():
            await self._work.wait()
            due, self._due = self._due, {}
            if not self._closing.is_set():
                self._work.clear()
            size = 0
            for path, rows in due.items():
                size += await self._write(path, self.unwritten.pop(path, {}) | rows)
            await waited(self._closing, size / _BYTES_PER_SECOND)

    async def _write(self, path: Path, rows: dict[BoardRow, None]) -> int:
        names = {section_name(self._sources[path], row.step.item.id): row for row in rows}
        try:
            with tempfile.TemporaryFile() as spool:
                written = await self._take_turn(path, await self._spool(names, spool), spool)
        except (FileConflict, OSError, sqlite3.Error) as error:
            self.unwritten[path] = rows
            reason = getattr(error, "strerror", None) or error
            self._tell(f"Cannot write {path}: {reason}. The reports are stored; run the agenda again.")
            return 0
        for name in written.beside_edited:
            self._tell(
                f"The section of {names[name].step.name} in {path} was changed by hand, so it stays. "
                "The newer report is at the end of the file."
            )
        return written.size

    async def _spool(self, names: dict[str, BoardRow], spool: IO[bytes]) -> list[OutputSection]:
        from allheard.core.reports.render import render

        sections = []
        for name, row in names.items():
            with suppress(InputError):  # It was deleted meanwhile.
                if row.standing:
                    discussion = await self._engine.load(row.standing.discussion)
                    sections.append(spool_section(spool, name, render(discussion, "md")))
        return sections

    async def _take_turn(self, path: Path, sections: list[OutputSection], spool: IO[bytes]) -> Written:
        log, retries = self._engine.history.log_recovery, 0
        while True:
            try:
                return await asyncio.to_thread(
                    write_sections, self._engine.home, path, sections, spool, self._ranks[path]
                )
            except FileConflict as conflict:
                retries += 1
                if retries > RETRIES:
                    log(str(path), f"file_conflict ({conflict})", "escalate_to_user")
                    raise
                log(str(path), f"file_conflict ({conflict})", f"retry_with_lock ({retries}/{RETRIES})")
