"""The texts that are posted. A hidden first line lets a later run know each of them again."""

import re
from collections.abc import Collection
from typing import NamedTuple

from allheard.core.findings.finding import Finding
from allheard.core.findings.merging import match
from allheard.core.findings.report import Report
from allheard.core.posting.github import PostedComment
from allheard.core.reports.render import document as d
from allheard.core.reports.render.as_markdown import markdown_of
from allheard.core.reports.render.findings import card
from allheard.core.reports.render.layouts import review
from allheard.core.result import findings as words
from allheard.core.result.result import Result

LONGEST = 65_536
"""GitHub refuses a body with more characters."""
_FINDING = re.compile(r"<!-- allheard finding (\w+)\.(F\d+) (\w+) -->\s*+(?:\*\*Not raised again.*\s*+)?")
_SUMMARY = re.compile(r"<!-- allheard summary (\w+) (\d+\.\d+) -->")
_FATES = {
    "blocks": "This blocks the change.",
    "unsettled": "This is unsettled: one voter calls it a blocker, and the others did not overrule it.",
}


class Thread(NamedTuple):
    """A line comment that an earlier run posted."""

    comment: PostedComment
    discussion: str
    finding: str
    fingerprint: str
    words: str

    @property
    def is_open(self) -> bool:
        """Any other opens with what became of it."""
        return bool(re.match(r".*\s*\*\*F\d", self.comment.body))


def thread_of(comment: PostedComment) -> Thread | None:
    marker = _FINDING.match(comment.body)
    return Thread(comment, marker[1], marker[2], marker[3], comment.body[marker.end() :]) if marker else None


def summarised(comment: PostedComment) -> tuple[str, float] | None:
    """The review that this comment is the summary of, and when that began."""
    marker = _SUMMARY.match(comment.body)
    return (marker[1], float(marker[2])) if marker else None


def threads_by_finding(result: Result, threads: list[Thread]) -> dict[str, Thread]:
    """A review that follows another keeps its ids. Any other has new ids and new words for the same fault."""
    discussion = result.discussion
    known = {discussion.id, *discussion.setup.follows}
    by_id = {each.id: each for each in result.findings}
    found = {
        thread.finding: thread
        for thread in threads
        if (finding := by_id.get(thread.finding))
        and thread.discussion in known
        and (thread.discussion == discussion.id or finding.since != "new")
    }
    left = [each for each in threads if each not in found.values() and each.discussion != discussion.id]
    unknown = [each for each in result.findings if each.id not in found]
    prints = [words.fingerprint(discussion, each.best) if each.best.located else "" for each in unknown]
    earlier = [[_as_report(each)] for each in left]
    joined = match(earlier, [each.best for each in unknown], lambda *_: True)
    for at, finding in enumerate(unknown):
        same_code = [n for n, each in enumerate(left) if each.fingerprint == prints[at] and n not in joined]
        if joined[at] is None and same_code:
            joined[at] = same_code[0]
        if (index := joined[at]) is not None:
            found[finding.id] = left[index]
    return found


def _as_report(thread: Thread) -> Report:
    """Only the voter's own words are compared, since ours are the same in every comment."""
    heading = next((line for line in thread.words.split("\n") if re.match(r"\*\*F\d", line)), "")
    text = " ".join(line for line in thread.words.split("\n") if line.startswith(">"))
    return Report("major", heading.partition(": ")[2], text, thread.comment.path, thread.comment.line)


def line_comment(result: Result, finding: Finding, earlier: Thread | None = None) -> str:
    discussion, group = result.discussion, words.group_of(finding)
    located = finding.best.located and words.is_open(finding)
    fingerprint = (
        earlier.fingerprint if earlier and not located else words.fingerprint(discussion, finding.best)
    )
    blocks: list[d.Element] = [card(discussion, finding, with_code=False)]
    if not words.is_open(finding):
        fate = (d.Strong(words.GROUP_TITLES[group]), f"{_as_of(result) if group == 'fixed' else ''}.")
        blocks = [d.Paragraph(fate), d.Chapter(f"What {finding.id} said", blocks, folded=True)]
    elif group in _FATES:
        blocks.append(d.Paragraph(_FATES[group]))
    marker = f"<!-- allheard finding {discussion.id}.{finding.id} {fingerprint} -->"
    return _fitted(f"{marker}\n\n{markdown_of(blocks)}")


def not_raised_again(result: Result, thread: Thread) -> str:
    """Nobody was asked about it, so it is not called fixed."""
    marker = thread.comment.body.partition("-->")[0] + "-->"
    return _fitted(f"{marker}\n\n**Not raised again**{_as_of(result)}.\n\n{thread.words}")


def summary(result: Result, on_lines: Collection[str], head: str) -> str:
    """It is the report, where the findings that have a line comment take one line each."""
    discussion, change = result.discussion, result.discussion.setup.change
    marker = f"<!-- allheard summary {discussion.id} {discussion.started:f} -->"
    notes: list[d.Element] = []
    if change and change.head != head:
        reviewed = f"commit {change.head[:7]}" if change.head else "changes that were not committed"
        notes.append(d.Paragraph(f"The panel read {reviewed}. The pull request is at {head[:7]}."))
    ids = [each.id for each in result.findings]
    whole = len(ids)
    while True:
        verdict, *rest = review(result, in_brief={*on_lines, *ids[whole:]})
        document = d.ReportDocument("", [d.Chapter("allheard review", [verdict, *notes, *rest])])
        body = f"{marker}\n\n{markdown_of(document.blocks)}"
        if len(body) <= LONGEST or not whole:
            return _fitted(body)
        whole //= 2


def _as_of(result: Result) -> str:
    change = result.discussion.setup.change
    return f" as of {change.head[:7]}" if change and change.head else ""


def _fitted(body: str) -> str:
    if len(body) <= LONGEST:
        return body
    return (
        body[: LONGEST - 200].rpartition("\n")[0] + "\n\nGitHub takes no more. `allheard show` has the rest."
    )
