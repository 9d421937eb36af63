"""A voter grades the sources. Where all are weak, better ones are searched for or asked of the user."""

import msgspec

from allheard.core.discussion.kinds.common import for_a_checker, put_to_user, run
from allheard.core.discussion.kinds.fetch import fetch_events
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.replies.judgements import read_grades
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Busy, Progress, Reply
from allheard.core.discussion.tasks import Task

GRADE = Text("""
Grade each source as evidence for this question. A: primary or peer-reviewed. B: official or expert. \
C: informed, but second hand. D: unverified or outdated. E: unreliable or beside the point. Reply with one \
line for each source, in this form:

S<number>: <letter> - one sentence on why""")


def check(discussion: Discussion, busy: Busy, now: float) -> Progress:
    fetched = sum(source.text is not None for source in discussion.sources.values())
    if not discussion.setup.rules.checks.sources or not fetched:
        return None
    grading = for_a_checker(discussion, "grade", now, suffix=f"-{fetched}")
    if (events := run(discussion, busy, grading)) is not None:
        return events
    if not discussion.sources_are_weak:
        return None
    tool = discussion.setup.search_tool
    if tool and not any(source.name == f"{tool} (search)" for source in discussion.sources.values()):
        query = msgspec.json.encode({"query": discussion.setup.title}).decode()
        return fetch_events(
            len(discussion.sources) + 1, "tool", f"{tool} (search)", query, [f"tool/{tool}"], now
        )
    plea = "Every source was graded D or E. Paste a better one, or addresses one to a line, or continue."
    return put_to_user(discussion, "better_sources", "sources", plea, now)


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    shown = [number for number, source in discussion.sources.items() if source.text is not None]
    return Answer(Text(reply.text), judgement=read_grades(reply.text, shown))


def grade_the_sources(discussion: Discussion, task: Task, answer: Answer) -> None:
    for number, grade in answer.judgement.grades.items() if answer.judgement else ():
        discussion.sources[number].grade = grade
