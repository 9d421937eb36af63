"""This is `allheard drill`."""

import click

from allheard.tui.cli import options
from allheard.tui.cli.output import tell
from allheard.tui.cli.terminal import wants_dashboard


@click.command()
@click.option(
    "--review", is_flag=True, help="Watch a short review instead: one blocker holds, and one falls."
)
@options.headless
def drill(review: bool) -> int:
    """Practise for a minute with scripted experts. It needs no model.

    One fault recovers by itself, one opens a breaker, and one needs you. Your settings are not read, and
    nothing enters your history. Without a terminal nobody comes to the rescue, so it exits 4.
    """
    from allheard.tui.cli.running import run

    return run(_practise(wants_dashboard(), review))


async def _practise(attended: bool, review: bool) -> int:
    from allheard.core.drill.run import drill
    from allheard.tui.cli.discussion.dashboard import see_in_dashboard
    from allheard.tui.cli.discussion.headless import watch
    from allheard.tui.cli.discussion.result import conclude

    tell("A drill with scripted experts: no model is called, and nothing is kept.")
    async with drill(attended=attended, review=review) as (engine, name):
        code = await see_in_dashboard(engine, name) if attended else conclude(await watch(engine, name))
    if not review:
        if not attended:
            tell("\nTo rescue the open question yourself, run `allheard drill` on a terminal.")
        tell("\nTo see a change reviewed, run `allheard drill --review`.")
    tell("\nFor a real panel, run `allheard init`.")
    return code
