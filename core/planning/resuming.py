"""A command that makes a discussion go on resumes it, and a retry does so with today's settings."""

from typing import NamedTuple, TypeGuard

from msgspec.structs import replace

from allheard.core.discussion import commands as c
from allheard.core.discussion import events as e
from allheard.core.discussion.kinds.fetch import ARCHIVE
from allheard.core.discussion.setup import HUMAN, Expert, Seat
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.errors import InputError, Refused
from allheard.core.planning.obey import Effect, effect_of
from allheard.core.settings.panels import refreshed, stand_in_for
from allheard.core.settings.schema import Settings
from allheard.core.settings.types import given_limits, policy_for


class Surroundings(NamedTuple):
    settings: Settings
    settings_file: str
    attended: bool


def reads_the_settings(command: c.Command) -> TypeGuard[c.Resume | c.Retry]:
    return isinstance(command, c.Resume | c.Retry)


def events_for(discussion: Discussion, command: c.Command, around: Surroundings, now: float) -> Effect:
    """It raises `InputError`, with nothing changed, where the command cannot act."""
    settings = around.settings
    effect = effect_of(discussion, command, now, lambda task, name: _stand_in(settings, task, name))
    events, seats = effect.events, tuple(discussion.seats.values())
    resumed = e.Resumed(now, discussion.policy, seats, around.attended, around.settings_file)
    if not reads_the_settings(command):
        return Effect([resumed, *events]) if effect.goes_on and discussion.state != "running" else effect
    limits = given_limits(command.budget, command.deadline) if isinstance(command, c.Resume) else {}
    resumed = replace(
        resumed,
        policy=policy_for(settings, discussion.setup.rules, discussion.own_limits | limits),
        seats=refreshed(settings, seats),
        afresh=not any(task.running for task in discussion.tasks.values()),
        limits=limits,
        new_allowance=isinstance(command, c.Resume) and discussion.stopped_by == "budget",
    )
    if not _asks_an_imported_seat(discussion, events, resumed):
        return Effect([resumed, *events])
    if isinstance(command, c.Retry):
        raise Refused("It was imported, so name the expert or model to ask, or answer by hand.")
    return Effect([resumed])


def seats_to_probe(discussion: Discussion, command: c.Command, effect: Effect) -> list[Seat]:
    """Whatever a person does to go on earns one probe of each breaker that stands in the way."""
    if not effect.goes_on or isinstance(command, c.WakeAtReset):
        return []
    events = effect.events
    seats = next((event.seats for event in events if isinstance(event, e.Resumed)), discussion.seats.values())
    asked = [event.stand_in for event in events if isinstance(event, e.RetryRequested) and event.stand_in]
    others = [task.seat for task in discussion.tasks.values() if task.standing == "open"]
    return [*map(Seat, asked), *seats, *others]


def _asks_an_imported_seat(discussion: Discussion, events: list[e.Event], resumed: e.Resumed) -> bool:
    imported = {seat.expert.name for seat in resumed.seats if seat.expert.is_imported}
    requests = (event for event in events if isinstance(event, e.RetryRequested) and not event.stand_in)
    return any(discussion.tasks[request.task].expert in imported for request in requests)


def _stand_in(settings: Settings, task: Task, name: str) -> Expert | None:
    own = task.seat.expert
    if task.kind.asks == "source":
        if name == "archive" and own.model.startswith("web/"):
            return ARCHIVE
        raise InputError(
            "A source cannot be asked of an expert. For a page, `archive` looks for a stored copy."
        )
    if name in (own.name, own.model) and own.model != HUMAN:
        return None
    stand_in = stand_in_for(settings, own, name)
    if stand_in.model == HUMAN:
        raise InputError(f"{name} is a person. Answer by hand instead.")
    return stand_in
