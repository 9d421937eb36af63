"""This is `allheard answer`."""

import sys

import click

from allheard.tui.cli import completing, options
from allheard.tui.cli.output import is_terminal
from allheard.tui.cli.terminal import read_input


@click.command()
@options.turn_id
@click.option(
    "--position",
    metavar="P",
    shell_complete=completing.positions,
    help="SUPPORT, SUPPORT_WITH_CONDITIONS, CONCERN or OBJECTION, in any case. Only a vote needs one.",
)
@click.option("--text", metavar="TEXT|-", help="The answer, or - to read it from standard input.")
@options.headless
def answer(turn: str, position: str | None, text: str | None) -> int:
    """Answer an unanswered turn by hand. It counts, and is labelled."""
    from allheard.core.surface import commands
    from allheard.tui.cli.discussion.sending import send

    name = options.discussion_of(turn)
    if text == "-" or (text is None and position is None and not is_terminal(sys.stdin)):
        text = read_input("answer")
    if not text and position is None:
        ctx = click.get_current_context()
        raise click.MissingParameter(ctx=ctx, param_hint="--position and --text", param_type="options")
    return send(name, commands.AnswerByHand(turn, text or "", position))
