"""Reviews, checks and second votes all show findings, and read reports and opinions."""

from msgspec.structs import replace

from allheard.core.changes.material import files_of
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.answers import material_of
from allheard.core.discussion.replies.opinions import read_opinions
from allheard.core.discussion.replies.own_words import outside_reasoning
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Parts
from allheard.core.discussion.tasks import Task
from allheard.core.findings.finding import Finding
from allheard.core.findings.locating import locate
from allheard.core.findings.merging import best
from allheard.core.text import printable

OPINIONS = """\
[Fn: X] - reason

- blocker: it is real, and must be mended first.
- major: it is real, and can be mended later.
- minor: it is real, and only worth knowing.
- wrong: it cannot happen, or it names no fault. Say what prevents it.
- unsure: you cannot tell from what you were shown."""
FIXED = "\n- fixed: it was real in an earlier version, and this one mends it. Say where."

_LONGEST_CASE = 3000


def case_for(finding: Finding) -> str:
    """The case is made in the words of those who press it hardest, with no names and no tally."""
    blocking = finding.blocking_voters
    pressed = [raised.report for raised in finding.reports if raised.expert in blocking]
    report = best(pressed) if pressed else finding.best
    severity = "a blocker" if finding.calls else finding.severity
    lines = [f"{finding.id}, said to be {severity}{report.place and f', at {report.place}'}"]
    lines += [report.title, report.quote and f"> {report.quote}", report.text * (report.text != report.title)]
    # A finding that is only taken as a blocker may not be why its voter opposes.
    titles = {each.title for each in pressed}
    grounds = (finding.opinions[voter].reason for voter in blocking[:1])
    lines += [
        f"The ground for blocking, which you judge too: {each}"
        for each in grounds
        if each and each not in titles
    ]
    if finding.past == "confirmed":
        lines.append(f"The user confirmed that it is real. {finding.past_reason}".strip())
    return "\n".join(line[:_LONGEST_CASE] for line in lines if line)


def settled_earlier(discussion: Discussion) -> Parts:
    """The panel is told what an earlier review settled, and why, so that it does not raise that again."""
    settled = [each for each in discussion.findings.values() if each.past in ("dismissed", "refuted")]
    for finding in settled:
        report, how = (
            finding.reports[0].report,
            "The user dismissed it" if finding.past == "dismissed" else "It was refuted",
        )
        yield from tagged("settled", f"{report.place} {report.title}\n{how}. {finding.past_reason}".strip())
    if settled:
        yield "An earlier review settled these, and their code is unchanged. Do not raise them again.\n"


def with_findings(discussion: Discussion, task: Task, answer: Answer) -> Answer:
    """This adds the reports in an answer, and its opinions of the findings that the task asked about."""
    text, opinions = printable(answer.text), {}
    if task.findings:
        shown = [case_for(discussion.findings[number]) for number in task.findings]
        opinions = read_opinions(text, task.findings, [*material_of(discussion, task), *shown])
        # Only what an earlier review left open can have been fixed.
        opinions = {
            n: each for n, each in opinions.items() if each.word != "fixed" or discussion.findings[n].past
        }
    from allheard.core.findings.reading import read_reports  # Only a review pays for its patterns.

    reports = read_reports(text[slice(*outside_reasoning(text))])
    located = locate(reports, files_of(discussion.setup.question)) if reports else ()
    return replace(answer, opinions=opinions, reports=tuple(located))
