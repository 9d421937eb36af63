"""This is `allheard doctor`."""

import sys

import click

from allheard.tui.cli import exits, options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import fitted, say, say_json, tell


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
