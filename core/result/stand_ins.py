"""Who may answer in a seat's place."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from allheard.core.discussion.setup import HUMAN
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.breaker import scopes_of

if TYPE_CHECKING:
    from allheard.core.settings.schema import Settings


class StandIn(NamedTuple):
    name: str
    """What `Retry.using` takes: an expert, or a `provider/model`."""
    model: str
    about: str


def stand_ins(
    discussion: Discussion | None,
    task: Task | None = None,
    settings: "Settings | None" = None,
    *,
    failing: str | None = None,
) -> list[StandIn]:
    """Without settings they are the seat's own chain and the panel's models, as an agent may choose them.

    `failing` is a model to leave out where there is no task to name one.
    """
    own = task.seat.expert if task else None
    if task and (task.kind.asks == "source" or (task.seat.expert.model == HUMAN and not settings)):
        return []
    seats = discussion.seats if discussion else {}
    offers = [
        _model(each.model) if own and each.name == own.name else StandIn(each.name, each.model, each.model)
        for each in (task.seat.chain if task else ())
    ]
    offers += [_model(seat.expert.model) for seat in seats.values()]
    if settings:
        offers += _configured(settings, discussion)
        offers = [each for each in offers if scopes_of(each.model)[0] in settings.providers]
    left_out = HUMAN, own.model if own else failing
    unique = {each.name: each for each in offers if each.name not in left_out}.values()
    # A seated expert would have two votes, so those come last.
    usable = (each for each in unique if each.name not in seats or each.model not in left_out)
    return sorted(usable, key=lambda each: each.name in seats)


def _model(model: str) -> StandIn:
    return StandIn(model, model, "in the same role")


def _configured(settings: "Settings", discussion: Discussion | None) -> Iterator[StandIn]:
    seats = discussion.seats if discussion else {}
    for name, entry in settings.experts.items():
        yield StandIn(name, entry.model, entry.model + ", already seated" * (name in seats))
    yield from (_model(each.model) for seat in seats.values() for each in seat.chain)
    for entry in settings.experts.values():
        yield from (_model(name) for name in (entry.model, *entry.fallback) if "/" in name)
