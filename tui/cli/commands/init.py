"""This is `allheard init`."""

import click

from allheard.tui.cli import options


@click.command()
@click.option(
    "--force",
    is_flag=True,
    help="Add the panel to a file that has none, or replace the file and keep the old one beside it.",
)
@click.option("-y", "--yes", is_flag=True, help="On a terminal, write the file without asking first.")
@options.common
def init(force: bool, yes: bool) -> int:
    """Find this machine's models, and write a panel to the settings.

    It looks for programs that are logged in, keys in the environment and local servers. It calls no model.
    """
    from allheard.tui.cli.first_panel import set_up

    return set_up(force=force, yes=yes)
