"""A voter reviews the user's own text or change."""

from allheard.core.discussion.prompting.instructions import LATE, MARKER
from allheard.core.discussion.prompting.material import material
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Parts
from allheard.core.discussion.tasks import Task

REVIEW = Text(f"""
Vote on the submission exactly as it stands: nobody will revise it. Look for what is wrong, missing or \
unproven from the viewpoint of your role: quote the place, name the case that breaks it, and say what would \
mend it. Do not restate it, and do not invent faults. Be brief.

{MARKER}""")


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking)
    yield from [LATE] * asking.is_late(task)
    yield REVIEW
