"""This is `allheard continue`."""

import click

from allheard.tui.cli import options


@click.command("continue")
@options.discussion_id
@options.headless
def continue_(name: str) -> int:
    """Go on without the missing votes and the unread files.

    It accepts a provisional verdict if the rules allow, unread files included, or else starts a round that
    is due. If it can do neither, it says why, and exits by the verdict as it stands.
    """
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import send

    return send(name, commands.Continue())
