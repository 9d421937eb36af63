"""This is `allheard agenda`."""

from typing import TYPE_CHECKING

import click

from allheard.tui.cli import options

if TYPE_CHECKING:
    from allheard.core.surface import Engine


@click.command()
@click.argument("file", type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="Check it and list where each item stands. Calls no model.")
@options.headless
def agenda(file: str, dry_run: bool) -> int:
    """Run many questions from a TOML file.

    Running it again resumes: finished, unchanged items are not asked again. It exits with the worst of its
    items' codes: 4 if one is incomplete, else 3 if one has no consensus.

    \b
      parallel = 16
      [[item]]
      id = "schema"
      question = "Which schema for the jobs table?"
      [[item]]
      id = "rollout"
      question = "How do we roll it out?"
      after = ["schema"]
      output = "decisions.md"
    """
    from allheard.tui.cli.agenda_run import run_agenda
    from allheard.tui.cli.running import with_engine
    from allheard.tui.cli.terminal import wants_dashboard

    watched = wants_dashboard() and not dry_run

    async def work(engine: "Engine") -> int:
        return await run_agenda(engine, file, watched=watched, dry_run=dry_run)

    return with_engine(work, attended=watched)
