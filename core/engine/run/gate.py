"""Every call in the process passes one gate."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import NamedTuple

from allheard.core.discussion.setup import Seat
from allheard.core.engine.run.slots import Slots
from allheard.core.limits import MB
from allheard.core.recovery.breaker import Barrier, Breaker, BreakerView, scope_for, scopes_of
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.policy import BreakerEffect

CALLS_AT_ONCE = 512
"""This is half of the usual limit on open files."""
HUGE_PROMPT = 8 * MB
_HUGE_AT_ONCE = 2
"""Sending a prompt takes several copies of it, and a panel may have 32 seats."""


class Ticket(NamedTuple):
    model: str
    generations: dict[str, int]


class Gate:
    """The gate holds the breakers, throttles and limits on calls at once, for the whole process."""

    def __init__(self, on_change: Callable[[BreakerView], None]) -> None:
        self.machine = Slots(CALLS_AT_ONCE)
        self._huge = Slots(_HUGE_AT_ONCE)
        self._on_change = on_change
        self._breakers: dict[str, Breaker] = defaultdict(Breaker)
        self._slots: dict[str, Slots] = {}

    def slots(self, provider: str, max_parallel: int) -> Slots:
        if provider not in self._slots:
            self._slots[provider] = Slots(max_parallel)
        self._slots[provider].resize(max_parallel)
        return self._slots[provider]

    def memory_for(self, prompt_bytes: int) -> AbstractAsyncContextManager[None]:
        return self._huge if prompt_bytes > HUGE_PROMPT else nullcontext()

    def adopt(self, views: Iterable[BreakerView]) -> None:
        """Take over what other processes learned, so that a known outage meets one probe."""
        for view in views:
            ours = self._breakers[view.scope]
            if view.state == ours.state == "closed":
                continue
            was_probing = view.state == "half_open"  # That probe may never report.
            state = "open" if was_probing else view.state
            self._breakers[view.scope] = Breaker(
                state, view.until, view.fault, probe_earned=was_probing, generation=ours.generation + 1
            )

    def views(self) -> list[BreakerView]:
        return [breaker.view(scope) for scope, breaker in self._breakers.items()]

    def block(self, model: str, now: float) -> Barrier | None:
        provider, own = (self._breakers[scope].block(now) for scope in scopes_of(model))
        return own if own and (own.state == "open" or not provider) else provider

    def earn_probes(self, seats: Iterable[Seat], asked_at: float) -> None:
        """Each seat's own model earns one, and so do those of its stand-ins."""
        for seat in seats:
            for expert in (seat.expert, *seat.chain):
                for scope in scopes_of(expert.model):
                    self._breakers[scope].earn_probe(asked_at)

    def admit(self, model: str, now: float) -> Ticket | None:
        if self.block(model, now):
            return None
        generations = {}
        for scope in scopes_of(model):
            self._tell(scope, lambda breaker: breaker.admit(now))
            generations[scope] = self._breakers[scope].generation
        return Ticket(model, generations)

    def still_holds(self, ticket: Ticket) -> bool:
        """A breaker may have opened while the call stood in the queue."""
        return all(self._breakers[scope].generation == seen for scope, seen in ticket.generations.items())

    def succeeded(self, ticket: Ticket) -> None:
        for scope in ticket.generations:
            self._answered(ticket, scope)
        self.machine.grow()
        self._slots[scopes_of(ticket.model)[0]].grow()

    def abandoned(self, ticket: Ticket) -> None:
        for scope in ticket.generations:
            self._learned_nothing(ticket, scope)

    def failed(
        self, ticket: Ticket, fault: Fault, effect: BreakerEffect, began: float, now: float, pause: float
    ) -> None:
        if effect == "none":
            self.succeeded(ticket)
            return
        provider, model = scopes_of(ticket.model)
        scope = scope_for(model, fault)
        self._tell(
            scope, lambda breaker: breaker.failed(ticket.generations[scope], fault, effect, began, now, pause)
        )
        if scope == provider:
            self._learned_nothing(ticket, model)
        else:
            self._answered(ticket, provider)
        if fault.kind == "spawn_failed":
            self.machine.halve()
        elif fault.kind == "resource_exhausted":
            self._slots[provider].halve()

    def _answered(self, ticket: Ticket, scope: str) -> None:
        self._tell(scope, lambda breaker: breaker.succeeded(ticket.generations[scope]))

    def _learned_nothing(self, ticket: Ticket, scope: str) -> None:
        self._tell(scope, lambda breaker: breaker.abandoned(ticket.generations[scope]))

    def _tell(self, scope: str, news: Callable[[Breaker], None]) -> None:
        breaker = self._breakers[scope]
        before = breaker.generation, breaker.until
        news(breaker)
        if (breaker.generation, breaker.until) != before:
            self._on_change(breaker.view(scope))
