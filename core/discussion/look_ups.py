"""With `--repo`, an expert may ask to see files in place of answering. That is no vote and no fault."""

from typing import NamedTuple

from allheard.core.discussion.events import Step
from allheard.core.discussion.kinds.reading_in_parts import part_size
from allheard.core.discussion.outcome import Read
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.needs import MOST_NEEDS, Need, read_needs
from allheard.core.discussion.replies.positions import OPPOSING, closing_marker
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Parts, Reply
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import byte_count, start_within

MOST_LOOK_UPS = 2
LOOK_UP_BYTES = 24 * 1024
_SHORTEST_ANSWER = 1000
"""After the last look-up, a longer reply is read as an answer that also wishes it had seen more."""

OFFER = Text(f"""

You can be shown the repository's tracked files. If your answer depends on code that you were not shown, do \
not guess: reply with nothing but up to {MOST_NEEDS} lines in these forms, and you will be asked \
again. You can do so twice.
[NEED: path:120-180] for those lines, or a path alone for a file or a folder
[NEED: word] for where a name is defined and used
""")
ONCE_MORE = Text("\nAnswer now, as you were told above, or look up once more.")
NO_MORE = Text("\nThere are no more look-ups. Answer now, as you were told above.")


class Served(NamedTuple):
    reads: tuple[Read, ...]
    text: str


def may_look_up(discussion: Discussion, task: Task, step: Step) -> bool:
    speaks = task.kind.is_speech or task.kind.raises_findings
    return discussion.setup.repository is not None and speaks and step.remedy != "position"


def needs_in(discussion: Discussion, task: Task, reply: Reply) -> tuple[Need, ...]:
    """It is empty for an answer, and raises `FaultError` at one request too many."""
    needs = read_needs(reply.text) if may_look_up(discussion, task, reply.step) else ()
    if needs and (marker := closing_marker(reply.text)) and marker.position in OPPOSING:
        return ()  # Opposition is an answer, whatever else it would like to see.
    if len(task.look_ups) < MOST_LOOK_UPS:
        return needs
    if needs and len(reply.text) < _SHORTEST_ANSWER:
        raise FaultError(
            Fault("bad_output", "It asked for more files after its last look-up, and gave no answer.")
        )
    return ()


def shown(discussion: Discussion, task: Task, step: Step, used: int) -> Parts:
    """The end of a prompt that has `used` bytes so far: the offer, and what this task has looked up."""
    yield OFFER
    look_ups, room = task.look_ups, _room(discussion, task, step, used)
    for done, look_up in enumerate(look_ups):
        text = start_within(look_up.text, room // (len(look_ups) - done))
        room -= byte_count(text)
        yield from tagged("look_up", text)
    if look_ups:
        yield ONCE_MORE if len(look_ups) < MOST_LOOK_UPS else NO_MORE


def limit_of_the_next(discussion: Discussion, task: Task, step: Step, prompt_bytes: int) -> int:
    used = prompt_bytes - sum(byte_count(each.text) for each in task.look_ups)
    return min(LOOK_UP_BYTES, _room(discussion, task, step, used) // MOST_LOOK_UPS)


def _room(discussion: Discussion, task: Task, step: Step, used: int) -> int:
    """With a model that has overflowed, look-ups fill the prompt to three quarters of its context."""
    half = part_size(discussion, task, step)
    return max(half // 4, half * 3 // 2 - used) if half else LOOK_UP_BYTES * MOST_LOOK_UPS
