"""What comes before the first round: sources, the check of the question, grades, independent answers."""

import msgspec

from allheard.core.discussion.events import Event, SourceAdded, TaskOpened
from allheard.core.discussion.setup import HUMAN, Expert, Seat, SourceKind, Text
from allheard.core.discussion.state import Discussion
from allheard.core.planning.actions import Busy, Progress
from allheard.core.planning.checks import check_task, run

ARCHIVE = Expert("archive", "source", Text(), "web/archive")
_USER = Seat(Expert("user", "user", Text(), HUMAN))


def prepare(discussion: Discussion, busy: Busy, now: float) -> Progress:
    if any(source.task in busy for source in discussion.sources.values()):
        return []
    for stage in (_brief, _grades, _openings):
        if (events := stage(discussion, busy, now)) is not None:
            return events
    return None


def fetch_events(
    number: int, kind: SourceKind, name: str, request: str, models: list[str], now: float
) -> list[Event]:
    """A source that has to be fetched, from the first of `models` or else along the rest."""
    first, *rest = (Expert("source", "source", Text(), model) for model in models)
    key = f"0.source.{number}"
    return [
        SourceAdded(now, number, kind, name, task=key),
        TaskOpened(
            now, key, "fetch", 0, "source", "user", Text(request), f"S{number} {name}", Seat(first, (*rest,))
        ),
    ]


def _brief(discussion: Discussion, busy: Busy, now: float) -> Progress:
    lead = discussion.lead
    if not discussion.setup.rules.checks.brief or lead is None:
        return None
    key = f"0.{lead}.brief"
    if (events := run(discussion, busy, TaskOpened(now, key, "brief", 0, lead))) is not None:
        return events
    answer = discussion.tasks[key].answer
    if not answer or not answer.judgement or answer.judgement.scope == "ok":
        return None
    finding = f"The lead finds the scope too {answer.judgement.scope}. {answer.judgement.note}"
    return _put_to_user(discussion, "scope", f"{finding}\nSay what to cover, or continue as it is.", now)


def _grades(discussion: Discussion, busy: Busy, now: float) -> Progress:
    fetched = sum(source.text is not None for source in discussion.sources.values())
    if not discussion.setup.rules.checks.sources or not fetched:
        return None
    if (events := run(discussion, busy, check_task(discussion, "grade", 0, now, f"-{fetched}"))) is not None:
        return events
    if not discussion.sources_are_weak:
        return None
    tool = discussion.setup.search_tool
    if tool and not any(source.name == f"{tool} (search)" for source in discussion.sources.values()):
        query = msgspec.json.encode({"query": discussion.setup.title}).decode()
        return fetch_events(
            len(discussion.sources) + 1, "tool", f"{tool} (search)", query, [f"tool/{tool}"], now
        )
    plea = "Every source was graded D or E. Paste a better one, or addresses one to a line, or continue."
    return _put_to_user(discussion, "sources", plea, now)


def _put_to_user(discussion: Discussion, topic: str, question: str, now: float) -> Progress:
    """With nobody watching, the finding is noted under Limitations and the discussion goes on."""
    key = f"0.user.{topic}"
    if not discussion.attended:
        return None
    if key not in discussion.tasks:
        subject = f"{topic} of the question"
        return [TaskOpened(now, key, "user", 0, "user", question=Text(question), subject=subject, seat=_USER)]
    return None if discussion.tasks[key].closed else []


def _openings(discussion: Discussion, busy: Busy, now: float) -> Progress:
    if not discussion.setup.independent:
        return None
    asked = [TaskOpened(now, f"0.{name}", "opening", 0, name, "user") for name in discussion.seats]
    if asked[0].task not in discussion.tasks:
        return list(asked)
    return [] if any(opening.task in busy for opening in asked) else None
