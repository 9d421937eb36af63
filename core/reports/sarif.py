"""A review as SARIF 2.1.0, for code scanning, editors and reviewdog."""

from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from allheard.core.changes.material import files_of
from allheard.core.findings.finding import Finding
from allheard.core.result import findings as words
from allheard.core.result.result import Result
from allheard.core.result.sections import remark_on
from allheard.core.text import printable

_LEVELS = {"blocker": "error", "major": "warning", "minor": "note", "verdict": "error"}
_RULES = {
    "blocker": "A fault that must be mended first",
    "major": "A fault that should be mended later",
    "minor": "Something that is worth knowing",
    "verdict": "The panel did not approve the change, or did not finish",
}


def as_sarif(result: Result) -> dict[str, Any]:
    """Only open findings are results, since code scanning would raise an alert for a suppressed one too."""
    discussion, verdict = result.discussion, result.verdict
    paths = [file.path for file in files_of(discussion.question) if file.path and file.status != "deleted"]
    results = [_finding(result, each, paths) for each in result.findings if words.is_open(each)]
    for point in result.points:
        if point.standing != "not raised again":
            rule = "major" if point.kind == "condition" else "blocker"
            results.append(_result(rule, str(remark_on(point)), paths))
    whole = discussion.state == "finished" and verdict.decision != "incomplete"
    # An upload closes every alert that it lacks, so a review that did not pass must never be without one.
    if not whole or (verdict.decision == "rejected" and all(each["level"] != "error" for each in results)):
        results.insert(0, _result("verdict", " ".join([result.headline, *result.caveats]), paths))
    notes = [*result.caveats, *(f"{cause.labels}: {cause.sentence}" for cause in result.causes)]
    rules = [
        {"id": name, "shortDescription": {"text": text}, "defaultConfiguration": {"level": _LEVELS[name]}}
        for name, text in _RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "allheard", "version": version("allheard"), "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": whole,
                "toolExecutionNotifications": [
                    {"level": "warning" if whole else "error", "message": _message(note)} for note in notes
                ],
            }
        ],
        "results": results,
        "properties": {
            "discussion": discussion.id,
            "decision": verdict.decision,
            "summary": result.headline,
            "closed": [
                {"id": each.id, "standing": words.group_of(each), "title": printable(each.best.title)}
                for each in result.findings
                if not words.is_open(each)
            ],
        },
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _finding(result: Result, finding: Finding, paths: list[str]) -> dict[str, Any]:
    report, remarks = finding.best, words.remarks_on(finding)
    region = {"startLine": report.line or 1, "endLine": report.end_line or report.line or 1}
    if report.removed:  # Its numbers are the old file's, so the nearest line that is left stands for it.
        kept = [line.new for line in words.code_of(result.discussion, report, 1) if line.new]
        region = {"startLine": kept[0] if kept else 1}
    is_there = report.path in paths
    said = [f"{finding.id}, {finding.standing}", *remarks, words.held_by(finding)]
    if report.place and not (is_there and report.located and not report.removed):
        said.append(f"the voter names {report.place}")
    text = "\n\n".join(filter(None, [report.title, report.text, f"({'; '.join(said)})"]))
    rule = "blocker" if finding.standing in ("blocks", "unsettled") else finding.severity
    entry = _result(
        "major" if finding.overruled and rule == "blocker" and finding.standing != "blocks" else rule,
        text,
        [report.path] if is_there else paths,
        region if is_there and report.located else None,
    )
    opinions = {voter: held.opinion for voter, held in finding.opinions.items()}
    entry["properties"] = {
        "id": finding.id,
        "standing": finding.standing,
        "located": report.located,
        "opinions": opinions,
    }
    if report.located:
        entry["partialFingerprints"] = {"allheardCode/v1": words.fingerprint(result.discussion, report)}
    if result.progress:
        entry["baselineState"] = "new" if finding.since == "new" else "unchanged"
    return entry


def _result(rule: str, text: str, paths: list[str], region: dict[str, int] | None = None) -> dict[str, Any]:
    """Code scanning and reviewdog pass over a result without a place, so it goes to the top of a file."""
    locations = [
        {
            "physicalLocation": {
                "artifactLocation": {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
                "region": region or {"startLine": 1},
            }
        }
        for path in paths[:1]
    ]
    return {"ruleId": rule, "level": _LEVELS[rule], "message": _message(text), "locations": locations}


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[words](address)` in a plain message as a link."""
    return {"text": printable(text).replace("](", "] (")}
