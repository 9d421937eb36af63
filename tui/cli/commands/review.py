"""This is `allheard review`."""

import sys
from typing import Any

import click

from allheard.tui.cli import options
from allheard.tui.cli.output import is_terminal


@click.command()
@click.argument("file", required=False, metavar="[FILE | -]", type=click.Path(readable=False))
@options.of_a_discussion("review")
@click.option("--allow-empty", is_flag=True, help="Exit 0 if there is nothing to review, as a hook needs.")
def review(file: str | None, dry_run: bool, allow_empty: bool, **fields: Any) -> int:
    """Have the panel review a change, or your own text.

    There is no lead. Everyone lists their findings and votes, and then checks what the others call a
    blocker. With --diff or --staged and no FILE, the vote is on the diff.

    Exits 0 if it is approved, 3 if it is blocked or has no consensus, and 4 if it is incomplete, so it can
    gate a merge.
    """
    from allheard.tui.cli.discussion.starting import brief_of, piped_text, start

    piped = file == "-" or (file is None and fields["diff"] is None and not fields["staged"])
    may_be_empty = bool(file) or (allow_empty and not is_terminal(sys.stdin))
    text = piped_text("text to review", "FILE or --diff", fields, may_be_empty=may_be_empty) if piped else ""
    if piped and not text.strip():  # The diff beside it must not be voted on in its place.
        fields |= {"diff": None, "staged": False}
    brief = brief_of(text, fields | {"mode": "review", "submission": None if piped else file})
    return start(brief, input_was_read=piped, dry_run=dry_run, allow_empty=allow_empty)
