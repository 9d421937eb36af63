"""Everything that can be checked and read before any call."""

from collections.abc import Sequence

from msgspec.structs import replace

from allheard.core.discussion.events import Event, LimitationNoted, SourceAdded
from allheard.core.discussion.first_choices import checked_options
from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.setup import Rules, Setup, Text
from allheard.core.discussion.state import Discussion
from allheard.core.effort import effort_named
from allheard.core.engine.pool import Pool
from allheard.core.engine.start.brief import Brief, Prepared
from allheard.core.engine.start.following import LastReview
from allheard.core.engine.start.material import read_material
from allheard.core.engine.start.sources import document_events, page_events, tool_events
from allheard.core.errors import InputError
from allheard.core.limits import ROUNDS
from allheard.core.result.background import background_of
from allheard.core.result.carrying import can_be_carried, carried_from
from allheard.core.settings.panels import seats_for
from allheard.core.settings.types import given_limits, policy_for, rules_for
from allheard.core.text import count, one_line


async def prepare(
    brief: Brief, pool: Pool, earlier: Sequence[Discussion], now: float, last: LastReview | None = None
) -> Prepared:
    settings, redactor = pool.settings, pool.redactor
    rules, limits = _rules(brief, pool), given_limits(brief.budget, brief.deadline)
    if any(redactor.content(named)[1] for named in (*brief.urls, *brief.tools)):
        raise InputError("An address or a tool's arguments hold a key, which would be stored. Leave it out.")
    seats = seats_for(settings, brief.panel, brief.models)
    material = await read_material(brief, settings, redactor)
    if last and (found := await last.find(material.change, seats)):
        earlier = [*(each for each in earlier if each.id != found.id), found]
    events = document_events(material.sources, now)
    # Ids belong to one line of reviews, so only the last that is named hands its findings on.
    before = next(
        (each for each in reversed(earlier) if brief.mode == "review" and can_be_carried(each)), None
    )
    background = "\n\n".join(background_of(each) for each in earlier if each is not before)
    events += [carried_from(before, material.text, now)] if before else []
    events += page_events(brief.urls, _next_source(events), settings, now)
    events += tool_events(brief.tools, _next_source(events), settings, now)
    masked = [f"Masked before sending: {count(material.masked, 'key')}."] if material.masked else []
    warnings = (*material.warnings, *masked)
    faults = (each for each in material.left_out if each.code)
    noted = [Limitation(each.code, f"{each.path} was left out: {each.why}") for each in faults]
    events += (LimitationNoted(now, each) for each in (*noted, *(Limitation(None, w) for w in warnings)))
    title = redactor.content(brief.title)[0] if brief.title else material.title or material.text
    votes_on_a_text = brief.mode == "review" and (brief.text.strip() or brief.submission)
    setup = Setup(
        Text(material.text.strip() if brief.mode == "ask" else material.text),
        seats,
        rules,
        brief.mode,
        one_line(title, 160),
        strict=brief.strict,
        independent=brief.independent,
        accept_partial=brief.accept_partial,
        background=Text(background) or None,
        follows=tuple(each.id for each in earlier),
        limits=limits,
        origin=brief.origin,
        about=Text(material.about.strip()) or None,
        change=None if votes_on_a_text else material.change,
        read_with=_read_with(brief),
        submission=material.submission,
        search_tool=settings.evidence.search_tool if rules.checks.sources else None,
        repository=material.repository,
        left_out=tuple(dict.fromkeys(material.left_out)),
        accept_unread=brief.accept_unread,
        answers_objections=True,
        effort=effort_named(brief.effort),
        options=checked_options(redactor.content(each)[0] for each in brief.options),
    )
    if last:  # The result has no use for this, so it is no limitation.
        warnings += (f"It follows {found.id}." if found else "This branch has no earlier review to follow.",)
    return Prepared(setup, policy_for(settings, rules, limits), tuple(events), warnings)


def _read_with(brief: Brief) -> dict[str, str | bool | tuple[str, ...]]:
    names = ("diff", "staged", "files", "exclude", "only", "repo") if brief.mode == "review" else ()
    given = ((name, value) for name, value in brief.given().items() if name in names)
    return {name: value if isinstance(value, str | bool) else tuple(map(str, value)) for name, value in given}


def _next_source(events: list[Event]) -> int:
    return 1 + sum(isinstance(event, SourceAdded) for event in events)


def _rules(brief: Brief, pool: Pool) -> Rules:
    rules = rules_for(pool.settings, brief.type)
    if brief.mode == "review":
        if brief.rounds not in (None, 1) or brief.independent or brief.options:
            raise InputError("A review has one round and no lead. Leave out rounds, independent and options.")
        return replace(rules, rounds=1)
    if brief.about:
        raise InputError("Only a review takes `about`. Put those words in the question.")
    if brief.rounds is not None and not 1 <= brief.rounds <= ROUNDS:
        raise InputError(f"A discussion has from 1 to {ROUNDS} rounds, not {brief.rounds}.")
    return replace(rules, rounds=brief.rounds or rules.rounds)
