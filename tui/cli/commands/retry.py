"""This is `allheard retry`."""

import click

from allheard.tui.cli import completing, options


@click.command()
@click.argument("target", metavar="ID|TURN", shell_complete=completing.discussions_and_turns)
@click.option(
    "--with",
    "using",
    metavar="EXPERT|PROVIDER/MODEL",
    shell_complete=completing.stand_ins,
    help="Ask this stand-in. For a web page, `archive` looks for a stored copy.",
)
@options.headless
def retry(target: str, using: str | None) -> int:
    """Ask a failed question again, or all of a discussion's.

    A TURN is DISCUSSION.ROUND.EXPERT, as `allheard inbox` lists it.
    """
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import send

    name, dot, _ = target.partition(".")
    return send(name, commands.Retry(target if dot else None, using, options.invocation().named_config))
