"""A review that follows another takes its findings along, under their ids."""

from msgspec.structs import replace

from allheard.core.changes.diff import FileDiff
from allheard.core.changes.material import files_of
from allheard.core.discussion.events import FindingsCarried
from allheard.core.discussion.state import Discussion
from allheard.core.findings.finding import Carried, Finding, Past
from allheard.core.findings.locating import locate
from allheard.core.findings.report import Report
from allheard.core.result.findings import code_of, is_about
from allheard.core.text import one_line


def can_be_carried(discussion: Discussion) -> bool:
    return discussion.setup.mode == "review" and discussion.setup.answers_objections


def carried_from(earlier: Discussion, text: str, now: float) -> FindingsCarried:
    """`text` is what is reviewed now. What was fixed is left behind, and its id is not used again."""
    files = files_of(text)
    findings = [each for each in earlier.findings.values() if each.since != "fixed"]
    reports = [replace(each.best, severity=each.severity, located=False) for each in findings]
    codes = [_code(earlier, each) for each in findings]
    moved = locate(
        [replace(each, quote=code or each.quote) for each, code in zip(reports, codes, strict=True)], files
    )
    carried = []
    for finding, report, place, code in zip(findings, reports, moved, codes, strict=True):
        raised = next(each for each in finding.reports if each.report is finding.best)
        past = _past(finding, _is_unchanged(earlier, report, code, files))
        why = _why(finding) if past != "open" else ""
        carried.append(
            Carried(
                finding.number, raised.expert, raised.model, replace(place, quote=report.quote), past, why
            )
        )
    return FindingsCarried(now, tuple(carried), earlier.last_finding)


def _code(earlier: Discussion, finding: Finding) -> str:
    report = finding.best
    return "\n".join(line.text for line in code_of(earlier, report, 0) if is_about(report, line))


def _is_unchanged(earlier: Discussion, report: Report, code: str, files: tuple[FileDiff, ...]) -> bool:
    """A finding about no place, or about a file that the change no longer touches, has no code to change."""
    now = [file for file in files if file.path == report.path]
    if not now or not (report.path or code):
        return True
    if not code:
        before = [file for file in files_of(earlier.question) if file.path == report.path]
        return [*map(_changed_lines, before)] == [*map(_changed_lines, now)]
    absent = "+" if report.removed else "-"
    shown = (line.text for file in now for hunk in file.hunks for line in hunk.lines() if line.sign != absent)
    return f"\n{code}\n" in "\n".join(("", *shown, ""))


def _changed_lines(file: FileDiff) -> list[str]:
    return [line.sign + line.text for hunk in file.hunks for line in hunk.lines() if line.sign != " "]


def _past(finding: Finding, unchanged: bool) -> Past:
    if finding.standing in ("dismissed", "refuted") and unchanged:
        return "dismissed" if finding.standing == "dismissed" else "refuted"
    if finding.ruling == "confirmed" or (finding.past == "confirmed" and finding.is_live_blocker):
        return "confirmed"
    dismissed_blocker = finding.standing == "dismissed" and finding.severity == "blocker"
    return "blocker" if finding.is_live_blocker or dismissed_blocker else "open"


def _why(finding: Finding) -> str:
    if finding.ruling:
        return finding.ruling_reason
    against = (held.reason for held in finding.opinions.values() if held.opinion == "wrong" and held.reason)
    return one_line(next(against, finding.past_reason) if finding.standing == "refuted" else "", 600)
