"""Which sections each kind of report has, in which order."""

from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import verdict_of
from allheard.core.reports.render import appendix, gaps, result, votes
from allheard.core.reports.render.document import Block, Document, Paragraph, Section, Strong

_STATUSES = {"accept": "Accepted", "reject": "Rejected"}


def report(discussion: Discussion, full: bool) -> Document:
    verdict = verdict_of(discussion)
    blocks: list[Block] = [
        result.banner(discussion, verdict, result.own_decision(discussion)),
        *result.opening(discussion, verdict),
        result.facts(discussion),
        *result.question(discussion, full),
        result.subject(discussion),
        votes.positions(discussion),
        votes.conditions(discussion),
        votes.confidence(discussion, verdict),
        gaps.open_questions(discussion, verdict),
        gaps.limitations(discussion, verdict),
        *gaps.sources(discussion),
    ]
    return Document(
        result.title(discussion), blocks + (appendix.sections(discussion, verdict) if full else [])
    )


def decision_record(discussion: Discussion, full: bool) -> Document:
    """The panel only advises, so the record stays proposed until the user decides."""
    verdict, decided = verdict_of(discussion), discussion.decision
    status = Paragraph(Strong(_STATUSES[decided.choice] if decided else "Proposed"))
    context = [*result.question(discussion, full, always=True), result.facts(discussion)]
    consequences = [
        votes.conditions(discussion),
        gaps.open_questions(discussion, verdict),
        gaps.limitations(discussion, verdict),
    ]
    advice = [votes.positions(discussion), votes.confidence(discussion, verdict), *gaps.sources(discussion)]
    decision = [
        result.banner(discussion, verdict, []),
        *result.opening(discussion, verdict),
        result.subject(discussion),
    ]
    blocks: list[Block] = [
        Section("Status", [status, *map(Paragraph, result.own_decision(discussion))]),
        Section("Context", context),
        Section("Decision", decision),
        Section("Consequences", consequences),
        Section("The Panel", advice),
    ]
    return Document(
        result.title(discussion), blocks + (appendix.sections(discussion, verdict) if full else [])
    )
