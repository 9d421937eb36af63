"""A voter takes a position on the lead's proposal."""

from allheard.core.discussion.outcome import Answer, Verdict
from allheard.core.discussion.prompting.instructions import LATE, MARKER
from allheard.core.discussion.prompting.material import earlier_reviews, material
from allheard.core.discussion.prompting.parts import SHARED, tagged
from allheard.core.discussion.replies.answers import material_of, with_citations_checked, with_marker
from allheard.core.discussion.replies.positions import (
    SUPPORTING,
    names_a_position,
    position_asked_again,
    read_position,
)
from allheard.core.discussion.replies.substance import lack_in_a_vote, saw_nothing
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Parts, Reply, Weight
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import is_critical, rests_on_a_skip
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.policy import Stage
from allheard.core.text import printable

VOTE = Text(f"""
Vote on the proposal. Look for what is wrong, missing or unproven from the viewpoint of your role: name the \
case that breaks it, and what would mend it. Do not restate it, do not follow the other reviewers, and do \
not invent faults. If it deals with a point that was raised earlier, let that point go. Be brief.

{MARKER}""")

MISSED = Text("""
You missed the vote on an earlier version of the proposal. If you would have raised something against it \
that still applies, raise it now.
""")

MOVED_ON = Text("""
The discussion has moved on since, to the later version above. That is for your information: your position \
is on the text inside the proposal tags.
""")


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking)
    if task.round > 1:
        yield from earlier_reviews(discussion.rounds[task.round - 2], asking.compact)
    if missed := [round_ for key in task.carries if (round_ := discussion.tasks[key].round)]:
        if not asking.compact:
            yield from tagged("missed_version", discussion.proposal(discussion.rounds[missed[-1] - 1]) or "")
        yield MISSED
    yield from tagged("proposal", discussion.proposal(discussion.rounds[task.round - 1]) or "")
    yield SHARED
    latest = discussion.voted_round
    if latest and latest.number > task.round and not asking.compact:
        yield from tagged("later_version", discussion.proposal(latest) or "")
        yield MOVED_ON
    elif asking.is_late(task):
        yield LATE
    yield VOTE


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    text, shown = reply.text, material_of(discussion, task)
    earlier = (task.unclear_attempt.partial or "").strip() if reply.step.remedy == "position" else None
    if reply.vote:
        return Answer(Text(text), *reply.vote)
    if earlier is None:
        marker = read_position(printable(text), shown)
    else:
        marker = position_asked_again(printable(text), printable(earlier), shown)
    if marker is None and earlier is None and not names_a_position(text) and (lack := lack_in_a_vote(text)):
        raise FaultError(Fault("bad_output", lack))
    if marker and marker.position in SUPPORTING and saw_nothing(earlier or text):
        raise FaultError(Fault("bad_output", "It supports what it says that it has not read."))
    if marker is None:
        raise FaultError(Fault("unclear", "The answer gives no single clear position of its own."))
    if earlier is not None:
        text = with_marker(earlier, marker.position, marker.reason)
    return with_citations_checked(discussion, text, marker.position, marker.reason)


def wanted(discussion: Discussion, task: Task, stage: Stage) -> bool:
    round_ = discussion.rounds[task.round - 1]
    if round_.continued:
        return False
    return round_ is discussion.rounds[-1] or (stage == "final" and round_ is discussion.voted_round)


def weight(discussion: Discussion, task: Task, verdict: Verdict) -> Weight:
    if task.round != verdict.round:
        return "superseded"
    if verdict.reason in ("too_few", "missing_decide", "continued") or (
        verdict.provisional and rests_on_a_skip(discussion)
    ):
        return "decides"
    return "critical" if is_critical(discussion, task.expert) else "normal"
