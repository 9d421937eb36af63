"""A discussion's result, and the exit code that goes with it."""

import shlex
from collections.abc import Iterable, Iterator
from textwrap import indent

from allheard.core.discussion.cost import cost_of
from allheard.core.discussion.inbox import FailedQuestion, by_cause, inbox_of
from allheard.core.discussion.limitations import limitations_of
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.positions import without_marker
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.summary import as_json
from allheard.core.discussion.verdict import verdict_of
from allheard.core.discussion.wording import POSITION_WORDS, caveats, task_label, verdict_line
from allheard.core.recovery.catalog import explain
from allheard.core.text import count, duration, one_line, printable
from allheard.tui.cli import exits
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, tell

_LINE = 4000
_COLOURS = {"approved": "green", "rejected": "red", "incomplete": "yellow"}


def conclude(discussion: Discussion) -> int:
    """Print the result, and return the exit code of its verdict."""
    verdict = verdict_of(discussion)
    if invocation().as_json:
        say_json(as_json(discussion))
    else:
        _say_result(discussion, verdict)
    return exits.BY_DECISION[verdict.decision]


def tell_interruption(discussion: Discussion) -> None:
    if invocation().as_json:
        say_json(as_json(discussion))
    if discussion.state == "running":
        tell(f"\n{discussion.id} goes on in another process.")
    elif discussion.state == "finished":
        tell(f"\n{discussion.id} had just finished. See it with: {command_line('show', discussion.id)}")
    else:
        tell(f"\nInterrupted, and nothing is lost. Go on with: {command_line('resume', discussion.id)}")


def command_line(*words: str) -> str:
    """A command to suggest, with the settings that this one used."""
    config = invocation().config
    return shlex.join(["allheard", *(("--config", config) if config else ()), *words])


def _say_result(discussion: Discussion, verdict: Verdict) -> None:
    say(verdict_line(verdict), f"bold {_COLOURS[verdict.decision]}")
    for sentence in caveats(discussion, verdict):
        say(one_line(sentence, _LINE))
    for title, body in _findings(discussion, verdict):
        _section(title, body)
    facts = [
        count(len(discussion.rounds), "round"),
        duration(discussion.elapsed(discussion.updated)),
        str(cost_of(discussion.tasks.values())),
    ]
    say(f"\nDiscussion {discussion.id}: {', '.join(facts)}.", "dim")
    if discussion.setup.origin == "drill":
        return  # Its store is gone, so no command could act on it.
    say(f"Full report: {command_line('show', discussion.id)}", "dim")
    if discussion.state == "interrupted":
        say(f"Go on with: {command_line('resume', discussion.id)}")
    if verdict.decision == "incomplete" and verdict_of(discussion, if_continued=True).decision == "approved":
        say(f"Accept a provisional verdict with: {command_line('continue', discussion.id)}")
    groups = by_cause(inbox_of(discussion, verdict))
    _section("Open questions", "\n".join(line for group in groups for line in _open(discussion, group)))


def _findings(discussion: Discussion, verdict: Verdict) -> Iterator[tuple[str, str]]:
    from allheard.core.reports import digest

    recommendation = digest.recommendation(discussion)
    yield "Recommendation" + ("" if verdict.decision == "approved" else " (not approved)"), recommendation
    yield (
        "What the panel changed",
        _bullets(f"Round {each.round}: {each.text}" for each in digest.changes(discussion)),
    )
    if dissent := digest.strongest_dissent(discussion):
        said = f"{dissent.who}, {POSITION_WORDS[dissent.position]}: {dissent.reason or 'no reason given.'}"
        yield "Strongest dissent", one_line(said, _LINE)
    standing = [each for each in digest.findings(discussion) if each.standing != "not raised again"]
    yield (
        "Conditions and concerns",
        _bullets(
            f"{each.kind.capitalize()} ({each.raised_by}): {each.text}"
            for each in standing
            if each.raised != [dissent]
        ),
    )
    round_ = discussion.voted_round
    if (
        recommendation
        and round_
        and (whole := without_marker(discussion.proposal(round_) or "")) != recommendation
    ):
        yield "The proposal in full", whole
    limitations = limitations_of(discussion, verdict)
    yield (
        "Limitations",
        _bullets(f"{each.code}: {each.message}" if each.code else each.message for each in limitations),
    )


def _open(discussion: Discussion, group: list[FailedQuestion]) -> Iterator[str]:
    """Their one cause and its remedy, then the command that closes each."""
    cause = explain(group[0].fault, group[0].model)
    labels = ", ".join(task_label(discussion.task(failed.id)) for failed in group)
    yield one_line(f"{labels}: {cause.sentence}", _LINE)
    for number, failed in enumerate(group):
        step = failed.explain().next_step.removeprefix(cause.next_step if number else "")
        yield "  " + one_line(step.replace("`allheard ", f"`{command_line()} "), _LINE)


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {one_line(item, _LINE)}" for item in items)


def _section(title: str, body: str) -> None:
    """The body is indented, so that a model's text cannot pass for ours."""
    if body:
        say(f"\n{title}", "bold")
        say(indent(printable(body), "  "))
