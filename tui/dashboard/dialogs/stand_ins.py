"""Choosing who answers in a seat's place, from a list that shows each one's health."""

from collections.abc import Awaitable, Callable, Sequence

from textual.content import Content

from allheard.core.result.stand_ins import StandIn
from allheard.core.surface import BreakerView, Engine, scopes_of
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.dialogs import Candidate, Pick
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.widgets.rows import cell


async def stand_in_picker(
    engine: Engine, title: str, offers: Sequence[StandIn], submit: Callable[[str], Awaitable[object]]
) -> Pick[str]:
    """The healthy ones come first."""
    breakers, now = await engine.breakers(), engine.now()
    offers = sorted(offers, key=lambda each: _health(breakers, each.model, now).tone != "good")

    def rows(typed: str) -> list[Candidate[str]]:
        words = typed.casefold().split()
        found = [
            each for each in offers if all(word in f"{each.name} {each.model}".casefold() for word in words)
        ]
        if "/" in typed and all(each.name != typed for each in found):
            found.insert(0, StandIn(typed, typed, "as typed"))
        return [
            Candidate(name, _line(name, _health(breakers, model, now), about)) for name, model, about in found
        ]

    placeholder = "Search, or type any provider/model"
    nothing = "Nobody matches. Type a provider/model to ask that."
    return Pick(title, rows=rows, placeholder=placeholder, nothing=nothing, submit=submit)


def _health(breakers: Sequence[BreakerView], model: str, now: float) -> signs.Sign:
    for breaker in breakers:
        if breaker.scope in scopes_of(model) and breaker.state_at(now) != "closed":
            return signs.of_breaker(breaker, now)
    return signs.Sign("✓", "no outage", "good")


def _line(name: str, health: signs.Sign, about: str) -> Content:
    words, style = health.textual
    padded = Content(f"{one_line(name):<24} ")
    return Content.assemble(padded, cell(words, 18, style), (one_line(about), MUTED))
