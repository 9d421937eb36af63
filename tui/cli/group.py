"""The command group, which loads a command when it is named, and turns every error into a sentence."""

import os
import re
from collections.abc import Sequence
from importlib import import_module

import click

from allheard.core.errors import AllheardError, InputError, unknown
from allheard.tui.cli import exits, output
from allheard.tui.cli.options import Invocation, common, invocation, plain

SECTIONS = {
    "Discuss": ("ask", "review", "agenda", "drill"),
    "Settle findings": ("dismiss", "confirm"),
    "Recover": ("resume", "retry", "answer", "skip", "continue"),
    "Look back": ("list", "inbox", "show", "post", "decide", "stats", "import", "delete"),
    "Set up": ("init", "doctor", "errors", "mcp", "completion"),
}
"""The help groups the commands so."""
_COMMANDS = [name for names in SECTIONS.values() for name in names]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = cmd_name + "_" * (cmd_name in ("continue", "import", "list"))  # Python has these words.
        command: click.Command = getattr(import_module(f"{__package__}.commands.{name}"), name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not ctx.resilient_parsing:
            if " " in args[0]:
                raise InputError('That is not a command. To put a question, write: allheard ask "QUESTION"')
            raise unknown("command", args[0], _COMMANDS)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:10}", each.get_short_help_str(80)) for each in commands])


@click.group(
    "allheard",
    cls=_LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="New here? `allheard drill` is a one-minute practice run that needs no model.",
)
@plain
@common
@click.version_option(package_name="allheard", message="%(prog)s %(version)s")
@click.pass_context
def allheard(ctx: click.Context) -> int | None:
    """Have a panel of AI experts review a change or discuss a question. A failure is never a vote.

    Without a command, it opens the dashboard.
    """
    if ctx.invoked_subcommand:
        return None
    from allheard.tui.cli.discussion.dashboard import open_home
    from allheard.tui.cli.terminal import wants_dashboard

    if not wants_dashboard():
        reason = "is not headless" if invocation().as_json or invocation().plain else "needs a terminal"
        raise click.MissingParameter(
            f"The dashboard {reason}, so name one, such as `ask` or `list`.", ctx, param_type="command"
        )
    return open_home()


def execute(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code."""
    output.prepare_streams()
    given = Invocation()
    try:
        words = [*map(_as_text, arguments)]
        if words[:1] == ["help"]:
            words = [*words[1:], "--help"]
        return allheard.main(words, "allheard", standalone_mode=False, obj=given) or exits.DONE
    except (click.Abort, KeyboardInterrupt):
        return exits.INTERRUPTED
    except click.MissingParameter as error:
        ctx = error.ctx or click.Context(allheard, info_name="allheard")
        output.tell(f"{ctx.get_usage()}\nSee `{ctx.command_path} --help`.\n")
        return _fail(f"E003: {error.format_message()}", exits.BAD_INPUT)
    except click.ClickException as error:
        return _fail(error.format_message(), exits.BAD_INPUT)
    except AllheardError as error:
        return _fail(str(error), exits.BAD_INPUT if isinstance(error, InputError) else exits.FAILED)
    except Exception as error:
        return _fail(_unexpected(error, given), exits.FAILED)


def _as_text(argument: str) -> str:
    """Bytes that the locale cannot read may name a file. Anywhere else they would be stored as "?"."""
    if argument.isascii() or not re.search("[\udc80-\udcff]", argument) or os.path.exists(argument):
        return argument
    try:
        return os.fsencode(argument).decode()
    except UnicodeError:
        raise InputError("An argument is not UTF-8 text. Check the encoding of your terminal.") from None


def _fail(sentence: str, code: int) -> int:
    from allheard.core.redact import Redactor

    # A message may repeat what was typed, and a key may have been typed in the wrong place.
    output.tell(f"Error: {Redactor().content(' '.join(sentence.splitlines()))[0]}", "red")
    return code


def _unexpected(error: BaseException, given: Invocation) -> str:
    from pathlib import Path
    from traceback import extract_tb

    from allheard.core.redact import Redactor

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    place = "".join(f" at {Path(at.filename).name}:{at.lineno}" for at in extract_tb(error.__traceback__, -1))
    detail = (given.redactor or Redactor()).error(str(error))
    return (
        f"Unexpected {type(error).__name__}{place}: {detail} (What was stored is safe: see `allheard list`.)"
    )
