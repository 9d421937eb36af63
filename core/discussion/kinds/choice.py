"""With `--option`, every expert chooses alone before the first proposal."""

from itertools import islice, permutations
from math import factorial
from zlib import crc32

from msgspec.structs import replace

from allheard.core.discussion.events import TaskOpened
from allheard.core.discussion.outcome import Answer
from allheard.core.discussion.prompting.material import listed_options, material
from allheard.core.discussion.prompting.parts import tagged
from allheard.core.discussion.replies.answers import material_of, with_citations_checked
from allheard.core.discussion.replies.choices import NONE, read_choice
from allheard.core.discussion.setup import Text
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.task_kind import Asking, Busy, Parts, Progress, Reply
from allheard.core.discussion.tasks import Task
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import printable

_MARKER = f"""\
End with one line in this form, with the option's name as it is written in place of X, or {NONE} if you know \
something better than all of them, and your main reason as one whole sentence:
[CHOICE: X] - reason"""

CHOOSE = Text(f"""
Choose one of the options alone, from the viewpoint of your role, before you hear anyone else. Their order \
means nothing. First give each option these two lines, each with one short sentence:
[FOR: name] - what speaks most for it
[AGAINST: name] - what speaks most against it

{_MARKER}""")

CHOICE_ALONE = Text(f"""
You gave the answer above, but it does not show one clear choice of your own. Reply with the choice line \
alone, and put its reason in new words.

{_MARKER}""")


def open_all(discussion: Discussion, busy: Busy, now: float) -> Progress:
    if not discussion.setup.options:
        return None
    if not (choices := discussion.tasks_of("choice")):
        return [TaskOpened(now, f"0.{name}.choice", "choice", 0, name, "user") for name in discussion.seats]
    return [] if any(choice.key in busy for choice in choices) else None


def order_for(discussion: Discussion, expert: str) -> list[str]:
    """Models favour what comes first. So each option leads in turn, and an order recurs only when it must."""
    first, *rest = options = discussion.setup.options
    seat = list(discussion.seats).index(expert)
    lap = seat // len(options) % factorial(len(rest))
    order = [first, *next(islice(permutations(rest), lap, None))]
    turn = (seat + crc32(discussion.id.encode())) % len(options)
    return order[turn:] + order[:turn]


def prompt(discussion: Discussion, task: Task, asking: Asking) -> Parts:
    yield from material(discussion, task, asking)
    yield from listed_options(order_for(discussion, task.expert))
    yield CHOOSE


def prompt_again(discussion: Discussion, task: Task) -> Parts:
    yield from listed_options(order_for(discussion, task.expert))
    yield from tagged("your_answer", task.unclear_attempt.partial or "")
    yield CHOICE_ALONE


def read(discussion: Discussion, task: Task, reply: Reply) -> Answer:
    text, options = reply.text, discussion.setup.options
    if (chosen := read_choice(printable(text), options, material_of(discussion, task))) is None:
        named = ", ".join((*options, NONE))
        detail = f"It needs one line such as [CHOICE: {options[0]}], for one of: {named}."
        raise FaultError(Fault("unclear", detail, lacks="choice"))
    choice = chosen.option or NONE
    if reply.step.remedy == "position":
        reason = f" - {chosen.reason}" if chosen.reason else ""
        text = f"{(task.unclear_attempt.partial or '').strip()}\n\n[CHOICE: {choice}]{reason}"
    return replace(with_citations_checked(discussion, text, reason=chosen.reason), choice=choice)
