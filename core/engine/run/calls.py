"""Calls start through the gate, and each ends in an event."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, Literal, Protocol

from allheard.core.background import start_soon
from allheard.core.discussion import events as e
from allheard.core.discussion.filing import blockers_in, filed
from allheard.core.discussion.look_ups import Served
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.engine.run.attempt import RunningAttempt, plan_call
from allheard.core.engine.run.metering import Meter
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.run.warming import Warming
from allheard.core.errors import StoreError
from allheard.core.planning.actions import Call
from allheard.core.planning.blame import pause_if_slept, true_fault, wants_health_check
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.policy import MAX_JITTER


class Recorder(Protocol):
    def __call__(self, event: e.Event, stack: str = "") -> None: ...


class Calls:
    """Calls holds one discussion's attempts in flight, and records how each of them ends."""

    def __init__(
        self,
        runtime: Runtime,
        discussion: Discussion,
        record: Recorder,
        stored: Callable[[], Awaitable[None]],
        wake: Callable[[], None],
    ) -> None:
        self.running: dict[tuple[str, int], RunningAttempt] = {}
        self.checking = 0
        """This many health checks have yet to report."""
        self.needed = 0.0
        """The last call that the budget held back could cost this much."""
        self.error: BaseException | None = None
        self._runtime, self._discussion = runtime, discussion
        self._record, self._stored, self._wake = record, stored, wake
        self._jobs: set[asyncio.Task[None]] = set()
        self._meter, self._warming, self._holds_some_back = Meter(discussion), Warming(), False

    def start(self, call: Call, now: float) -> Literal["started", "blocked", "waits", "over_budget"]:
        """A call waits for one that warms its cache, or that will show what its provider costs."""
        runtime, discussion, key = self._runtime, self._discussion, call.task.key
        try:
            file, by_agent = runtime.file_for(discussion), discussion.setup.origin == "agent"
            route = runtime.pool.route(call.model, file=file, public_only=by_agent)
        except FaultError as error:
            self._record(e.TaskHeld(now, key, call.step, call.model, error.fault))
            return "started"
        running = self.running.values()
        planned = self._meter.fitted(plan_call(discussion, call, route), running)
        if (
            self._warming.must_wait(planned, running)
            or (ceiling := self._meter.ceiling(planned, running)) is None
        ):
            self._holds_some_back = True
            return "waits"
        if not self._meter.has_room(ceiling, running):
            self.needed, self._holds_some_back = ceiling, True
            return "over_budget"
        if (ticket := runtime.gate.admit(call.model, now)) is None:
            return "blocked"
        attempt = RunningAttempt(runtime, discussion, planned, ticket, ceiling)
        self._warming.sent(attempt, now)
        if ceiling or attempt.is_warming:
            attempt.stream.on_begun = partial(self._begun, attempt)
        self.running[key, attempt.number] = attempt
        self._record(
            e.AttemptStarted(now, key, call.step, call.model, planned.prompt.system, planned.prompt.parts)
        )
        attempt.job = self._spawn(self._carry_out(attempt))
        return "started"

    def drop(self, key: str, number: int, reason: e.DropReason, now: float, not_before: float = 0) -> None:
        attempt = self.running.pop((key, number))
        self._runtime.gate.abandoned(attempt.ticket)
        usage = attempt.usage(turned_away=bool(not_before))
        self._record(e.AttemptDropped(now, key, number, reason, usage, not_before))
        if attempt.job and attempt.job is not asyncio.current_task():
            attempt.job.cancel()

    def drop_all(self, reason: e.DropReason, now: float) -> None:
        for key, number in list(self.running):
            self.drop(key, number, reason, now)

    async def close(self) -> None:
        """It returns once every child process and connection of a cancelled call is gone."""
        for job in self._jobs:
            if not job.cancelling():
                job.cancel()
        if self._jobs:
            await asyncio.wait(self._jobs)

    def _begun(self, attempt: RunningAttempt) -> None:
        attempt.is_warming = False
        self._meter.counted(attempt)
        if self._holds_some_back:
            self._holds_some_back = False
            self._wake()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._jobs.add(job := start_soon(work))
        job.add_done_callback(self._job_ended)
        return job

    def _job_ended(self, job: asyncio.Task[None]) -> None:
        self._jobs.discard(job)
        if not job.cancelled():
            self.error = self.error or job.exception()
        self._wake()

    async def _carry_out(self, attempt: RunningAttempt) -> None:
        gate, route = self._runtime.gate, attempt.route
        await self._stored()  # The question is on disk before the call.
        async with gate.slots(route.name, route.max_parallel), gate.memory_for(attempt.size), gate.machine:
            await self._runtime.observer.until_room()
            if not gate.still_holds(attempt.ticket):
                self.drop(attempt.call.task.key, attempt.number, "breaker", self._runtime.clock.now())
                return
            try:
                outcome: Answer | Served | BaseException = await attempt.ask()
            except StoreError:
                raise
            except (Exception, asyncio.CancelledError) as error:
                if attempt.job and attempt.job.cancelling():
                    raise
                outcome = error
            # The gate hears of it before the slot passes to the next call.
            self._ended(attempt, outcome, self._runtime.sleep.now())

    def _ended(self, attempt: RunningAttempt, outcome: Answer | Served | BaseException, now: float) -> None:
        task = attempt.call.task
        if (task.key, attempt.number) not in self.running:
            return
        self._meter.counted(attempt)
        if task.closed:  # The first answer to be stored wins.
            self.drop(task.key, attempt.number, "not_needed", now)
        elif isinstance(outcome, Answer):
            del self.running[task.key, attempt.number]
            self._runtime.gate.succeeded(attempt.ticket)
            answer = filed(self._discussion, task, outcome)
            self._record(e.Answered(now, task.key, answer, attempt.number, attempt.usage(), attempt.began))
        elif isinstance(outcome, Served):
            del self.running[task.key, attempt.number]
            self._runtime.gate.succeeded(attempt.ticket)
            asked = Text(attempt.text()), outcome.reads, Text(outcome.text)
            self._record(e.LookedUp(now, task.key, attempt.number, *asked, attempt.usage(), attempt.began))
            self._keep_blockers(attempt, now)
        elif not isinstance(outcome, FaultError):
            from traceback import format_exception

            stack = self._runtime.pool.redactor.error("".join(format_exception(outcome, limit=-6)))
            self._failed(attempt, Fault("unknown", f"{type(outcome).__name__}: {outcome}"), now, stack)
        else:
            slept = bool(attempt.timing and attempt.timing.slept)
            returning = self._runtime.sleep.network_may_be_returning(now)
            if (pause := pause_if_slept(outcome.fault, slept=slept, network_returning=returning)) is None:
                self._failed(attempt, outcome.fault, now)
            else:
                self.drop(task.key, attempt.number, "sleep", now, pause and now + pause)

    def _failed(self, attempt: RunningAttempt, fault: Fault, now: float, stack: str = "") -> None:
        runtime, policy, call = self._runtime, self._discussion.policy, attempt.call
        del self.running[call.task.key, attempt.number]
        fault = runtime.redacted(
            policy.settle(true_fault(call, fault, wrote=bool(attempt.stream.pieces)), now)
        )
        pause = policy.pause(fault, call.step.retry + 1)
        runtime.gate.failed(
            attempt.ticket, fault, policy.rule(fault).breaker, attempt.began or now, now, pause
        )
        partial = Text(attempt.text()) or None
        usage = attempt.usage(turned_away=fault.kind != "timeout")
        jitter = round(runtime.random.uniform(0, MAX_JITTER), 3)
        self._record(
            e.AttemptFailed(now, call.task.key, attempt.number, fault, partial, usage, attempt.began, jitter),
            stack,
        )
        if fault.kind == "unclear":
            self._keep_blockers(attempt, now)
        if fault.kind == "resource_exhausted":
            runtime.observer.short_of_room()
        if wants_health_check(call, fault):
            self.checking += 1
            self._spawn(self._check_health(attempt))

    def _keep_blockers(self, attempt: RunningAttempt, now: float) -> None:
        for event in blockers_in(
            self._discussion, attempt.call.task, attempt.text(), attempt.call.model, now
        ):
            self._record(event)

    async def _check_health(self, attempt: RunningAttempt) -> None:
        """It runs beside the recovery, since a slow check must not hold a retry up."""
        try:
            problem = await self._runtime.check_health(attempt.route, attempt.call.model)
        finally:
            self.checking -= 1
        self._record(
            e.HealthChecked(self._runtime.clock.now(), attempt.call.task.key, attempt.number, problem)
        )
