"""A voter reviews the user's own text or change, and lists its findings before its position."""

from allheard.core.discussion import filing
from allheard.core.discussion.kinds import vote
from allheard.core.discussion.kinds.on_findings import (
    FIXED,
    OPINIONS,
    case_for,
    settled_earlier,
    with_findings,
)
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.instructions import LATE, MARKER
from allheard.core.discussion.prompting.material import material, numbered_submission
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Parts, Reply
from allheard.core.discussion.tasks import Task

FINDING_FORM = """\
[FINDING: severity] path:line - the fault, as one whole sentence
> the line itself, quoted exactly and without its number
The case that breaks, and what would mend it.

The severity is blocker (must be mended first), major (can be mended later) or minor (worth knowing). In a \
text without files, the place is the line number alone."""

REVIEW = Text(f"""
Review the submission exactly as it stands. Your role says where to look hardest, not \
what to leave out. Report a fault only if you can name the case that breaks. No finding is a good answer, so \
do not invent one, and do not restate the submission. List each finding in this form, the worst first:

{FINDING_FORM} With a blocker, do not support it.

{MARKER}""")


AGAIN = Text(f"""
An earlier version was reviewed, and the findings above were left open. First say how each stands in this \
version, on one line, with its number in place of n and your opinion in place of X. Do not list them again \
as new findings.
{OPINIONS}{FIXED}
""")


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking, numbered_submission(discussion))
    yield from settled_earlier(discussion)
    for number in task.findings:
        yield from tagged("earlier_finding", case_for(discussion.findings[number]))
    yield from [AGAIN] * bool(task.findings)
    yield from [LATE] * asking.is_late(task)
    yield REVIEW


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    return with_findings(discussion, task, vote.read(discussion, task, reply))


def enter(discussion: Discussion, task: Task, answer: Answer) -> None:
    filing.enter(discussion, task, answer)
    if answer.position:
        discussion.rounds[0].latest[task.expert] = task
