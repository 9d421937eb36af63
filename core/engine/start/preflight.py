"""What the user is told before the first call: where the text goes, what it may cost, what is missing."""

from dataclasses import dataclass

from allheard.core.discussion.events import SourceAdded
from allheard.core.discussion.setup import HUMAN, Seat, Setup
from allheard.core.discussion.wording import before_the_start
from allheard.core.engine.pool import Pool
from allheard.core.engine.start.brief import Prepared
from allheard.core.engine.start.estimate import estimate
from allheard.core.errors import InputError
from allheard.core.recovery.catalog import explain
from allheard.core.recovery.faults import Fault
from allheard.core.text import byte_count, count, listed, one_line, size


@dataclass(frozen=True)
class Preflight:
    destinations: str
    """Where the text will go, and how much of it."""
    cost: str
    rules: tuple[str, ...]
    """The votes needed, and what weakens this panel."""
    sources: tuple[str, ...]
    left_out: tuple[str, ...]
    """These files pass without being read. Those that do not are named in the warnings."""
    warnings: tuple[str, ...]


def require_providers(pool: Pool, seats: tuple[Seat, ...]) -> list[str]:
    """It refuses a panel with a seat that nobody can fill, and warns of each that a stand-in must."""
    warnings = []
    for seat in seats:
        if (fault := _missing(pool, seat.expert.model)) is None:
            continue
        explanation = explain(fault, seat.expert.model)
        problem = f"{seat.expert.name} cannot be asked: {explanation.sentence} {explanation.next_step}"
        if all(_missing(pool, stand_in.model) for stand_in in seat.chain):
            raise InputError(problem)
        warnings.append(f"{problem} A stand-in will answer.")
    return warnings


def preflight(pool: Pool, prepared: Prepared) -> Preflight:
    setup = prepared.setup
    sources = [event for event in prepared.events if isinstance(event, SourceAdded)]
    texts = [setup.question, setup.background or "", *(source.text or "" for source in sources)]
    to_fetch = sum(source.text is None for source in sources)
    amount = size(sum(map(byte_count, texts))) + (
        f" and {count(to_fetch, 'source')} to fetch" if to_fetch else ""
    )
    seated = _places(pool, [seat.expert.model for seat in setup.seats])
    spare = [
        each
        for each in _places(pool, [e.model for seat in setup.seats for e in seat.chain])
        if each not in seated
    ]
    destinations = f"Sends {amount} to {listed(seated) or 'nobody'}"
    return Preflight(
        destinations
        + (f"; after a failure, also to {listed(spare)}." if spare else ".")
        + _on_the_repository(setup),
        estimate(pool, setup, texts, to_fetch, prepared.policy.limits.budget),
        tuple(before_the_start(setup)),
        tuple(f"S{each.number} {one_line(each.name)} ({_size_of(each)})" for each in sources),
        tuple(str(each) for each in setup.left_out if not each.unread),
        (*require_providers(pool, setup.seats), *prepared.warnings, *_on_the_unread(setup)),
    )


def _on_the_repository(setup: Setup) -> str:
    if (repository := setup.repository) is None:
        return ""
    return f" They may also read the tracked files of {repository}, in up to two more calls an answer."


def _on_the_unread(setup: Setup) -> list[str]:
    if not (unread := setup.unread):
        return []
    fate = "will be provisional" if setup.accept_unread else "will wait for the user to accept that"
    ending = f"The panel cannot read {count(len(unread), 'changed file')}, so an approval {fate}."
    return [*(f"Unread: {each}" for each in unread), ending]


def _size_of(source: SourceAdded) -> str:
    return size(byte_count(source.text)) if source.text else "to fetch"


def _missing(pool: Pool, model: str) -> Fault | None:
    return None if model == HUMAN else pool.route(model).provider.missing()


def _places(pool: Pool, models: list[str]) -> list[str]:
    routes = ((pool.route(model), model.partition("/")[2]) for model in models if model != HUMAN)
    return list(dict.fromkeys(f"{route.name} ({route.provider.place(name)})" for route, name in routes))
