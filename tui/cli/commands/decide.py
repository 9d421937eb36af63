"""This is `allheard decide`."""

from typing import Literal

import click

from allheard.tui.cli import options


@click.command()
@options.discussion_id
@click.argument("choice", type=click.Choice(["accept", "reject"], case_sensitive=False))
@click.option("--reason", default="", metavar="TEXT", help="Why, for the decision record.")
@options.common
def decide(name: str, choice: Literal["accept", "reject"], reason: str) -> int:
    """Record your own decision beside the verdict."""
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import record

    return record(name, commands.Decide(choice, reason), f"Recorded that you {choice} {name}.")
