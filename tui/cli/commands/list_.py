"""This is `allheard list`."""

import sys
import time
from typing import TYPE_CHECKING

import click

from allheard.tui.cli import options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import is_terminal, say_json, say_table, tell

if TYPE_CHECKING:
    from allheard.core.result.summary import Summary
    from allheard.core.surface import Engine

_LATEST = 20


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
        str(summary.open_questions + summary.unsettled or "-"),
        summary.title,
    )
