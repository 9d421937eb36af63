"""The driver asks `next_actions` what to do, and does it."""

import asyncio
from functools import partial

from allheard.core.discussion import events as e
from allheard.core.discussion.commands import Command
from allheard.core.engine.run.calls import Calls, Recorder
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.start.sources import sources_from_answer
from allheard.core.errors import InputError, StoreError
from allheard.core.planning.actions import Plan
from allheard.core.planning.budget import out_of_budget
from allheard.core.planning.plan import next_actions
from allheard.core.planning.resuming import Surroundings, events_for, reads_the_settings, seats_to_probe
from allheard.core.store.journal import Journal


def _record(runtime: Runtime, journal: Journal, event: e.Event, stack: str = "") -> None:
    journal.record(event)
    runtime.observer.recorded(journal.discussion, event, stack)


class Driver:
    """A driver runs one discussion: it plans, records what the plan says, and starts its calls."""

    def __init__(self, runtime: Runtime, journal: Journal) -> None:
        self.journal = journal
        self.discussion = journal.discussion
        self.taking_commands = True
        self._runtime = runtime
        self._woken = asyncio.Event()
        self._watches_health = False
        self._last_command = 0
        # As a method it would make a cycle, which keeps a finished discussion in memory.
        self.record: Recorder = partial(_record, runtime, journal)
        self.calls = Calls(runtime, self.discussion, self.record, journal.stored, self._woken.set)

    def obey(self, number: int, command: Command, asked_at: float) -> None:
        """Commands come in the order of their numbers, and may come twice."""
        if not self.taking_commands or number <= self._last_command:
            return
        self._last_command = number
        try:
            events, refusal = self._events_for(command, asked_at), None
        except InputError as error:
            events, refusal = [], self._runtime.pool.redactor.known(str(error))
        for event in events:
            self.record(event)
        self.journal.acknowledge(number, refusal)
        self._woken.set()

    def health_changed(self) -> None:
        if self._watches_health:
            self._woken.set()

    def woke(self, seconds: float) -> None:
        if self.discussion.state == "running":
            now = self._runtime.clock.now()
            self.record(e.Slept(now, seconds))
            for attempt in self.calls.running.values():
                attempt.woke(seconds, now)
            self._woken.set()

    async def run(self) -> None:
        """It runs until the discussion stops. Cancelling interrupts it, and it can be resumed."""
        self._runtime.join(self)
        try:
            await self._drive()
        except asyncio.CancelledError:
            self._stop(e.Stopped(self._runtime.clock.now(), "quit"))
        except StoreError:
            raise
        except Exception as error:
            detail = self._runtime.pool.redactor.error(f"{type(error).__name__}: {error}")
            self._stop(e.Stopped(self._runtime.clock.now(), "error", detail))
            raise
        finally:
            self.taking_commands = False
            self._runtime.leave(self)
            await self.calls.close()
            await self.journal.release()

    def _events_for(self, command: Command, asked_at: float) -> list[e.Event]:
        """It raises `InputError`, with nothing changed, where the command cannot act."""
        runtime, discussion = self._runtime, self.discussion
        now, file = runtime.sleep.now(), runtime.file_for(discussion)
        if reads_the_settings(command):
            runtime.reload_settings(file := command.config or file)
        settings = runtime.pool.by_file[file]
        effect = events_for(discussion, command, Surroundings(settings, file, runtime.attended), now)
        added = sources_from_answer(discussion, command, settings, now)
        runtime.gate.earn_probes(seats_to_probe(discussion, command, effect), asked_at)
        return [*effect.events, *added]

    async def _drive(self) -> None:
        while self.discussion.state == "running":
            if self.calls.error:
                raise self.calls.error
            now = self._runtime.sleep.now()
            plan = next_actions(self.discussion, self._runtime.gate, now)
            if self._follow(plan, now):
                continue
            self._watches_health = plan.watches_health or bool(plan.calls)
            self._woken.clear()
            timer = asyncio.get_running_loop().call_later(min(plan.wake_at - now, 3600), self._woken.set)
            try:
                await self._woken.wait()
            finally:
                timer.cancel()

    def _follow(self, plan: Plan, now: float) -> bool:
        """It tells whether it changed anything that calls for a new plan."""
        for task, number in plan.cancels:
            self.calls.drop(task.key, number, "not_needed", now)
        if plan.events and isinstance(last := plan.events[-1], e.Stopped):
            if last.reason == "finished" and self.calls.checking:
                return False
            self.calls.drop_all("interrupted", now)
        for event in plan.events:
            self.record(event)
        if plan.events or plan.cancels:
            return True
        results = [self.calls.start(call, now) for call in plan.calls]
        if "over_budget" in results and "started" not in results and not self.calls.running:
            self._stop(out_of_budget(self.discussion, self.calls.needed, now))
            return True
        return "started" in results or "blocked" in results

    def _stop(self, event: e.Stopped) -> None:
        if self.discussion.state == "running":
            self.calls.drop_all("interrupted", event.at)
            self.record(event)
