"""A discussion's result, and the exit code that goes with it."""

import shlex
from collections.abc import Iterable, Iterator

from allheard.core.discussion.cost import cost_of
from allheard.core.discussion.inbox import FailedQuestion, by_cause, inbox_of
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import may_continue, verdict_of
from allheard.core.discussion.wording import task_label
from allheard.core.recovery.catalog import explain
from allheard.core.result.as_json import as_json
from allheard.core.result.result import Result
from allheard.core.text import count, duration, one_line
from allheard.tui.cli import exits
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, say_section, tell

_LINE = 4000
_COLOURS = {"approved": "green", "rejected": "red", "incomplete": "yellow"}


def conclude(discussion: Discussion, *, in_brief: bool = False) -> int:
    """Print the result, and return the exit code of its verdict. `in_brief` leaves the full proposal out."""
    verdict = verdict_of(discussion)
    if invocation().as_json:
        say_json(as_json(discussion))
    else:
        _say_opening(discussion, verdict, in_brief)
        _say_what_is_left(discussion, verdict)
    return exits.BY_DECISION[verdict.decision]


def tell_interruption(discussion: Discussion) -> None:
    name = discussion.id
    if invocation().as_json:
        say_json(as_json(discussion))
    if not _is_kept(discussion):
        tell("The drill was left before its end.")
    elif discussion.state == "running":
        tell(f"{name} goes on in another process.")
    elif discussion.state == "finished":
        tell(f"{name} had just finished. See it with: {command_line('show', name)}")
    else:
        tell(f"Interrupted, and nothing is lost. Go on with: {command_line('resume', name)}")


def command_line(*words: str) -> str:
    """A command to suggest, with the settings that this one used."""
    config = invocation().config
    return shlex.join(["allheard", *(("--config", config) if config else ()), *words])


def _is_kept(discussion: Discussion) -> bool:
    """Whether a later command could act on it."""
    return discussion.setup.origin != "drill"


def _say_opening(discussion: Discussion, verdict: Verdict, in_brief: bool) -> None:
    result = Result(discussion)
    say(result.headline, f"bold {_COLOURS[verdict.decision]}")
    for sentence in result.caveats:
        say(one_line(sentence, _LINE))
    for key, title, items in result.sections:
        if key == "recommendation":
            say_section(title, items[0].text)
        elif key != "limitations":
            _say_list(title, map(str, items))
    if not in_brief and result.proposal != result.recommendation:
        say_section("The proposal in full", result.proposal)
    _say_list(
        "Limitations", (": ".join(filter(None, (each.code, each.message))) for each in result.limitations)
    )


def _say_what_is_left(discussion: Discussion, verdict: Verdict) -> None:
    name = discussion.id
    if _is_kept(discussion):
        took = duration(discussion.elapsed(discussion.updated))
        say(
            f"\n{count(len(discussion.rounds), 'round')}, {took}, {cost_of(discussion.tasks.values())}.",
            "dim",
        )
        say(f"Full report: {command_line('show', name)}")
        if discussion.state == "interrupted":
            say(f"Go on with: {command_line('resume', name)}")
        if may_continue(discussion):
            say(f"Accept a provisional verdict with: {command_line('continue', name)}")
    for number, group in enumerate(by_cause(inbox_of(discussion, verdict))):
        cause = explain(group[0].fault, group[0].model)
        labels = ", ".join(task_label(discussion.task(failed.id)) for failed in group)
        say_section("" if number else "Open questions", one_line(f"{labels}: {cause.sentence}", _LINE))
        if _is_kept(discussion):
            say("\n".join(_next_steps(group, cause.next_step)))


def _next_steps(group: list[FailedQuestion], remedy: str) -> Iterator[str]:
    """Their one remedy, then the command that closes each, unwrapped so that it can be copied."""
    commands = [failed.explain().next_step for failed in group]
    remedies = [remedy] if remedy and commands[0].startswith(remedy) else []
    for step in (*remedies, *(command.removeprefix(remedy) for command in commands)):
        yield "    " + one_line(step.replace("`allheard ", f"`{command_line()} "), _LINE)


def _say_list(title: str, items: Iterable[str]) -> None:
    say_section(title, "\n".join(f"- {one_line(item, _LINE)}" for item in items))
