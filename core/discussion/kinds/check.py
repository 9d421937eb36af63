"""Each voter who was heard is asked about the blockers that it does not call one."""

from collections.abc import Sequence

from allheard.core.changes.material import around
from allheard.core.discussion.events import Event, TaskOpened
from allheard.core.discussion.kinds import vote
from allheard.core.discussion.kinds.common import by_expert, is_being_asked
from allheard.core.discussion.kinds.on_findings import FIXED, OPINIONS, case_for, with_findings
from allheard.core.discussion.kinds.reading_in_parts import part_size
from allheard.core.discussion.outcome import Answer, Verdict
from allheard.core.discussion.prompting.instructions import POSITIONS
from allheard.core.discussion.prompting.material import material, numbered_submission
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.positions import closing_marker
from allheard.core.discussion.replies.substance import saw_nothing
from allheard.core.discussion.seating import seat_of_the_voter
from allheard.core.discussion.setup import Text
from allheard.core.discussion.standings import blockers_owed, checks_of, contested, latest_vote, still_matters
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Busy, Parts, Progress, Reply, Weight
from allheard.core.discussion.tasks import Task
from allheard.core.findings.finding import Finding
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.policy import Stage
from allheard.core.text import byte_count

CHECK = Text(f"""
Other reviewers raised the findings above. Try to refute each one: trace its case through the submission, \
and look for the line that prevents it. Then give your own opinion, one line for each finding, with its \
number in place of n and your opinion in place of X:
{OPINIONS}""")

NEW_POSITION = Text(f"""

If this changes your position, and only then, end with a line of the form [POSITION: X] - reason, where X is \
one of:
{POSITIONS}""")

ONLY_HUNKS = "The submission is too large for you, so it shows only the lines around the findings.\n"
_MOST_TAKEN_ALONG = 20


def open_those_owed(discussion: Discussion, busy: Busy, now: float) -> Progress:
    """They wait for the blind votes, and for the checks before them, so that each voter is asked seldom."""
    blockers, votes = contested(discussion), discussion.rounds[0].votes.values()
    if not blockers or awaits_a_vote_or_check(discussion, busy):
        return None
    owed = ((turn, blockers_owed(turn, blockers)) for turn in votes)
    return [_opened(discussion, turn, findings, now) for turn, findings in owed if findings] or None


def awaits_a_vote_or_check(discussion: Discussion, busy: Busy) -> bool:
    votes = discussion.rounds[0].votes.values()
    return any(is_being_asked(task, busy) for turn in votes for task in (turn, *checks_of(turn)))


def label(task: Task) -> str:
    ids = ", ".join(f"F{number}" for number in task.blockers[:3])
    return f"{by_expert(task)} (check of {ids}{', …' * (len(task.blockers) > 3)})"


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    findings = [discussion.findings[number] for number in task.findings]
    yield from material_around(discussion, task, asking, findings)
    for finding in findings:
        yield from tagged("finding", case_for(finding))
    yield from own_position(discussion, task)
    yield CHECK
    yield from [FIXED] * any(finding.past for finding in findings)
    yield NEW_POSITION


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    """A position alone is an answer, and gives no opinion."""
    if saw_nothing(reply.text):
        raise FaultError(Fault("bad_output", "It judges what it says that it has not read."))
    if reply.step.remedy == "position" or closing_marker(reply.text):
        answer = vote.read(discussion, task, reply)
    else:
        answer = Answer(Text(reply.text))
    answer = with_findings(discussion, task, answer)
    if not (answer.opinions or answer.position):
        form = f"[F{task.findings[0]}: wrong] - reason"
        raise FaultError(Fault("bad_output", f"The reply must have a line such as {form}, for each finding."))
    return answer


def material_around(discussion: Discussion, task: Task, asking: Asking, findings: Sequence[Finding]) -> Parts:
    """A model that cannot read the whole submission gets the hunks of these findings."""
    whole = numbered_submission(discussion)
    size = part_size(discussion, task, asking.step) if asking.step.remedy == "condensed" else 0
    if not size or byte_count(whole) <= size:
        yield from material(discussion, task, asking, whole)
        return
    reports = (raised.report for finding in findings for raised in finding.reports)
    places = dict.fromkeys((each.path, each.line) for each in reports)
    yield from material(discussion, task, asking, around(discussion.setup.question, places, size))
    yield ONLY_HUNKS


def own_position(discussion: Discussion, task: Task) -> Parts:
    if (latest := latest_vote(discussion, task.expert)) and latest.answer:
        yield from tagged("your_position_so_far", f"{latest.position}: {latest.answer.reason}".rstrip(": "))


def wanted(discussion: Discussion, task: Task, stage: Stage) -> bool:
    return not task.passed_over


def needless(discussion: Discussion, task: Task) -> str:
    return "" if still_matters(discussion, task) else "Its blockers are settled."


def weight(discussion: Discussion, task: Task, verdict: Verdict) -> Weight:
    return "decides" if verdict.reason in ("missing_decide", "unsettled") or verdict.provisional else "normal"


def _opened(discussion: Discussion, turn: Task, blockers: list[Finding], now: float) -> Event:
    asked = {number for check in checks_of(turn) for number in check.findings}
    lone_majors = [
        number
        for number, finding in discussion.findings.items()
        if [held.opinion for held in finding.opinions.values()] == ["major"]
        and turn.expert not in finding.opinions
        and finding.ruling is None
        and number not in asked
    ]
    numbers = tuple(finding.number for finding in blockers)
    return TaskOpened(
        now,
        f"{turn.key}.check-{len(turn.children_of('check')) + 1}",
        "check",
        turn.round,
        turn.expert,
        seat=seat_of_the_voter(discussion, turn),
        parent=turn.key,
        findings=(*numbers, *lone_majors[:_MOST_TAKEN_ALONG]),
        blockers=numbers,
    )
