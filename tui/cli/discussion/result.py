"""A discussion's result, and the exit code that goes with it."""

import shlex
from collections.abc import Iterator

from allheard.core.recovery.catalog import explain
from allheard.core.result.as_json import as_json
from allheard.core.result.result import Result
from allheard.core.surface import Discussion, FailedQuestion
from allheard.core.text import count, duration, one_line
from allheard.tui.cli import exits
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, say_section, tell

_LINE = 4000
_COLOURS = {"good": "green", "bad": "red", "warn": "yellow"}


def conclude(discussion: Discussion, *, in_brief: bool = False) -> int:
    """Prints the result, and returns its exit code. `in_brief` leaves the full proposal out."""
    result = Result(discussion)
    if invocation().as_json:
        say_json(as_json(discussion))
    else:
        _say_result(result, in_brief)
        _say_what_is_left(result)
    return exits.BY_DECISION[result.verdict.decision]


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
    """Gives a command to suggest, with the settings that this one used."""
    config = invocation().config
    return shlex.join(["allheard", *(("--config", config) if config else ()), *words])


def _is_kept(discussion: Discussion) -> bool:
    """Whether a later command could act on it."""
    return discussion.setup.origin != "drill"


def _say_result(result: Result, in_brief: bool) -> None:
    say(result.headline, f"bold {_COLOURS[result.tone]}")
    for sentence in result.caveats:
        say(one_line(sentence, _LINE))
    for key, title, items in result.sections:
        bullets = (f"- {one_line(str(item), _LINE)}" for item in items)
        say_section(title, items[0].text if key == "recommendation" else "\n".join(bullets))
    if not in_brief and result.proposal != result.recommendation:
        say_section("The proposal in full", result.proposal)


def _say_what_is_left(result: Result) -> None:
    discussion, name = result.discussion, result.discussion.id
    if _is_kept(discussion):
        took = duration(discussion.elapsed(discussion.updated))
        say(f"\n{count(len(discussion.rounds), 'round')}, {took}, {result.cost}.", "dim")
        say(f"Full report: {command_line('show', name)}")
        if result.offer("resume").allowed:
            say(f"Go on with: {command_line('resume', name)}")
        if result.may_continue:
            say(f"Accept a provisional verdict with: {command_line('continue', name)}")
    for number, cause in enumerate(result.causes):
        say_section("" if number else "Open questions", one_line(f"{cause.labels}: {cause.sentence}", _LINE))
        if _is_kept(discussion):
            say("\n".join(_next_steps(cause.questions)))


def _next_steps(group: list[FailedQuestion]) -> Iterator[str]:
    """Gives their one remedy, then the command that closes each, unwrapped so that it can be copied."""
    remedy = explain(group[0].fault, group[0].model).next_step
    commands = [failed.explain().next_step for failed in group]
    remedies = [remedy] if remedy and commands[0].startswith(remedy) else []
    for step in (*remedies, *(command.removeprefix(remedy) for command in commands)):
        yield "    " + one_line(step.replace("`allheard ", f"`{command_line()} "), _LINE)
