"""The lead checks the question, and the user is asked where its scope is wrong."""

from allheard.core.discussion.events import TaskOpened
from allheard.core.discussion.kinds.common import put_to_user, run
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Progress
from allheard.core.discussion.tasks import Task

BRIEF = Text("""
Do not answer the question yet. Judge whether a panel can research it. It needs a task, some context, and \
the specific questions to settle. Reply in exactly this form:

SCOPE: one of OK, BROAD, NARROW - one sentence on why
BRIEF: one of COMPLETE, INCOMPLETE

After INCOMPLETE, write the question again with what it lacks, keeping to what the asker meant and marking \
your assumptions as such.""")


def check(discussion: Discussion, busy: Busy, now: float) -> Progress:
    lead = discussion.lead
    if not discussion.setup.rules.checks.brief or lead is None:
        return None
    key = f"0.{lead}.brief"
    if (events := run(discussion, busy, TaskOpened(now, key, "brief", 0, lead))) is not None:
        return events
    answer = discussion.tasks[key].answer
    if not answer or not answer.judgement or answer.judgement.scope == "ok":
        return None
    matter = f"The lead finds the scope too {answer.judgement.scope}. {answer.judgement.note}"
    return put_to_user(
        discussion, "scope", "scope", f"{matter}\nSay what to cover, or continue as it is.", now
    )


def refine_the_question(discussion: Discussion, task: Task, answer: Answer) -> None:
    discussion.refined_question = answer.judgement.refined_question if answer.judgement else None


def set_the_scope(discussion: Discussion, task: Task, answer: Answer) -> None:
    discussion.scope = answer.text
