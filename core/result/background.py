"""What a later discussion is told about an earlier one."""

import re

from allheard.core.discussion.replies.citations import cited_sources
from allheard.core.discussion.state import Discussion
from allheard.core.result.result import Result
from allheard.core.text import one_line

_BRACKETS = re.compile(r"\[[^\[\]\n]{1,2000}\]")


def background_of(discussion: Discussion) -> str:
    result = Result(discussion)
    lines = [f"Question: {discussion.setup.title}", f"Verdict: {result.headline}"]
    if decided := discussion.decision:
        lines.append(f"The user decided to {decided.choice} it. {decided.reason}".strip())
    if discussion.voted_round:
        lines.append(f"Proposal:\n{result.proposal or discussion.question}")
    standing = (each for each in result.points if each.standing != "not raised again")
    lines += [f"Raised ({each.kind}): {each.text}" for each in standing]
    said = "\n".join(lines)
    return (
        _BRACKETS.sub(lambda citation: _by_name(discussion, citation[0]), said)
        if discussion.sources
        else said
    )


def _by_name(discussion: Discussion, citation: str) -> str:
    """The later discussion numbers its own sources, so a number would point at the wrong one."""
    cited = [discussion.sources.get(number) for number in sorted(cited_sources(citation))]
    names = ", ".join(one_line(source.name, 120) for source in cited if source)
    quotation = citation[:-1].partition(":")[2]
    return f"(from {names}{':' * bool(quotation)}{quotation})" if names else citation
