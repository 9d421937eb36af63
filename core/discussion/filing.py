"""An answer's reports are filed under findings once. The journal keeps that, so no id ever changes."""

from msgspec.structs import replace

from allheard.core.discussion.events import BlockersFiled, Event
from allheard.core.discussion.kinds.on_findings import with_findings
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.replies.positions import OPPOSING, without_marker
from allheard.core.discussion.setup import Text
from allheard.core.discussion.standings import blockers_of, checkers_of, is_set_aside
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.findings.finding import Finding, Held, Opinion, Raised
from allheard.core.findings.merging import match, says_nothing_new
from allheard.core.findings.report import SEVERITIES, Report
from allheard.core.text import one_line

BY_HAND = "by hand"


def filed(discussion: Discussion, task: Task, answer: Answer) -> Answer:
    """This numbers the answer's reports. Its result must be recorded before any other answer is filed."""
    if not task.kind.raises_findings or not discussion.setup.answers_objections:
        return replace(answer, reports=()) if answer.reports else answer
    answer = replace(answer, filed=_numbers(discussion, task, answer.reports, None))
    if answer.position not in OPPOSING or _calls_a_blocker(discussion, task, answer):
        return answer
    why = Opinion("blocker", answer.reason or f"Its position is {answer.position}.")
    ranked = sorted(range(len(answer.reports)), key=lambda at: SEVERITIES.index(answer.reports[at].severity))
    if (held := _worst_held(discussion, task, answer)) and (
        not ranked or SEVERITIES.index(answer.reports[ranked[0]].severity) >= held[0]
    ):
        return replace(answer, opinions=answer.opinions | {held[1]: why})
    words = answer.reason or answer.text or why.reason
    reports = answer.reports or (Report("blocker", one_line(words, 200), without_marker(answer.text)[:4000]),)
    numbers = _numbers(discussion, task, reports, worst := ranked[0] if ranked else 0)
    return replace(answer, reports=reports, filed=numbers, opinions=answer.opinions | {numbers[worst]: why})


def blockers_in(discussion: Discussion, task: Task, text: str, model: str, now: float) -> list[Event]:
    """A whole reply that is no answer gives no vote, but a blocker in it must not go unanswered."""
    if not task.kind.raises_findings or not discussion.setup.answers_objections:
        return []
    reports = with_findings(discussion, task, Answer(Text(text))).reports
    blockers = tuple(each for each in reports if each.severity == "blocker")
    numbers = _numbers(discussion, task, blockers, None)
    return [BlockersFiled(now, task.key, model, blockers, numbers)] if blockers else []


def enter(discussion: Discussion, task: Task, answer: Answer, model: str = "") -> None:
    """The fold enters a filed answer's reports and opinions in the findings."""
    voter, model = task.expert, model or task.model or BY_HAND
    for number, report in zip(answer.filed, answer.reports, strict=True):
        finding = discussion.findings.setdefault(number, Finding(number))
        discussion.last_finding = max(discussion.last_finding, number)
        if (raised := Raised(voter, model, report)) not in finding.reports:
            finding.reports.append(raised)
        # Only an opinion that is asked for takes a voter's own blocker back.
        if voter not in finding.blocking_voters:
            finding.opinions[voter] = Held(report.severity, report.title, model)
    raised_as_blockers = {
        n for n, each in zip(answer.filed, answer.reports, strict=True) if each.severity == "blocker"
    }
    for number, opinion in answer.opinions.items():
        if number not in raised_as_blockers:
            held = Held(opinion.word, opinion.reason, model, number in task.findings, number in task.blockers)
            discussion.findings[number].opinions[voter] = held
    checkers = checkers_of(discussion)
    for number in {*answer.filed, *answer.opinions}:
        discussion.findings[number].weigh(checkers)


def _numbers(
    discussion: Discussion, task: Task, reports: tuple[Report, ...], taken_as_blocker: int | None
) -> tuple[int, ...]:
    if not reports:
        return ()
    findings = list(discussion.findings.values())
    earlier = [[raised.report for raised in each.reports] for each in findings]

    def may_join(old: int, new: int) -> bool:
        finding, severity = findings[old], "blocker" if new == taken_as_blocker else reports[new].severity
        if task.part and task.expert in finding.opinions:
            return reports[new] in earlier[old]
        if finding.ruling != "dismissed" and finding.past != "refuted":
            return True
        # What joins a settled finding is settled unread, so a blocker must say the same.
        is_no_graver = SEVERITIES.index(finding.severity) <= SEVERITIES.index(severity)
        return is_no_graver and (severity != "blocker" or says_nothing_new(reports[new], earlier[old]))

    joins = match(earlier, reports, may_join)
    unused = iter(range(first := discussion.last_finding + 1, first + len(reports)))
    return tuple(next(unused) if old is None else findings[old].number for old in joins)


def _calls_a_blocker(discussion: Discussion, task: Task, answer: Answer) -> bool:
    """Opposition that is new must rest on a blocker that is still alive, or it would go unanswered."""
    words = [
        *(report.severity for report in answer.reports),
        *(each.word for each in answer.opinions.values()),
    ]
    if "blocker" in words or task.part:
        return "blocker" in words
    earlier = discussion.rounds[0].latest.get(task.expert)
    opposed_before = earlier is not None and earlier.position in OPPOSING
    return any(
        finding.number not in answer.opinions and (opposed_before or not is_set_aside(finding))
        for finding in blockers_of(discussion, task.expert)
    )


def _worst_held(discussion: Discussion, task: Task, answer: Answer) -> tuple[int, int] | None:
    """It gives the rank and number of the worst earlier finding that the voter holds real."""
    if task.part:
        return None
    words = {number: opinion.word for number, opinion in answer.opinions.items()}
    for number, finding in discussion.findings.items():
        if held := finding.opinions.get(task.expert):
            words.setdefault(number, held.opinion)
    real = [
        (rank, number)
        for number, word in words.items()
        for rank, severity in enumerate(SEVERITIES)
        if word == severity and discussion.findings[number].ruling != "dismissed"
        if word != "blocker"
    ]
    return min(real, key=lambda each: each[0], default=None)
