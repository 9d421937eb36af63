"""The sections about what is missing, and about the sources."""

from allheard.core.discussion.inbox import FailedQuestion
from allheard.core.discussion.replies.citations import cited_sources
from allheard.core.discussion.state import Discussion, Source
from allheard.core.discussion.tasks import Task
from allheard.core.reports.render import document as d
from allheard.core.result.attempts import impact_of
from allheard.core.result.result import Result
from allheard.core.text import count, one_line

_SOURCES_LISTED = 30


def open_questions(result: Result) -> d.Chapter:
    blocks: list[d.Element] = [_open_question(result.discussion, failed) for failed in result.inbox]
    return d.Chapter("Open Questions", blocks)


def limitations(result: Result) -> d.Chapter:
    lines = [
        d.phrase_of(item) for each in result.sections if each.key == "limitations" for item in each.items
    ]
    return d.Chapter("Limitations", [d.Bullets(lines)] if lines else [])


def sources(discussion: Discussion) -> list[d.Element]:
    """Each source once, with everyone who cites it. Of a large folder, only those that are cited."""
    if not discussion.sources:
        return []
    citers: dict[int, dict[str, None]] = {}
    for round_ in discussion.rounds:
        for turn in round_.turns:
            for number in cited_sources(turn.answer.text) if turn.answer else ():
                citers.setdefault(number, {})[turn.expert] = None
    shown = [
        each
        for each in discussion.sources.values()
        if each.number <= _SOURCES_LISTED or each.number in citers
    ]
    graded = any(source.grade for source in shown)
    head = ["No.", "Source", "Cited by", *["Grade (a model's judgement)"] * graded]
    rows = [
        [
            f"S{each.number}",
            _name(each),
            ", ".join(citers.get(each.number, ["nobody"])),
            *[_grade(each)] * graded,
        ]
        for each in shown
    ]
    blocks: list[d.Element] = [d.Table(head, rows)]
    if left_out := len(discussion.sources) - len(shown):
        blocks.append(d.Paragraph(f"Nobody cites the other {count(left_out, 'source')}."))
    return [d.Chapter("Sources", blocks)]


def reads(result: Result) -> list[d.Element]:
    found = (each for each in result.sections if each.key == "reads")
    return [block for each in found for block in d.bullets(each.title, [*map(d.phrase_of, each.items)])]


def heading_of(task: Task) -> str:
    return f"Round {task.round}, {task.expert}" if task.is_turn else task.label


def _name(source: Source) -> str:
    return one_line(source.name, 300) + (" (not read)" if source.text is None and source.task else "")


def _grade(source: Source) -> d.Phrase:
    return (
        (d.Strong(source.grade.letter), f": {source.grade.reason}".rstrip(": ")) if source.grade else "none"
    )


def _open_question(discussion: Discussion, failed: FailedQuestion) -> d.Facts:
    task, explanation = discussion.task(failed.id), failed.explain()
    kind = f"{failed.fault.code}, {failed.fault.kind}" if failed.fault.code else failed.fault.kind
    rows: list[tuple[str, d.Phrase]] = [
        ("Error", f"{explanation.sentence} ({kind})"),
        ("Attempts", str(failed.attempts)),
        ("Question", _in_brief(discussion, task)),
        ("Impact", impact_of(task, failed)),
        ("To close it", d.Prose(explanation.next_step)),
    ]
    return d.Facts(rows, heading_of(task))


def _in_brief(discussion: Discussion, task: Task) -> str:
    topic = one_line(discussion.setup.title or discussion.question, 100)
    if task.kind.shows_question:
        return one_line(task.question or topic, 200)
    if task.kind.asks == "source":
        return f"Read {task.label}"
    if not task.is_turn:
        return f"Part of the work on “{topic}”"
    if task.is_lead:
        return f"Write {'a' if task.round == 1 else 'the next'} proposal for “{topic}”"
    return f"Vote on {'the proposal for ' if discussion.lead else ''}“{topic}”"
