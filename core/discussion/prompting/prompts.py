"""The prompt for an attempt is its kind's, changed by the remedy for the fault before it."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from allheard.core.discussion.look_ups import may_look_up, shown
from allheard.core.discussion.prompting import instructions
from allheard.core.discussion.prompting.parts import SHARED, joined, tagged
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Parts
from allheard.core.discussion.tasks import Attempt, Task
from allheard.core.text import byte_count

_SYSTEM = Text(instructions.PANEL)


class Prompt(NamedTuple):
    system: Text
    parts: tuple[Text, ...]
    cache_points: tuple[int, ...] = ()
    """After so many parts, text ends that other seats are sent too: the material, then a round's history."""

    @property
    def size(self) -> int:
        """In bytes, which follow tokens better than characters do outside ASCII."""
        return sum(map(byte_count, (self.system, *self.parts)))


def prompt_for(discussion: Discussion, task: Task, asking: Asking, *, shared_first: bool = False) -> Prompt:
    """A cache holds only the beginning of a prompt. With `shared_first`, the role follows what is shared."""
    step, parts = asking.step, task.kind.prompt(discussion, task, asking)
    if task.kind.asks != "expert":
        return Prompt(Text(), joined(parts))
    if step.remedy == "position":
        again = task.kind.prompt_again
        parts = again(discussion, task) if again else _position_alone(task.unclear_attempt)
    elif may_look_up(discussion, task, step):
        before = joined(parts)
        parts = chain(before, shown(discussion, task, step, sum(map(byte_count, before))))
    if step.remedy == "shorter":
        parts = chain(parts, [instructions.SHORTER])
    role, marked = task.asked_in(step).prompt, joined(parts)
    own = tuple(part for part in marked if part is not SHARED)
    if not shared_first or len(own) == len(marked):
        return Prompt(_system(role), own)
    marks = (at for at, part in enumerate(marked) if part is SHARED)
    points = tuple(at - earlier for earlier, at in enumerate(marks))
    return Prompt(_SYSTEM, (*own[: points[-1]], _role(role), *own[points[-1] :]), points)


@lru_cache(maxsize=256)
def _role(role_prompt: str) -> Text:
    return Text(f"\nThis is your role on the panel:\n{role_prompt}\n\n")


@lru_cache(maxsize=256)
def _system(role_prompt: str) -> Text:
    return Text(f"{role_prompt}\n\n{instructions.PANEL}")


def _position_alone(unclear: Attempt) -> Parts:
    yield from tagged("your_answer", unclear.partial or "")
    yield instructions.POSITION_ALONE
