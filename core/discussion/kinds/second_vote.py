"""A voter whose blockers were all overruled, and whose vote decides, is shown why and votes once more."""

from allheard.core.discussion.events import Event, TaskOpened
from allheard.core.discussion.kinds import check
from allheard.core.discussion.kinds.on_findings import case_for
from allheard.core.discussion.kinds.review import FINDING_FORM
from allheard.core.discussion.prompting.instructions import MARKER
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.seating import seat_of_the_voter
from allheard.core.discussion.setup import Text
from allheard.core.discussion.standings import blockers_of
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Busy, Parts, Progress
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import grounds_of

SECOND_VOTE = Text(f"""
You raised the findings above as blockers. Other reviewers checked them, and gave the replies shown. They \
may be wrong: trace each reply through the submission, and do not give way just to agree. Then vote once \
more. If you see a fault that you have not raised yet, add it in this form:

{FINDING_FORM}

{MARKER}""")


def open_those_owed(discussion: Discussion, busy: Busy, now: float) -> Progress:
    if not discussion.findings or check.awaits_a_vote_or_check(discussion, busy):
        return None
    votes = discussion.rounds[0].votes
    owed = (votes[voter] for voter in grounds_of(discussion).to_vote_again)
    return [_opened(discussion, turn, now) for turn in owed if not turn.second_vote] or None


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    findings = [discussion.findings[number] for number in task.findings]
    yield from check.material_around(discussion, task, asking, findings)
    for finding in findings:
        yield from tagged("finding", case_for(finding))
        for voter, held in finding.opinions.items():
            if held.checked and voter != task.expert:
                yield from tagged("reply", f"On {finding.id}: {held.opinion}. {held.reason}".strip())
        if finding.past == "refuted":
            yield from tagged("reply", f"On {finding.id}: wrong. {finding.past_reason}".strip())
    yield from check.own_position(discussion, task)
    yield SECOND_VOTE


def needless(discussion: Discussion, task: Task) -> str:
    return "" if task.expert in grounds_of(discussion).to_vote_again else "This vote no longer decides."


def _opened(discussion: Discussion, turn: Task, now: float) -> Event:
    overruled = tuple(each.number for each in blockers_of(discussion, turn.expert) if each.ruling is None)
    earlier = len(turn.children_of("second_vote"))
    return TaskOpened(
        now,
        f"{turn.key}.second-vote{f'-{earlier + 1}' if earlier else ''}",
        "second_vote",
        turn.round,
        turn.expert,
        seat=seat_of_the_voter(discussion, turn),
        parent=turn.key,
        findings=overruled,
    )
