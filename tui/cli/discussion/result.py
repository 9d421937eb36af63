"""A discussion's result, and the exit code that goes with it."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from allheard.core.recovery.catalog import explain
from allheard.core.result.as_json import as_json
from allheard.core.result.findings import is_open, place_of
from allheard.core.result.result import Result
from allheard.core.result.sections import Remark
from allheard.core.surface import Discussion, FailedQuestion
from allheard.core.text import count, duration, one_line
from allheard.tui.cli import exits
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, say_section, tell

_LINE = 4000
_COLOURS = {"good": "green", "bad": "red", "warn": "yellow"}


def conclude(discussion: Discussion, *, in_brief: bool = False) -> int:
    """It prints the result, and returns its exit code. `in_brief` leaves the full proposal out."""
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
    """It gives a command to suggest, with the settings that this one used."""
    config = invocation().config
    return shlex.join(["allheard", *(("--config", config) if config else ()), *words])


def _is_kept(discussion: Discussion) -> bool:
    """It tells whether a later command could act on it."""
    return discussion.setup.origin != "drill"


def _say_result(result: Result, in_brief: bool) -> None:
    if result.choices:
        say(result.choices.line, "bold")
    say(result.headline, f"bold {_COLOURS[result.tone]}")
    for sentence in result.caveats:
        say(one_line(sentence, _LINE))
    for key, title, items in result.sections:
        if key == "findings":
            say(f"\n{title}", "bold")
            for item in items:
                say(one_line(_at_its_place(item, result.discussion), _LINE), _COLOURS.get(item.tone, ""))
                say_section("", item.detail, indent=4)
        elif key == "recommendation":
            say_section(title, items[0].text)
        else:
            say_section(title, "\n".join(f"- {one_line(str(item), _LINE)}" for item in items))
    if not in_brief and result.proposal != result.recommendation:
        say_section("The proposal in full", result.proposal)


def _at_its_place(item: Remark, discussion: Discussion) -> str:
    """The line opens with `path:line` as seen from here, which is what editors and terminals follow."""
    setup, report = discussion.setup, item.finding.best if item.finding else None
    if report is None or not report.located or not report.line:
        return str(item)
    path = report.path or setup.submission
    if setup.change and Path.cwd().is_relative_to(setup.change.folder):
        path = os.path.relpath(Path(setup.change.folder, path))
    return (
        f"{path}:{report.line}{str(item).removeprefix(place_of(item.finding))}"
        if path and item.finding
        else str(item)
    )


def _say_what_is_left(result: Result) -> None:
    discussion, name = result.discussion, result.discussion.id
    if _is_kept(discussion):
        took = duration(discussion.elapsed(discussion.updated))
        rounds = f"{count(len(discussion.rounds), 'round')}, " if discussion.lead else "It took "
        say(f"\n{rounds}{took}, {result.cost.with_saving}.", "dim")
        say(f"Full report: {command_line('show', name)}")
        if result.offer("resume").allowed:
            say(f"Go on with: {command_line('resume', name)}")
        if discussion.setup.change and not discussion.lead and any(map(is_open, result.findings)):
            say(f"After mending, review it again with: --follows {name}")
        for finding in (*result.verdict.unsettled, *result.verdict.blocks)[:1]:
            say(f"If {finding} is wrong: {command_line('dismiss', f'{name}.{finding}', '--reason', 'TEXT')}")
            if result.verdict.unsettled:
                say(f"If it is right: {command_line('confirm', f'{name}.{finding}')}")
        if result.may_continue:
            say(f"Accept a provisional verdict with: {command_line('continue', name)}")
    for number, cause in enumerate(result.causes):
        say_section("" if number else "Open questions", one_line(f"{cause.labels}: {cause.sentence}", _LINE))
        if _is_kept(discussion):
            say("\n".join(_next_steps(cause.questions)))


def _next_steps(group: list[FailedQuestion]) -> Iterator[str]:
    """It gives their one remedy, then the command that closes each, unwrapped so that it can be copied."""
    remedy = explain(group[0].fault, group[0].model).next_step
    commands = [failed.explain().next_step for failed in group]
    remedies = [remedy] if remedy and commands[0].startswith(remedy) else []
    for step in (*remedies, *(command.removeprefix(remedy) for command in commands)):
        yield "    " + one_line(step.replace("`allheard ", f"`{command_line()} "), _LINE)
