"""This is `allheard confirm`."""

import click

from allheard.tui.cli import options


@click.command()
@options.ruling
def confirm(finding: str, reason: str, undo: bool) -> int:
    """Settle a finding of a review as one that blocks.

    A FINDING is DISCUSSION.F1. It gets no more checks. It exits by the verdict.
    """
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import send

    name = options.discussion_of(finding, "finding")
    return send(name, commands.Unsettle(finding) if undo else commands.Confirm(finding, reason))
