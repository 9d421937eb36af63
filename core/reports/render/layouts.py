"""Which sections each kind of report has, in which order."""

from collections.abc import Collection

from allheard.core.reports.render import appendix, findings, gaps, top, votes
from allheard.core.reports.render import document as d
from allheard.core.result.result import Result


def report(result: Result, full: bool) -> d.ReportDocument:
    if result.discussion.setup.mode == "review":
        return _document(result, review(result), full)
    blocks: list[d.Element] = [
        *top.opening(result),
        *votes.first_choices(result),
        top.facts(result),
        *top.question(result.discussion, full),
        top.subject(result),
        votes.positions(result),
        votes.conditions(result),
        votes.tally(result),
        gaps.open_questions(result),
        gaps.limitations(result),
        *gaps.sources(result.discussion),
        *gaps.reads(result),
    ]
    return _document(result, blocks, full)


def review(result: Result, in_brief: Collection[str] = ()) -> list[d.Element]:
    """What to mend comes first, and how the panel got there is folded away."""
    panel = [
        votes.positions(result),
        votes.tally(result),
        top.subject(result),
        *gaps.sources(result.discussion),
        *gaps.reads(result),
    ]
    return [
        *top.opening(result),
        *findings.sections(result, in_brief),
        votes.conditions(result),
        gaps.open_questions(result),
        gaps.limitations(result),
        d.Chapter("The panel, and what it read", [top.facts(result), *panel], folded=True),
    ]


def _document(result: Result, blocks: list[d.Element], full: bool) -> d.ReportDocument:
    return d.ReportDocument(
        top.title(result.discussion), blocks + (appendix.sections(result) if full else [])
    )
