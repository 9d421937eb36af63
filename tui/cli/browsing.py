"""`list`, `inbox` and `show`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from allheard.core.errors import InputError
from allheard.tui.cli import options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import is_terminal, json_text, say, say_json, say_table, tell
from allheard.tui.saving import save_report

if TYPE_CHECKING:
    from allheard.core.engine.api import Engine
    from allheard.core.result.summary import Summary

_LATEST = 20
_BY_SUFFIX = {".html": "html", ".htm": "html", ".json": "json"}
_WEIGHTS = {"decides": "decides", "critical": "critical", "normal": "normal", "superseded": "old round"}


@click.command("list")
@click.argument("words", nargs=-1)
@click.option("-s", "--search", default="", metavar="TEXT", help="The same as giving WORDS.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"At most this many, or 0 for all. A terminal gets {_LATEST}; a pipe and --json get all.",
)
@options.common
def list_(words: tuple[str, ...], search: str, limit: int | None) -> None:
    """List the discussions, the running and the latest first.

    With WORDS, only those that hold them all in the question or in one answer.
    """
    from allheard.tui.cli.running import with_engine

    search = " ".join([*words, search]).strip()
    if limit is None and is_terminal(sys.stdout) and not invocation().as_json:
        limit = _LATEST

    async def listing(engine: "Engine") -> None:
        found = await engine.history.summaries(search=search, limit=min(limit, 10**9) + 1 if limit else None)
        shown = found[: limit or None]
        if invocation().as_json:
            say_json(await engine.history.as_json([each.id for each in shown]))
        elif shown:
            say_table(("ID", "UPDATED", "VERDICT", "HEARD", "OPEN", "QUESTION"), [*map(_row, shown)])
            if len(found) > len(shown):
                tell("There are more: `--limit 0` lists all.", "dim")
        elif search:
            tell("No discussion holds these words.")
        else:
            tell('No discussions yet. Start one with `allheard ask "QUESTION"`, or try `allheard drill`.')

    with_engine(listing)


def _row(summary: "Summary") -> tuple[str, ...]:
    verdict = summary.verdict
    return (
        summary.id,
        time.strftime("%Y-%m-%d %H:%M", time.localtime(summary.updated)),
        summary.word,
        f"{verdict.voters - len(verdict.missing)} of {verdict.voters}",
        str(summary.open_questions or "-"),
        summary.title,
    )


@click.command()
@options.common
def inbox() -> None:
    """List the open failed questions, the weightiest first."""
    from allheard.core.result.as_json import failed_question_json
    from allheard.tui.cli.running import with_engine

    waiting = with_engine(lambda engine: engine.history.inbox())
    if invocation().as_json:
        say_json([*map(failed_question_json, waiting)])
    elif waiting:
        rows = [(each.id, _WEIGHTS[each.severity], each.explain().label, each.title) for each in waiting]
        say_table(("TURN", "WEIGHT", "FAULT", "QUESTION"), rows)
        first = waiting[0].explain()
        tell(f"\n{waiting[0].id}: {first.sentence}\n{first.next_step}")
        tell("`allheard retry`, `answer` and `skip` each take a TURN.", "dim")
    else:
        tell("The inbox is empty: no question waits for you.")


@click.command()
@options.discussion_id
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "html", "adr", "json"], case_sensitive=False),
    help="Markdown, one HTML file, a decision record or JSON. The default goes by FILE's ending, else md.",
)
@click.option("--full", is_flag=True, help="Add the recovery status, the error log and the transcript.")
@click.option(
    "-o",
    "--output",
    "file",
    type=click.Path(readable=False),
    metavar="FILE",
    help="Write it to this file, whole or not at all.",
)
@options.common
def show(name: str, form: Any, full: bool, file: str | None) -> None:
    """Print a discussion's report. It calls no model."""
    from allheard.core.result.as_json import as_json
    from allheard.tui.cli.running import with_engine

    if invocation().as_json and form not in (None, "json"):
        raise InputError(f"Give either --json or --format {form}, not both.")
    form = "json" if invocation().as_json else form or _BY_SUFFIX.get(Path(file or "").suffix.lower(), "md")
    discussion = with_engine(lambda engine: engine.load(name))
    if form == "json":
        report = json_text(as_json(discussion))
    else:
        from allheard.core.reports.render import render

        report = render(discussion, form, full=full).rstrip("\n")
    if file in (None, "-", "/dev/stdout"):
        say(report)
    else:
        save_report(invocation().home, Path(file), report)
        tell(f"Wrote {file}.")
