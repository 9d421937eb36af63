"""This is `allheard errors`."""

from typing import TYPE_CHECKING

import click

from allheard.tui.cli import completing, options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, say_table, tell

if TYPE_CHECKING:
    from allheard.core.recovery.catalog import Entry


@click.command()
@click.argument("code", required=False, shell_complete=completing.error_codes)
@options.common
def errors(code: str | None) -> None:
    """Explain every kind of fault and error code, or one of them.

    A CODE is a kind such as quota, or a code such as E302.
    """
    from allheard.core.recovery.catalog import entries, entry

    if invocation().as_json:
        say_json(entries() if code is None else entry(code))
    elif code is None:
        rows = [
            (each.name, "-" if each.retries is None else str(each.retries), each.title) for each in entries()
        ]
        say_table(("CODE", "RETRIES", "MEANING"), rows)
        tell("\n`allheard errors CODE` says what causes one, and what to do.", "dim")
    else:
        _explain(entry(code))


def _explain(entry: "Entry") -> None:
    from allheard.core.text import listed

    waits = f", after {listed([f'{wait:g}' for wait in entry.waits])} s" if any(entry.waits) else ""
    say(f"{entry.name}: {entry.title}\n", "bold")
    formatter = click.HelpFormatter(max_width=100)
    rows = {
        "Cause": entry.cause,
        "Handling": entry.handling,
        "Retries": "" if entry.retries is None else f"{entry.retries or 'None'}{waits}",
        "What to do": entry.advice,
    }
    formatter.write_dl([(name, text) for name, text in rows.items() if text])
    say(formatter.getvalue().rstrip())
