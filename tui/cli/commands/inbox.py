"""This is `allheard inbox`."""

from typing import TYPE_CHECKING

import click

from allheard.core.text import one_line
from allheard.tui.cli import options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, say_table, tell

if TYPE_CHECKING:
    from allheard.core.surface import Engine

_WEIGHTS = {"decides": "decides", "critical": "critical", "normal": "normal", "superseded": "old round"}


@click.command()
@options.common
def inbox() -> None:
    """List the failed questions and unsettled findings that wait for you."""
    from allheard.tui.cli.running import with_engine

    with_engine(_say_inbox)


async def _say_inbox(engine: "Engine") -> None:
    from allheard.core.result.as_json import failed_question_json
    from allheard.core.result.findings import place_of
    from allheard.core.result.result import Result

    waiting = await engine.history.inbox()
    if invocation().as_json:
        say_json([*map(failed_question_json, waiting)])
        return
    if waiting:
        rows = [(each.id, _WEIGHTS[each.severity], each.explain().label, each.title) for each in waiting]
        say_table(("TURN", "WEIGHT", "FAULT", "QUESTION"), rows)
        first = waiting[0].explain()
        tell(f"\n{waiting[0].id}: {first.sentence}\n{first.next_step}")
        tell("`allheard retry`, `answer` and `skip` each take a TURN.", "dim")
    unsettled = [
        (f"{review.id}.{each.id}", one_line(place_of(each), 60) or "-", each.best.title)
        for review in await engine.history.unsettled()
        for each in Result(await engine.load(review.id)).findings
        if each.standing == "unsettled"
    ]
    if unsettled:
        if waiting:
            say()
        say_table(("FINDING", "PLACE", "UNSETTLED BLOCKER"), unsettled)
        tell("\n`allheard dismiss` and `confirm` each take a FINDING.", "dim")
    elif not waiting:
        tell("The inbox is empty: no question waits for you.")
