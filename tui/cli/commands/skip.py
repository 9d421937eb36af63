"""This is `allheard skip`."""

import click

from allheard.tui.cli import options


@click.command()
@options.turn_id
@click.option("--reason", default="", metavar="TEXT", help="Why, for the report.")
@click.option("--undo", is_flag=True, help="Open a skipped turn again.")
@options.headless
def skip(turn: str, reason: str, undo: bool) -> int:
    """Give up on a turn, and document the gap. Its vote stays missing."""
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import record

    done = f"{turn} is {'open again' if undo else 'skipped'}."
    return record(
        options.discussion_of(turn), commands.Unskip(turn) if undo else commands.Skip(turn, reason), done
    )
