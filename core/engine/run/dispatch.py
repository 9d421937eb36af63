"""One process drives many discussions."""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from allheard.core.background import start_soon
from allheard.core.discussion.commands import Command, WakeAtReset
from allheard.core.discussion.events import Started
from allheard.core.discussion.fold import crashed
from allheard.core.discussion.state import Discussion
from allheard.core.engine.run.delivery import POLL_SECONDS, Delivery
from allheard.core.engine.run.driver import Driver
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.run.streams import publish_streams
from allheard.core.engine.start.brief import Prepared
from allheard.core.errors import AllheardError, StoreError
from allheard.core.planning.plan import next_reset
from allheard.core.store.journal import Journal
from allheard.core.store.processes import mailbox
from allheard.core.store.processes.ownership import Ownership
from allheard.core.store.reading import JournalReader
from allheard.core.store.store import Store

_RESET_CHECK_SECONDS = 20
_Result = TypeVar("_Result")


class Dispatch:
    """The dispatch starts this process's drivers, takes discussions over, and brings commands to them."""

    def __init__(self, runtime: Runtime, store: Store) -> None:
        self.ownership = Ownership(store)
        self.drivers: dict[str, Driver] = {}
        self._runtime, self._store = runtime, store
        self._delivery = Delivery(runtime, self.ownership, self.drivers, self._take_over)
        self._runs: dict[str, asyncio.Task[Discussion]] = {}
        self._resets: dict[str, asyncio.Task[None]] = {}
        self._errands: set[asyncio.Task[Any]] = set()
        self._listening: asyncio.Task[None] | None = None
        self._adopting: asyncio.Task[None] | None = None
        self._closing = False

    async def start(self, prepared: Prepared, key: str | None, asked_at: float) -> str | None:
        """The new discussion's id once it is on disk. None if one with this key exists."""
        runtime = self._runtime
        await self._adopt_breakers()
        if (name := await self.ownership.reserve(runtime.random, key)) is None:
            return None
        started = Started(
            runtime.clock.now(),
            name,
            prepared.setup,
            prepared.policy,
            runtime.attended,
            runtime.pool.own_file,
        )
        try:
            self._require_open()
            journal = Journal.begin(self.ownership, started, key)
        except BaseException:
            self.ownership.give_up(name)
            raise
        driver = self._launch(journal)
        for event in prepared.events:
            driver.record(event)
        seats = [*prepared.setup.seats, *(task.seat for task in driver.discussion.tasks.values())]
        runtime.gate.earn_probes(seats, asked_at)
        await journal.stored()
        return name

    async def send(
        self, commands: Sequence[tuple[str, Command]], asked_at: float | None = None
    ) -> list[str | None]:
        """Store the commands, see each to a driver, and return why it was refused, if it was."""
        # A command that is stored must act now, not at some later resume, even if its sender gives up.
        sending = self._delivery.send(commands, asked_at or self._runtime.clock.now())
        return await asyncio.shield(self._errand(sending))

    def run_of(self, name: str) -> asyncio.Task[Discussion] | None:
        return self._runs.get(name)

    async def interrupt(self, names: Sequence[str]) -> None:
        await asyncio.sleep(0)  # A run that has not begun would be cancelled before it could tidy up.
        runs = {self._runs[name] for name in names if name in self._runs}
        for name in names:
            if name in self._runs and self.drivers[name].taking_commands:
                self._runs[name].cancel()
        # While the disk is full they cannot end, and they are stored once there is room.
        while runs and (self._closing or not self._store.writer.holding):
            _, runs = await asyncio.wait(runs, timeout=POLL_SECONDS)
        for name in names:
            if waiting := self._resets.pop(name, None):
                waiting.cancel()

    async def close(self) -> None:
        self._closing = True
        self._store.writer.stop_holding()
        for errand in self._errands:
            errand.cancel()
        await self.interrupt(list(self._runs))
        if self._errands:
            await asyncio.wait(self._errands)

    def _errand(self, work: Coroutine[Any, Any, _Result]) -> asyncio.Task[_Result]:
        """Work that `close` ends."""
        self._errands.add(errand := start_soon(work))
        errand.add_done_callback(self._errands.discard)
        errand.add_done_callback(lambda done: done.cancelled() or done.exception())
        if self._closing:
            errand.cancel()
        return errand

    def _require_open(self) -> None:
        if self._closing:
            raise AllheardError("The engine is closed, so nothing more starts.")

    async def _take_over(self, name: str) -> None:
        await self._adopt_breakers()
        if not await self.ownership.claim(name):
            return
        try:
            reading = JournalReader(self._store, name)
            await reading.catch_up()
            waiting = await mailbox.waiting(self._store, name)
            self._require_open()
        except BaseException:
            self.ownership.give_up(name)
            raise
        if not waiting:  # Its last driver saw to them, and nobody has asked for more.
            self.ownership.give_up(name)
            return
        driver = self._launch(Journal(self.ownership, reading.record(), reading.generation))
        if driver.discussion.state == "running":
            driver.record(crashed(driver.discussion))
        self._delivery.hand_over(waiting)

    async def _adopt_breakers(self) -> None:
        if self._adopting is None or self._adopting.done():
            self._adopting = self._errand(self._hear_of_breakers())
        await asyncio.shield(self._adopting)

    async def _hear_of_breakers(self) -> None:
        """Another's failure may be its own (a key that it lacks), so it never stops what works here."""
        if news := await self._store.breakers.news():
            in_use = {view.scope for view in self._runtime.gate.views()} if self.drivers else set()
            self._runtime.adopt(view for view in news if view.state == "closed" or view.scope not in in_use)

    def _launch(self, journal: Journal) -> Driver:
        name = journal.discussion.id
        self.drivers[name] = driver = Driver(self._runtime, journal)
        self._runs[name] = run = start_soon(self._run(driver))
        run.add_done_callback(self._report)
        if self._listening is None or self._listening.done():
            self._listening = self._errand(self._listen())
        return driver

    async def _run(self, driver: Driver) -> Discussion:
        discussion, runtime = driver.discussion, self._runtime
        try:
            await driver.run()
        finally:
            if self.drivers.get(discussion.id) is driver:
                del self.drivers[discussion.id], self._runs[discussion.id]
        if earlier := self._resets.pop(discussion.id, None):
            earlier.cancel()
        if discussion.state == "finished":
            self._store.backups.make_if_due(runtime.clock.now())
            if runtime.attended and (reset := next_reset(discussion)) and reset > runtime.clock.now():
                self._resets[discussion.id] = self._errand(self._go_on_at(discussion.id, reset))
        return discussion

    def _report(self, run: asyncio.Task[Discussion]) -> None:
        """Nobody may be waiting for this run, and its failure must still be seen."""
        if not run.cancelled() and (error := run.exception()):
            self._store.tell(self._runtime.pool.redactor.error(f"A discussion stopped: {error}"))

    async def _go_on_at(self, name: str, reset: float) -> None:
        # In short steps, since timers stand still while the machine sleeps.
        while (left := reset - self._runtime.clock.now()) > 0:
            await asyncio.sleep(min(left, _RESET_CHECK_SECONDS))
        del self._resets[name]
        with suppress(AllheardError):
            await self.send([(name, WakeAtReset())])

    async def _listen(self) -> None:
        """While we drive, we hear of other processes' commands and breakers, and the text that they watch."""
        seen, watched = None, []
        while self.drivers:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(StoreError):  # The writer tells the user, and the next look may succeed.
                self.ownership.mend_lock()
                if (version := await self._store.poll()) != seen:
                    watched = await self.ownership.watched()
                    self._delivery.hand_over(await mailbox.waiting(self._store))
                    await self._adopt_breakers()
                    seen = version
            for name in watched:
                if driver := self.drivers.get(name):
                    publish_streams(driver, self._runtime.pool.redactor)
