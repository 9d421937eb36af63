"""The user puts a question to one expert. Its answer is no vote."""

from allheard.core.discussion.events import TaskOpened
from allheard.core.discussion.kinds.on_findings import case_for
from allheard.core.discussion.prompting.material import with_the_proposal
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Parts
from allheard.core.discussion.tasks import Task

SIDE = Text("\nAnswer the user's side question directly. This is not a vote, so give no position.")


def opened(
    discussion: Discussion, expert: str, question: Text, asked_by: str, findings: tuple[int, ...], now: float
) -> TaskOpened:
    round_ = discussion.voted_round.number if discussion.voted_round else 0
    key = f"{round_}.{expert}.side-{1 + len(discussion.tasks_of('side'))}"
    return TaskOpened(now, key, "side", round_, expert, asked_by, question, findings=findings)


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from with_the_proposal(discussion, task, asking)
    own = discussion.rounds[task.round - 1].votes.get(task.expert) if task.round else None
    if own and own.answer:
        yield from tagged("your_vote", own.answer.text)
    for number in task.findings:
        yield from tagged("finding", case_for(discussion.findings[number]))
    yield from tagged("side_question", task.question or "")
    yield SIDE
