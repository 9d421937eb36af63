"""Carrying out a command: reading the settings afresh, and the probe that a person's act earns."""

from msgspec.structs import replace

from allheard.core.discussion import commands as c
from allheard.core.discussion import events as e
from allheard.core.discussion.setup import HUMAN, Expert, Seat
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.engine.run.runtime import Runtime
from allheard.core.engine.start.sources import sources_from_answer
from allheard.core.errors import InputError, Refused
from allheard.core.planning.obey import effect_of
from allheard.core.planning.preparation import ARCHIVE
from allheard.core.settings.panels import refreshed, stand_in_for
from allheard.core.settings.schema import Settings
from allheard.core.settings.types import given_limits, policy_for


def events_for(
    runtime: Runtime, discussion: Discussion, command: c.Command, asked_at: float
) -> list[e.Event]:
    """Raises `InputError`, with nothing changed, where the command cannot act."""
    now = runtime.sleep.now()
    afresh = isinstance(command, c.Resume | c.Retry)
    file = (isinstance(command, c.Resume | c.Retry) and command.config) or runtime.file_for(discussion)
    settings = runtime.reload_settings(file) if afresh else runtime.pool.by_file[file]
    events, goes_on = effect_of(discussion, command, now, lambda task, name: _stand_in(settings, task, name))
    if isinstance(command, c.AnswerByHand):
        events += sources_from_answer(discussion, command, settings, now)
    if not goes_on:
        return events
    seats = tuple(discussion.seats.values())
    resumed = e.Resumed(now, discussion.policy, seats, runtime.attended, file)
    if afresh:
        limits = given_limits(command.budget, command.deadline) if isinstance(command, c.Resume) else {}
        resumed = replace(
            resumed,
            policy=policy_for(settings, discussion.setup.rules, discussion.own_limits | limits),
            seats=refreshed(settings, seats),
            afresh=not any(task.running for task in discussion.tasks.values()),
            limits=limits,
            new_allowance=isinstance(command, c.Resume) and discussion.stopped_by == "budget",
        )
        if _asks_an_imported_seat(discussion, events, resumed):
            if isinstance(command, c.Retry):
                raise Refused("It was imported, so name the expert or model to ask, or answer by hand.")
            events = []
    if not isinstance(command, c.WakeAtReset):
        asked = [event.stand_in for event in events if isinstance(event, e.RetryRequested) and event.stand_in]
        others = [task.seat for task in discussion.tasks.values() if task.standing == "open"]
        runtime.gate.earn_probes([*map(Seat, asked), *resumed.seats, *others], asked_at)
    return [resumed, *events] if afresh or discussion.state != "running" else events


def _asks_an_imported_seat(discussion: Discussion, events: list[e.Event], resumed: e.Resumed) -> bool:
    imported = {seat.expert.name for seat in resumed.seats if seat.expert.is_imported}
    requests = (event for event in events if isinstance(event, e.RetryRequested) and not event.stand_in)
    return any(discussion.tasks[request.task].expert in imported for request in requests)


def _stand_in(settings: Settings, task: Task, name: str) -> Expert | None:
    own = task.seat.expert
    if task.purpose == "fetch":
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
