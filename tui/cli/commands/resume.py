"""This is `allheard resume`."""

import click

from allheard.tui.cli import options
from allheard.tui.cli.terminal import wants_dashboard


@click.command()
@options.discussion_id
@options.limits
@options.headless
def resume(name: str, budget: float | None, deadline: float | None) -> int:
    """Go on with a discussion from where it stopped.

    No finished call is repeated, and each seat's latest failed turn is asked again with today's settings.
    If another process runs the discussion, this one only follows it.
    """
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import send

    return send(
        name, commands.Resume(budget, deadline, options.invocation().named_config), attended=wants_dashboard()
    )
