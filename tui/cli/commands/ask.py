"""This is `allheard ask`."""

import os
from typing import Any

import click

from allheard.core.errors import InputError
from allheard.core.text import one_line
from allheard.tui.cli import options


@click.command(context_settings={"allow_extra_args": True})
@click.argument("question", required=False, metavar="[QUESTION | -]")
@options.of_a_discussion("ask")
def ask(question: str | None, dry_run: bool, **fields: Any) -> int:
    """Put a question to a panel. The vote is on the lead's answer.

    With -, or with nothing but a pipe, the question is read from standard input.

    Exits 0 if the answer is approved, 3 if there is no consensus, and 4 if the vote is incomplete.
    """
    from allheard.tui.cli.discussion.starting import brief_of, piped_text, start

    if click.get_current_context().args:
        raise InputError("Put the whole question in quotes, and repeat -m or -f for each model or file.")
    if question is None and " " in (fields["diff"] or "") and "@{" not in fields["diff"]:
        question, fields["diff"] = fields["diff"], ""  # `--diff "Is it safe?"` names no revision.
    if question in (None, "-"):
        text = piped_text("question", "QUESTION", fields, may_be_empty=bool(question))
        return start(brief_of(text, fields), input_was_read=True, dry_run=dry_run)
    if " " not in question and os.path.isfile(question):
        name = one_line(question)
        raise InputError(
            f"{name} is a file, not a question. Ask what it holds with `allheard ask - < {name}`."
        )
    return start(brief_of(question, fields), dry_run=dry_run)
