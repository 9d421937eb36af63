"""This is `allheard inbox`."""

import click

from allheard.tui.cli import options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say_json, say_table, tell

_WEIGHTS = {"decides": "decides", "critical": "critical", "normal": "normal", "superseded": "old round"}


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
