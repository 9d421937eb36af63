"""`init`, `doctor`, `errors` and `completion`."""

import sys
from typing import TYPE_CHECKING

import click

from allheard.tui.cli import completing, exits, options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import fitted, say, say_json, say_table, tell

if TYPE_CHECKING:
    from allheard.core.recovery.catalog import Entry


@click.command()
@click.option(
    "--force",
    is_flag=True,
    help="Add the panel to a file that has none, or replace the file and keep the old one beside it.",
)
@click.option("-y", "--yes", is_flag=True, help="On a terminal, write the file without asking first.")
@options.common
def init(force: bool, yes: bool) -> int:
    """Find this machine's models, and write a panel to the settings.

    It looks for programs that are logged in, keys in the environment and local servers. It calls no model.
    """
    from allheard.tui.cli.first_panel import set_up

    return set_up(force=force, yes=yes)


@click.command()
@options.common
def doctor() -> int:
    """Check the settings, the store, the disk and each expert.

    Each model gets one real call of a few tokens. Exits 1 if a check fails.
    """
    from allheard.core.doctor import examine
    from allheard.core.text import count, one_line
    from allheard.tui.cli.running import run

    tell("Checking, with one small call to each model...", "dim")
    checks = run(examine(invocation().home))
    failed = sum(not check.ok for check in checks)
    if invocation().as_json:
        say_json({"ok": not failed, "checks": checks})
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            sign, colour = ("ok    ", "") if check.ok else ("FAILED", "red")
            opening = f"{sign}  {check.name:{width}}  "
            say(fitted(opening, one_line(check.detail, 1000), sys.stdout), colour)
            if check.next_step:
                say(fitted(" " * len(opening), one_line(check.next_step, 1000), sys.stdout))
        say(
            f"\n{failed} of {count(len(checks), 'check')} failed." if failed else "\nAll checks passed.",
            "bold",
        )
    return exits.FAILED if failed else exits.DONE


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


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@options.common
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that completes ids and names in your shell.

    \b
    bash  in ~/.bashrc:  eval "$(allheard completion bash)"
    zsh   in ~/.zshrc:   eval "$(allheard completion zsh)"
    fish  once:          allheard completion fish > ~/.config/fish/completions/allheard.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = kind(ctx.find_root().command, {}, "allheard", "_ALLHEARD_COMPLETE").source()
    if invocation().as_json:
        say_json({"shell": shell, "script": script})
    else:
        say(script)
