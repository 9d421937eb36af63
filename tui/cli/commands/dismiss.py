"""This is `allheard dismiss`."""

import click

from allheard.tui.cli import options


@click.command()
@options.ruling
def dismiss(finding: str, reason: str, undo: bool) -> int:
    """Settle a finding of a review as one that needs no mending.

    A FINDING is DISCUSSION.F1. It gets no more checks, and a voter whose blockers are all dismissed is taken
    to support, provisionally. It exits by the verdict.
    """
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import send

    name = options.discussion_of(finding, "finding")
    return send(name, commands.Unsettle(finding) if undo else commands.Dismiss(finding, reason))
