"""Who chose which option, before anyone had heard the others."""

from collections.abc import Iterable
from typing import NamedTuple

from allheard.core.discussion.replies.choices import NONE, bare_name
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.errors import InputError
from allheard.core.limits import MOST_OPTIONS, OPTION_LENGTH
from allheard.core.text import is_blank, one_line, printable


class OptionTally(NamedTuple):
    option: str
    choosers: list[Task]

    @property
    def name(self) -> str:
        return option_name(self.option)


def checked_options(given: Iterable[str]) -> tuple[str, ...]:
    """Options lose odd spaces and a list's commas. It raises `InputError` where one could not be named."""
    options = tuple(" ".join(printable(each).split()).strip(",;，、； ") for each in given)
    if len(options) == 1 or len(options) > MOST_OPTIONS:
        raise InputError(
            f"A choice needs from 2 to {MOST_OPTIONS} options, not {len(options)}. Add or drop some."
        )
    seen: dict[str, str] = {}
    for option in options:
        if is_blank(same := bare_name(option).casefold()):
            raise InputError("An option is empty. Give each a name.")
        if len(option) > OPTION_LENGTH:
            advice = "Give it a short name, and describe it in the question."
            raise InputError(
                f"The option {one_line(option, 40)!r} is over {OPTION_LENGTH} characters. {advice}"
            )
        if same == NONE.casefold():
            raise InputError(
                f"{option!r} is what an expert says for none of the options. Call it 'Do nothing'."
            )
        if same in seen:
            raise InputError(f"The options {seen[same]!r} and {option!r} are the same. Drop or rename one.")
        seen[same] = option
    return options


def option_name(option: str) -> str:
    return "none of them" if option == NONE else option


def first_choices(discussion: Discussion) -> list[OptionTally]:
    """The most chosen comes first, and a tie keeps the user's order. NONE is there only if chosen."""
    if not discussion.setup.options:
        return []
    choosers: dict[str, list[Task]] = {option: [] for option in discussion.setup.options}
    for task in discussion.tasks_of("choice"):
        if task.answer and task.answer.choice:
            choosers.setdefault(task.answer.choice, []).append(task)
    return sorted(map(OptionTally._make, choosers.items()), key=lambda each: -len(each.choosers))


def tally_line(tallies: list[OptionTally]) -> str:
    """It reads like "Redis 3, Postgres 2", and is empty until someone has chosen."""
    return ", ".join(f"{each.name} {len(each.choosers)}" for each in tallies if each.choosers)
