"""What the user named, as the events that make it numbered sources."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from allheard.core.discussion.commands import AnswerByHand, Command
from allheard.core.discussion.events import Event, LimitationNoted, SourceAdded
from allheard.core.discussion.kinds.fetch import ARCHIVE, fetch_events
from allheard.core.discussion.outcome import Limitation
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.settings.schema import Settings
from allheard.core.text import one_line

if TYPE_CHECKING:
    from allheard.core.evidence.documents import Document

_FALLBACK_TOOLS = 3


def document_events(documents: Sequence["Document"], now: float) -> list[Event]:
    """Files with the same text are one source, under all their names."""
    copies: dict[str, list[Document]] = {}
    for document in documents:
        copies.setdefault(document.text, []).append(document)
    events: list[Event] = []
    merged = []
    for number, (first, *others) in enumerate(copies.values(), 1):
        name = one_line(", ".join(each.name for each in (first, *others)), 500)
        events.append(SourceAdded(now, number, first.kind, name, Text(first.text)))
        merged += [f"S{number}"] if others else []
    if merged:
        message = f"Files with the same text appear once: {one_line(', '.join(merged))}."
        events.append(LimitationNoted(now, Limitation("E403", message)))
    return events


def page_events(urls: Sequence[str], first_number: int, settings: Settings, now: float) -> list[Event]:
    if not urls:
        return []
    from allheard.core.evidence.urls import check_url, domain_of

    archive = [ARCHIVE.model] if settings.evidence.archive else []
    return [
        event
        for number, url in enumerate(dict.fromkeys(map(check_url, urls)), first_number)
        for event in fetch_events(number, "url", url, url, [f"web/{domain_of(url)}", *archive], now)
    ]


def tool_events(specs: Sequence[str], first_number: int, settings: Settings, now: float) -> list[Event]:
    if not specs:
        return []
    from allheard.core.evidence.tools import parse_tool

    events: list[Event] = []
    for number, call in enumerate(dict.fromkeys(parse_tool(spec, settings) for spec in specs), first_number):
        name = f"{call.server}:{call.tool}"
        fallbacks = settings.mcp_servers[call.server].fallback.get(call.tool, ())[:_FALLBACK_TOOLS]
        models = [f"tool/{tool if ':' in tool else f'{call.server}:{tool}'}" for tool in (name, *fallbacks)]
        events += fetch_events(number, "tool", name, call.arguments_json, models, now)
    return events


def sources_from_answer(
    discussion: Discussion, answer: Command, settings: Settings, now: float
) -> list[Event]:
    """The user's reply to "every source is weak": addresses are fetched, and any other text is a source."""
    if not isinstance(answer, AnswerByHand) or discussion.task(answer.task).kind.name != "better_sources":
        return []
    number, words = len(discussion.sources) + 1, answer.text.split()
    if all(word.startswith(("http://", "https://")) for word in words):
        return page_events(words, number, settings, now)
    return [SourceAdded(now, number, "note", "from the user", Text(answer.text.strip()))]
