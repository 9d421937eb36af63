"""Choosing who answers in a seat's place, from a list that shows each one's health."""

from collections.abc import Awaitable, Callable, Sequence

from textual.content import Content

from allheard.core.discussion.setup import HUMAN
from allheard.core.discussion.state import Discussion
from allheard.core.engine.api import Engine
from allheard.core.recovery.breaker import BreakerView, scopes_of
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.screens.dialogs import Pick, Row
from allheard.tui.dashboard.widgets.rows import cell


async def stand_in_picker(
    engine: Engine,
    title: str,
    submit: Callable[[str], Awaitable[object]],
    discussion: Discussion | None = None,
    failing: str | None = None,
) -> Pick[str]:
    """Offers the experts and models of the settings and of this panel, the healthy ones first."""
    breakers, now = await engine.breakers(), engine.now()
    seats = discussion.seats if discussion else {}
    experts = {name: entry.model for name, entry in engine.settings.experts.items() if entry.model != HUMAN}
    models = [
        *(each.model for seat in seats.values() for each in (*seat.chain, seat.expert)),
        *experts.values(),
        *(name for entry in engine.settings.experts.values() for name in entry.fallback if "/" in name),
    ]
    offers = [(name, model, model) for name, model in experts.items() if name not in seats]
    offers += [
        (model, model, "in the same role")
        for model in dict.fromkeys(models)
        if model != failing and scopes_of(model)[0] in engine.settings.providers
    ]
    # A seated expert would have two votes, so they come last and say so.
    offers += [
        (name, model, f"{model}, already seated")
        for name, model in experts.items()
        if name in seats and model != failing
    ]
    offers.sort(key=lambda offer: _health(breakers, offer[1], now).tone != "good")

    def rows(typed: str) -> list[Row[str]]:
        words = typed.casefold().split()
        found = [each for each in offers if all(word in f"{each[0]} {each[1]}".casefold() for word in words)]
        if "/" in typed and all(name != typed for name, _, _ in found):
            found.insert(0, (typed, typed, "as typed"))
        return [Row(name, _line(name, _health(breakers, model, now), about)) for name, model, about in found]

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
