"""A review's findings in words, and the code that each is about."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2s
from textwrap import dedent, indent
from typing import Literal

from allheard.core.changes.diff import FileDiff, Line
from allheard.core.changes.material import files_of
from allheard.core.discussion.state import Discussion
from allheard.core.findings.finding import Finding, FindingStanding, OpinionWord
from allheard.core.findings.report import Report
from allheard.core.result.tones import ResultTone
from allheard.core.text import listed, one_line, printable

FindingGroup = FindingStanding | Literal["fixed"]
GROUP_TITLES: dict[FindingGroup, str] = {
    "blocks": "Blocking",
    "unsettled": "Unsettled",
    "agreed": "Agreed",
    "single": "Not confirmed",
    "fixed": "Fixed",
    "refuted": "Refuted",
    "dismissed": "Dismissed",
}
"""Results list the groups in this order."""
_TONES: dict[FindingGroup, ResultTone] = {
    "blocks": "bad",
    "unsettled": "warn",
    "agreed": "fair",
    "fixed": "good",
}
_OPINIONS: tuple[OpinionWord, ...] = ("blocker", "major", "minor", "unsure", "fixed", "wrong")
_LINES_SHOWN = 12


def group_of(finding: Finding) -> FindingGroup:
    return "fixed" if finding.since == "fixed" else finding.standing


def is_open(finding: Finding) -> bool:
    """An open finding leaves something to mend or settle."""
    return group_of(finding) not in ("fixed", "refuted", "dismissed")


def is_slight(finding: Finding) -> bool:
    """An overruled blocker never is, since checkers err."""
    return finding.severity == "minor" and not finding.overruled


def grouped(findings: Sequence[Finding]) -> dict[FindingGroup, list[Finding]]:
    groups = {group: [each for each in findings if group_of(each) == group] for group in GROUP_TITLES}
    return {group: members for group, members in groups.items() if members}


def tone_of(finding: Finding) -> ResultTone:
    return _TONES.get(group_of(finding), "plain")


def place_of(finding: Finding) -> str:
    return one_line(finding.best.place, 400)


def remarks_on(finding: Finding) -> list[str]:
    """What a reader would otherwise get wrong about a finding, in a few words each."""
    report = finding.best
    remarks = {
        "still open": finding.since == "open" and is_open(finding),
        "overruled as a blocker": finding.overruled and is_open(finding),
        "on a removed line": report.removed,
        "not located": not report.located and bool(report.place or report.quote),
    }
    return [words for words, applies in remarks.items() if applies and finding.since != "fixed"]


def held_by(finding: Finding) -> str:
    """It reads like "coder and tester: blocker; security: wrong"."""
    names = {
        word: sorted(who for who, held in finding.opinions.items() if held.opinion == word)
        for word in _OPINIONS
    }
    said = [f"{listed(whos)}: {word}" for word, whos in names.items() if whos]
    if finding.ruling:
        reason = f" ({one_line(finding.ruling_reason, 400)})" if finding.ruling_reason else ""
        said.insert(0, f"{finding.ruling} by the user{reason}")
    return "; ".join(said) or "carried over from the review before"


def progress_of(findings: Sequence[Finding]) -> str:
    """It says how a second review stands against the first, and is empty where nothing was carried over."""
    if all(each.since == "new" for each in findings):
        return ""
    counts = Counter(each.since for each in findings if each.since == "fixed" or is_open(each))
    return f"{counts['fixed']} fixed, {counts['open']} still open, {counts['new']} new"


def code_of(discussion: Discussion, report: Report, context: int = 2) -> list[Line]:
    """The lines of a located report, with some around them. They never reach beyond its hunk."""
    for file in reversed(files_of(discussion.question)) if report.located and report.line else ():
        if file.path == report.path and (
            found := lines_by_number(file).get((report.removed, report.line or 0))
        ):
            lines, at = found
            own = (n for n in range(at, min(len(lines), at + _LINES_SHOWN)) if is_about(report, lines[n]))
            return lines[max(0, at - context) : max(own) + 1 + context]
    return []


def fingerprint(discussion: Discussion, report: Report) -> str:
    """It stays the same while the code does, however a model words the fault and wherever the lines move."""
    code = "".join("".join(line.text.split()) for line in code_of(discussion, report, 0)[:1])
    return blake2s(f"{report.path}\n{code}".encode(errors="replace"), digest_size=6).hexdigest()


def is_about(report: Report, line: Line) -> bool:
    number = (line.old if line.sign == "-" else None) if report.removed else line.new
    return bool(number and report.line and report.line <= number <= (report.end_line or report.line))


@lru_cache(maxsize=32)
def lines_by_number(file: FileDiff) -> dict[tuple[bool, int], tuple[list[Line], int]]:
    """A key says whether a line is removed, and its number. A value has its hunk, and its index there."""
    hunks = (list(hunk.lines()) for hunk in file.hunks)
    return {
        (line.sign == "-", line.new or line.old or 0): (lines, at)
        for lines in hunks
        for at, line in enumerate(lines)
    }


def as_task(discussion: Discussion, finding: Finding) -> str:
    """The finding as a task for a coding agent, which has seen none of the review."""
    report = finding.best
    where = f" at {place_of(finding)}" if report.place else ""
    notes = "".join(f" ({each})" for each in remarks_on(finding))
    parts = [f"A review found a fault{where}{notes}: {report.title}"]
    if code := "\n".join(line.text for line in code_of(discussion, report, 0)) or report.quote:
        parts.append(indent(dedent(code), "    "))
    parts += [report.text] if report.text else []
    doubts = (
        held for held in finding.opinions.values() if held.opinion in ("wrong", "unsure") and held.reason
    )
    parts += [f"Another reviewer doubts it: {held.reason}" for held in doubts]
    parts.append(
        f"It is {discussion.id}.{finding.id}, rated {finding.severity}. Check that it is real. If so, "
        "mend it and change nothing else. If not, say why."
    )
    return printable("\n\n".join(parts))
