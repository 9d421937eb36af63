"""The discussions that this process drives, and the way of a command to whichever process drives one."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from allheard.core.discussion.commands import Command, WakeAtReset
from allheard.core.discussion.events import Started
from allheard.core.discussion.fold import crashed
from allheard.core.discussion.state import Discussion
from allheard.core.engine.brief import Prepared
from allheard.core.engine.driver import Driver
from allheard.core.engine.runtime import Runtime
from allheard.core.engine.streams import publish_streams
from allheard.core.errors import AllheardError
from allheard.core.planning.plan import next_reset
from allheard.core.store import mailbox, queries
from allheard.core.store.journal import Journal
from allheard.core.store.ownership import Ownership
from allheard.core.store.reading import Reading, unknown_discussion
from allheard.core.store.store import Store

POLL_SECONDS = 0.1
_RECEIPT_SECONDS = 30
_RESET_CHECK_SECONDS = 20


class Dispatch:
    def __init__(self, runtime: Runtime, store: Store) -> None:
        self.ownership = Ownership(store)
        self.drivers: dict[str, Driver] = {}
        self._runtime, self._store = runtime, store
        self._runs: dict[str, asyncio.Task[Discussion]] = {}
        self._resets: dict[str, asyncio.Task[None]] = {}
        self._listening: asyncio.Task[None] | None = None
        self._adopted: asyncio.Task[None] | None = None

    async def start(self, prepared: Prepared, key: str | None, asked_at: float) -> str | None:
        """The new discussion's id once it is on disk. None if one with this key exists."""
        await self._adopt_breakers()
        runtime = self._runtime
        if (name := await self.ownership.reserve(runtime.random, key)) is None:
            return None
        started = Started(runtime.clock.now(), name, prepared.setup, prepared.policy, runtime.attended)
        driver = Driver(runtime, Journal.begin(self._store.writer, started, key))
        for event in prepared.events:
            driver.record(event)
        seats = [*prepared.setup.seats, *(task.seat for task in driver.discussion.tasks.values())]
        for expert in (each for seat in seats for each in (seat.expert, *seat.chain)):
            runtime.gate.earn_probe(expert.model, asked_at)
        self._launch(driver)
        await driver.journal.stored()
        return name

    async def send(self, commands: Sequence[tuple[str, Command]]) -> list[str | None]:
        """Store the commands, see each to a driver, and return why it was refused, if it was."""
        for name in dict(commands):
            if not await queries.exists(self._store, name):
                raise await unknown_discussion(self._store, name)
        numbers = await mailbox.post(self._store, commands, self._runtime.clock.now())
        return await asyncio.gather(*map(self._deliver, (name for name, _ in commands), numbers))

    def run_of(self, name: str) -> asyncio.Task[Discussion] | None:
        return self._runs.get(name)

    async def interrupt(self, names: Sequence[str]) -> None:
        await asyncio.sleep(0)  # A run that has not begun would be cancelled before it could tidy up.
        runs = [self._runs[name] for name in names if name in self._runs]
        for name in names:
            if name in self._runs and self.drivers[name].taking_commands:
                self._runs[name].cancel()
        await asyncio.gather(*runs, return_exceptions=True)
        for name in names:
            if waiting := self._resets.pop(name, None):
                waiting.cancel()

    async def close(self) -> None:
        await self.interrupt([*self._runs, *self._resets])
        if self._listening:
            self._listening.cancel()
            await asyncio.gather(self._listening, return_exceptions=True)

    async def _deliver(self, name: str, number: int) -> str | None:
        store, loop = self._store, asyncio.get_running_loop()
        give_up = loop.time() + _RECEIPT_SECONDS
        while True:
            seen = store.version
            if receipt := await mailbox.receipt(store, number):
                return receipt.refusal
            if driver := self.drivers.get(name):
                _hand_over(driver, await mailbox.waiting(store, name))
                await driver.journal.stored()
            elif (owner := await self.ownership.live_owner(name)) is None:
                await self._take_over(name)
            elif owner != self.ownership.token and loop.time() > give_up:
                raise AllheardError(
                    f"The process that runs {name} does not respond. The command is stored, and takes effect "
                    "when that process goes on. If it is suspended, bring it back or end it."
                )
            await store.wait_for_change(seen, POLL_SECONDS / 2)

    async def _take_over(self, name: str) -> None:
        await self._adopt_breakers()
        if not await self.ownership.claim(name):
            return
        try:
            reading = Reading(self._store, name)
            await reading.catch_up()
            letters = await mailbox.waiting(self._store, name)
        except BaseException:
            await self.ownership.give_up(name)
            raise
        driver = Driver(self._runtime, Journal(self._store.writer, reading.discussion, reading.codec))
        if driver.discussion.state == "running":
            driver.record(crashed(driver.discussion))
        self._launch(driver)
        _hand_over(driver, letters)

    async def _adopt_breakers(self) -> None:
        async def adopt() -> None:
            self._runtime.gate.adopt(await queries.breakers(self._store))

        self._adopted = self._adopted or asyncio.create_task(adopt())
        await asyncio.shield(self._adopted)

    def _launch(self, driver: Driver) -> None:
        name = driver.discussion.id
        self.drivers[name] = driver
        self._runs[name] = run = asyncio.create_task(self._run(driver))
        run.add_done_callback(self._report)
        self._listening = self._listening or asyncio.create_task(self._listen())

    async def _run(self, driver: Driver) -> Discussion:
        discussion = driver.discussion
        try:
            await driver.run()
        finally:
            if self.drivers[discussion.id] is driver:
                del self.drivers[discussion.id], self._runs[discussion.id]
        if earlier := self._resets.pop(discussion.id, None):
            earlier.cancel()
        reset = next_reset(discussion) if self._runtime.attended and discussion.state == "finished" else None
        if reset and reset > self._runtime.clock.now():
            self._resets[discussion.id] = asyncio.create_task(self._go_on_at(discussion.id, reset))
        return discussion

    def _report(self, run: asyncio.Task[Discussion]) -> None:
        """Nobody may be waiting for this run, and its failure must still be seen."""
        if not run.cancelled() and (error := run.exception()):
            notice = self._runtime.pool.redactor.error(f"A discussion stopped: {error}")
            if notice not in self._store.notices:
                self._store.notices.append(notice)

    async def _go_on_at(self, name: str, reset: float) -> None:
        # In short steps, since timers stand still while the machine sleeps.
        while (left := reset - self._runtime.clock.now()) > 0:
            await asyncio.sleep(min(left, _RESET_CHECK_SECONDS))
        del self._resets[name]
        with suppress(AllheardError):
            await self.send([(name, WakeAtReset())])

    async def _listen(self) -> None:
        """While we drive anything: other processes' commands, and the text that they watch."""
        seen, watched = None, []
        try:
            while self.drivers:
                await asyncio.sleep(POLL_SECONDS)
                if (version := await self._store.poll()) != seen:
                    seen, watched = version, await self.ownership.watched()
                    for letter in await mailbox.waiting(self._store):
                        if driver := self.drivers.get(letter.discussion):
                            _hand_over(driver, [letter])
                for name in watched:
                    if driver := self.drivers.get(name):
                        publish_streams(driver, self._runtime.pool.redactor)
        finally:
            self._listening = None


def _hand_over(driver: Driver, letters: list[mailbox.Letter]) -> None:
    for letter in letters:
        driver.obey(letter.number, letter.command, letter.at)
