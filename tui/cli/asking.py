"""`ask` and `review`."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

from allheard.core.errors import InputError
from allheard.core.limits import EVIDENCE_BYTES
from allheard.core.text import one_line
from allheard.tui.cli import options
from allheard.tui.cli.output import is_terminal
from allheard.tui.cli.terminal import read_input

if TYPE_CHECKING:
    from allheard.core.engine.start.brief import Brief

_DRY_RUN = click.option(
    "--dry-run", is_flag=True, help="Show what would be sent to whom, and its cost. Calls and stores nothing."
)


@click.command(context_settings={"allow_extra_args": True})
@click.argument("question", required=False, metavar="[QUESTION | -]")
@options.of_a_discussion("ask")
@_DRY_RUN
def ask(question: str | None, dry_run: bool, **fields: Any) -> int:
    """Put a question to a panel. The vote is on the lead's answer.

    With -, or with nothing but a pipe, the question is read from standard input.

    Exits 0 if the answer is approved, 3 if there is no consensus, and 4 if the vote is incomplete.
    """
    from allheard.tui.cli.starting import start

    if click.get_current_context().args:
        raise InputError("Put the whole question in quotes, and repeat -m or -f for each model or file.")
    if question is None and " " in (fields["diff"] or "") and "@{" not in fields["diff"]:
        question, fields["diff"] = fields["diff"], ""  # `--diff "Is it safe?"` names no revision.
    if question in (None, "-"):
        text = _piped("question", "QUESTION", fields, may_be_empty=bool(question))
        return start(_brief(text, fields), input_was_read=True, dry_run=dry_run)
    if " " not in question and os.path.isfile(question):
        name = one_line(question)
        raise InputError(
            f"{name} is a file, not a question. Ask what it holds with `allheard ask - < {name}`."
        )
    return start(_brief(question, fields), dry_run=dry_run)


@click.command()
@click.argument("file", required=False, metavar="[FILE | -]", type=click.Path(readable=False))
@options.of_a_discussion("review")
@_DRY_RUN
@click.option("--allow-empty", is_flag=True, help="Exit 0 if there is nothing to review, as a hook needs.")
def review(file: str | None, dry_run: bool, allow_empty: bool, **fields: Any) -> int:
    """Put your own text or diff to the vote, unchanged.

    There is one round and no lead, and everyone votes. With --diff or --staged and no FILE, the vote is on
    the diff.

    Exits 0 if it is approved, 3 if there is no consensus, and 4 if the vote is incomplete, so it can gate a
    merge.
    """
    from allheard.tui.cli.starting import start

    piped = file == "-" or (file is None and fields["diff"] is None and not fields["staged"])
    may_be_empty = bool(file) or (allow_empty and not is_terminal(sys.stdin))
    text = _piped("text to review", "FILE or --diff", fields, may_be_empty=may_be_empty) if piped else ""
    if piped and not text.strip():  # The diff beside it must not be voted on in its place.
        fields |= {"diff": None, "staged": False}
    brief = _brief(text, fields | {"mode": "review", "submission": None if piped else file})
    return start(brief, input_was_read=piped, dry_run=dry_run, allow_empty=allow_empty)


def _piped(what: str, argument: str, fields: dict[str, Any], *, may_be_empty: bool) -> str:
    if "-" in fields["files"]:
        raise InputError(f"Standard input cannot be both the {what} and a source. Give {argument}.")
    text = read_input(what) if may_be_empty or not is_terminal(sys.stdin) else ""
    if not may_be_empty and not text.strip():
        raise click.MissingParameter(
            ctx=click.get_current_context(), param_hint=argument, param_type="argument"
        )
    return text


def _brief(text: str, fields: dict[str, Any]) -> "Brief":
    from allheard.core.engine.start.brief import Brief

    if "-" in fields["files"]:
        fields["files"] = [path for path in fields["files"] if path != "-"]
        fields["texts"] = {"standard input": read_input("source", EVIDENCE_BYTES)}
    return Brief(text, **fields)
