"""Writes the last part of docs/commands.md from the help: `python -m scripts.command_reference`."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from allheard.tui.cli.group import SECTIONS, allheard

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
_MARK = "<!-- The rest is written by `python -m scripts.command_reference`. -->\n"
_DESCRIBED_ABOVE = ("as_json", "config", "help")


def page() -> str:
    return (
        PAGE.read_text("utf-8").partition(_MARK)[0] + _MARK + "".join(f"\n{block}\n" for block in _blocks())
    )


def _blocks() -> Iterator[str]:
    root = click.Context(allheard, info_name="allheard")
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names:
            command = allheard.get_command(root, name)
            assert command
            context = click.Context(command, root, name)
            yield f"### {name}"
            yield f"```\n{' '.join(['allheard', name, *command.collect_usage_pieces(context)])}\n```"
            for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
                verbatim = paragraph.startswith("\b")
                yield f"```\n{inspect.cleandoc(paragraph[1:])}\n```" if verbatim else paragraph
            if rows := list(_option_rows(command, context)):
                yield "\n".join(["| option | meaning |", "| --- | --- |", *rows])


def _option_rows(command: click.Command, context: click.Context) -> Iterator[str]:
    for option in command.params:
        if isinstance(option, click.Option) and option.name not in _DESCRIBED_ABOVE:
            spelling, meaning = (part.replace("|", "\\|") for part in option.get_help_record(context) or ())
            yield f"| `{spelling}` | {meaning} |"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
