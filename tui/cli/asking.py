"""`ask` and `review`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from allheard.core.errors import InputError
from allheard.core.limits import QUESTION_BYTES
from allheard.core.text import one_line, read_file
from allheard.tui.cli import options
from allheard.tui.cli.output import is_terminal, tell
from allheard.tui.cli.terminal import SHORTEN, input_is_piped, read_input, wants_dashboard

if TYPE_CHECKING:
    from allheard.core.engine.api import Engine


@click.command(context_settings={"allow_extra_args": True})
@click.argument("question", required=False, metavar="[QUESTION | -]")
@options.of_a_discussion("ask")
def ask(question: str | None, **fields: Any) -> int:
    """Put a question to a panel. The vote is on the lead's answer.

    With -, or with nothing but a pipe, the question is read from standard input.

    Exits 0 if the answer is approved, 3 if there is no consensus, and 4 if the vote is incomplete.
    """
    if click.get_current_context().args:
        raise InputError("Put the whole question in quotes, and repeat -m or -f for each model or file.")
    if question is None and " " in (fields["diff"] or "") and "@{" not in fields["diff"]:
        question, fields["diff"] = fields["diff"], ""  # `--diff "Is it safe?"` names no revision.
    if question in (None, "-"):
        return _discuss(_piped("question", "QUESTION", named=bool(question)), True, fields)
    if " " not in question and os.path.isfile(question):
        name = one_line(question)
        raise InputError(
            f"{name} is a file, not a question. Ask what it holds with `allheard ask - < {name}`."
        )
    return _discuss(question, False, fields)


@click.command()
@click.argument("file", required=False, metavar="[FILE | -]", type=click.Path(readable=False))
@options.of_a_discussion("review")
def review(file: str | None, **fields: Any) -> int:
    """Put your own text or diff to the vote, unchanged.

    There is one round and no lead, and everyone votes. With --diff and no FILE, the vote is on the diff.

    Exits 0 if it is approved, 3 if there is no consensus, and 4 if the vote is incomplete, so it can gate a
    merge.
    """
    fields["mode"] = "review"
    if file is None and fields["diff"] is not None:
        return _discuss("", False, fields)
    if file in (None, "-"):
        text = _piped("text to review", "FILE or --diff", named=bool(file))
    else:
        from allheard.core.evidence.file_kinds import holds_keys

        if holds_keys(Path(file)):
            raise InputError(
                f"{file} is a key or .env file, which is never sent. Review a copy without secrets."
            )
        text, fields["title"] = read_file(Path(file), QUESTION_BYTES, SHORTEN), f"Review of {file}"
    if not text.strip():
        raise InputError(
            f"{'Standard input' if file == '-' else file} is empty, so there is nothing to review."
        )
    return _discuss(text, file in (None, "-"), fields)


def _piped(what: str, argument: str, *, named: bool) -> str:
    text = read_input(what) if named or not is_terminal(sys.stdin) else ""
    if not named and not text.strip():
        raise click.MissingParameter(
            ctx=click.get_current_context(), param_hint=argument, param_type="argument"
        )
    return text


def _discuss(text: str, input_was_read: bool, fields: dict[str, Any]) -> int:
    from allheard.core.engine.start.brief import Brief
    from allheard.core.settings.panels import panel_names
    from allheard.tui.cli.dashboard import see_after_first_start, see_in_dashboard
    from allheard.tui.cli.headless import watch
    from allheard.tui.cli.progress import tell_preflight
    from allheard.tui.cli.result import conclude
    from allheard.tui.cli.running import with_engine

    brief, attended = Brief(text, **fields), wants_dashboard(input_was_read=input_was_read)

    async def discuss(engine: "Engine") -> int:
        if attended and not (brief.models or brief.panel or panel_names(engine.settings)):
            return await see_after_first_start(engine, brief)
        prepared = await engine.prepare(brief)
        preflight = engine.preflight(prepared)
        if not input_was_read and input_is_piped():
            tell(
                "Standard input is not sent. Pipe in the whole text with -, or name sources with -f.",
                "yellow",
            )
        tell_preflight(preflight)
        name = await engine.start(prepared)
        if attended:
            return await see_in_dashboard(engine, name, preflight)
        return conclude(await watch(engine, name))

    return with_engine(discuss, attended=attended)
