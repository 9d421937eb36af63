"""A discussion's result, and the exit code that goes with it."""

import shlex
from collections.abc import Iterable, Iterator

from allheard.core.discussion.cost import cost_of
from allheard.core.discussion.inbox import FailedQuestion, by_cause, inbox_of
from allheard.core.discussion.limitations import limitations_of
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.replies.positions import without_marker
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.summary import as_json
from allheard.core.discussion.verdict import may_continue, verdict_of
from allheard.core.discussion.wording import POSITION_WORDS, caveats, task_label, verdict_line
from allheard.core.recovery.catalog import explain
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
    from allheard.core.reports import digest

    say(verdict_line(verdict), f"bold {_COLOURS[verdict.decision]}")
    for sentence in caveats(discussion, verdict):
        say(one_line(sentence, _LINE))
    recommendation = digest.recommendation(discussion)
    say_section("Recommendation" + " (not approved)" * (verdict.decision != "approved"), recommendation)
    _say_list("What the panel changed", (f"Round {c.round}: {c.text}" for c in digest.changes(discussion)))
    if dissent := digest.strongest_dissent(discussion):
        said = f"{dissent.who}, {POSITION_WORDS[dissent.position]}: {dissent.reason or 'no reason given.'}"
        say_section("Strongest dissent", one_line(said, _LINE))
    findings = (
        f"{each.text} ({each.kind} of {each.raised_by}; {each.standing})"
        for each in digest.findings(discussion)
        if each.standing != "not raised again" and each.raised[-1:] != [dissent]
    )
    _say_list("Conditions and concerns", findings)
    if recommendation and discussion.voted_round and not in_brief:
        whole = without_marker(discussion.proposal(discussion.voted_round) or "")
        say_section("The proposal in full", whole if whole != recommendation else "")


def _say_what_is_left(discussion: Discussion, verdict: Verdict) -> None:
    name, limitations = discussion.id, limitations_of(discussion, verdict)
    _say_list("Limitations", (": ".join(filter(None, (each.code, each.message))) for each in limitations))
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
