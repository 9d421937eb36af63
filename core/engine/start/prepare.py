"""Everything that can be checked and read before any call."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from allheard.core.discussion.events import Event, LimitationNoted, SourceAdded
from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.setup import Rules, Setup, Text
from allheard.core.engine.pool import Pool
from allheard.core.engine.start.brief import Brief, Prepared
from allheard.core.engine.start.sources import document_events, page_events, tool_events
from allheard.core.errors import InputError
from allheard.core.limits import QUESTION_BYTES, ROUNDS, too_large
from allheard.core.redact import Redactor
from allheard.core.settings.panels import seats_for
from allheard.core.settings.types import given_limits, policy_for, rules_for
from allheard.core.text import count, is_blank, one_line

if TYPE_CHECKING:
    from allheard.core.evidence.documents import Gathered

_LEFT_OUT_NAMED = 20


def checked_text(text: str, what: str, redactor: Redactor, limit: int = QUESTION_BYTES) -> tuple[str, int]:
    """A person's text as it is stored, and how many keys were masked in it."""
    if len(text) > limit or len(data := text.encode(errors="replace")) > limit:
        advice = ", or give the long part as a file with -f" if what == "question" else ""
        raise too_large(f"The {what}", limit, f"Shorten it{advice}.")
    return redactor.content(data.decode().removeprefix("\ufeff"))


async def prepare(brief: Brief, pool: Pool, background: str, now: float) -> Prepared:
    settings = pool.settings
    what = "question" if brief.mode == "ask" else "text to review"
    text, masked = checked_text(brief.text, what, pool.redactor)
    reviews_diff = brief.mode == "review" and brief.diff is not None and not text.strip()
    if not reviews_diff and is_blank(text):
        raise InputError(f"The {what} is empty. Write it as an argument, or pipe it in with -.")
    rules, limits = _rules(brief, pool), given_limits(brief.budget, brief.deadline)
    seats = seats_for(settings, brief.panel, brief.models)
    if any(pool.redactor.content(named)[1] for named in (*brief.urls, *brief.tools)):
        raise InputError("An address or a tool's arguments hold a key, which would be stored. Leave it out.")
    title = one_line(pool.redactor.content(brief.title)[0] if brief.title else text, 160)
    events: list[Event] = []
    left_out: list[str] = []
    unseen = 0
    if brief.files or brief.diff is not None:
        gathered = await _gather(brief, pool.redactor)
        documents = list(gathered.documents)
        masked += sum(document.masked for document in documents)
        if brief.diff is not None:
            from allheard.core.evidence.exclusions import IGNORED

            unseen = sum(each.why != IGNORED for each in gathered.left_out)
        if reviews_diff:
            diff = documents.pop(0)
            text, title = diff.text, title or f"Review of {diff.name}"
        events += document_events(documents, now)
        events += (LimitationNoted(now, limitation) for limitation in _gaps(gathered))
        left_out = [f"{each.path}: {each.why}" for each in gathered.left_out]
    events += page_events(brief.urls, _next_source(events), settings, now)
    events += tool_events(brief.tools, _next_source(events), settings, now)
    if masked:
        events.append(
            LimitationNoted(now, Limitation(None, f"Masked before sending: {count(masked, 'key')}."))
        )
    setup = Setup(
        Text(text.strip() if brief.mode == "ask" else text),
        seats,
        rules,
        brief.mode,
        title,
        brief.strict,
        brief.independent,
        brief.accept_partial,
        Text(background) or None,
        tuple(brief.follows),
        limits,
        brief.origin,
        search_tool=settings.evidence.search_tool if rules.checks.sources else None,
        unseen=unseen,
    )
    return Prepared(setup, policy_for(settings, rules, limits), tuple(events), tuple(left_out))


def _next_source(events: list[Event]) -> int:
    return 1 + sum(isinstance(event, SourceAdded) for event in events)


def _rules(brief: Brief, pool: Pool) -> Rules:
    rules = rules_for(pool.settings, brief.type)
    if brief.mode == "review":
        if brief.rounds not in (None, 1) or brief.independent:
            raise InputError("A review has one round and no lead. Leave out rounds and independent.")
        return replace(rules, rounds=1)
    if brief.rounds is not None and not 1 <= brief.rounds <= ROUNDS:
        raise InputError(f"A discussion has from 1 to {ROUNDS} rounds, not {brief.rounds}.")
    return replace(rules, rounds=brief.rounds or rules.rounds)


async def _gather(brief: Brief, redactor: Redactor) -> "Gathered":
    from allheard.core.evidence.gather import gather

    base = Path(brief.folder or Path.cwd())
    confine_to = base if brief.confined else None
    return await asyncio.to_thread(
        gather, [*map(str, brief.files)], brief.diff, base=base, redactor=redactor, confine_to=confine_to
    )


def _gaps(gathered: "Gathered") -> list[Limitation]:
    gaps = [
        Limitation(each.code, f"{each.path} was left out: {each.why}")
        for each in gathered.left_out
        if each.code
    ]
    if others := [f"{each.path} ({each.why})" for each in gathered.left_out if not each.code]:
        more = f", and {len(others) - _LEFT_OUT_NAMED:,} more" if len(others) > _LEFT_OUT_NAMED else ""
        gaps.append(
            Limitation(None, f"Left out of the sources: {', '.join(others[:_LEFT_OUT_NAMED])}{more}.")
        )
    return gaps
