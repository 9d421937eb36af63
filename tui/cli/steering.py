"""The commands that change a discussion, whichever process drives it."""

import sys
from typing import Literal

import click

from allheard.core.errors import InputError
from allheard.core.text import one_line
from allheard.tui.cli import completing, options
from allheard.tui.cli.output import is_terminal
from allheard.tui.cli.terminal import read_input, wants_dashboard

_HEADLESS = options.together(options.plain, options.common)


def _named_config() -> str | None:
    home = options.invocation().home
    return str(home.config) if home.config_named else None


@click.command()
@options.discussion_id
@options.limits
@_HEADLESS
def resume(name: str, budget: float | None, deadline: float | None) -> int:
    """Go on with a discussion from where it stopped.

    No finished call is repeated, and each seat's latest failed turn is asked again with today's settings.
    If another process runs the discussion, this one only follows it.
    """
    from allheard.core.discussion.commands import Resume
    from allheard.tui.cli.sending import send

    return send(name, Resume(budget, deadline, _named_config()), attended=wants_dashboard())


@click.command("continue")
@options.discussion_id
@_HEADLESS
def continue_(name: str) -> int:
    """Go on without the missing votes and the unread files.

    It accepts a provisional verdict if the rules allow, unread files included, or else starts a round that
    is due. If it can do neither, it says why, and exits by the verdict as it stands.
    """
    from allheard.core.discussion.commands import Continue
    from allheard.tui.cli.sending import send

    return send(name, Continue())


@click.command()
@click.argument("target", metavar="ID|TURN", shell_complete=completing.discussions_and_turns)
@click.option(
    "--with",
    "using",
    metavar="EXPERT|PROVIDER/MODEL",
    shell_complete=completing.stand_ins,
    help="Ask this stand-in. For a web page, `archive` looks for a stored copy.",
)
@_HEADLESS
def retry(target: str, using: str | None) -> int:
    """Ask a failed question again, or all of a discussion's.

    A TURN is DISCUSSION.ROUND.EXPERT, as `allheard inbox` lists it.
    """
    from allheard.core.discussion.commands import Retry
    from allheard.tui.cli.sending import send

    name, dot, _ = target.partition(".")
    return send(name, Retry(target if dot else None, using, _named_config()))


@click.command()
@options.turn_id
@click.option(
    "--position",
    metavar="P",
    shell_complete=completing.positions,
    help="SUPPORT, SUPPORT_WITH_CONDITIONS, CONCERN or OBJECTION, in any case. The lead's turn needs none.",
)
@click.option("--text", metavar="TEXT|-", help="The answer, or - to read it from standard input.")
@_HEADLESS
def answer(turn: str, position: str | None, text: str | None) -> int:
    """Answer an unanswered turn by hand. It counts, and is labelled."""
    from allheard.core.discussion.commands import AnswerByHand
    from allheard.tui.cli.sending import send

    name = _discussion_of(turn)
    if text == "-" or (text is None and position is None and not is_terminal(sys.stdin)):
        text = read_input("answer")
    if not text and position is None:
        ctx = click.get_current_context()
        raise click.MissingParameter(ctx=ctx, param_hint="--position and --text", param_type="options")
    return send(name, AnswerByHand(turn, text or "", position))


@click.command()
@options.turn_id
@click.option("--reason", default="", metavar="TEXT", help="Why, for the report.")
@click.option("--undo", is_flag=True, help="Open a skipped turn again.")
@_HEADLESS
def skip(turn: str, reason: str, undo: bool) -> int:
    """Give up on a turn, and document the gap. Its vote stays missing."""
    from allheard.core.discussion.commands import Skip, Unskip
    from allheard.tui.cli.sending import record

    done = f"{turn} is {'open again' if undo else 'skipped'}."
    return record(_discussion_of(turn), Unskip(turn) if undo else Skip(turn, reason), done)


@click.command()
@options.discussion_id
@click.argument("choice", type=click.Choice(["accept", "reject"], case_sensitive=False))
@click.option("--reason", default="", metavar="TEXT", help="Why, for the decision record.")
@options.common
def decide(name: str, choice: Literal["accept", "reject"], reason: str) -> int:
    """Record your own decision beside the verdict."""
    from allheard.core.discussion.commands import Decide
    from allheard.tui.cli.sending import record

    return record(name, Decide(choice, reason), f"Recorded that you {choice} {name}.")


def _discussion_of(turn: str) -> str:
    name, _, task = turn.partition(".")
    if not task:
        raise InputError(
            f"{one_line(turn, 80)!r} is not a turn. Write DISCUSSION.ROUND.EXPERT, as in `allheard inbox`."
        )
    return name
