"""This is `allheard import`."""

from typing import TYPE_CHECKING

import click

from allheard.core.text import count, one_line
from allheard.tui.cli import exits, options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json_array, tell

if TYPE_CHECKING:
    from allheard.core.importing import Imported


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False))
@options.common
def import_(paths: tuple[str, ...]) -> int:
    """Audit old transcripts, and put their failed turns in the inbox.

    It reads OpenBotMan transcripts and allheard's own JSON, as files or folders, and shows each claimed
    result beside the true one. Importing twice adds nothing.

    Exits 2 if a file could not be read. The others are still imported.
    """
    from allheard.core.importing import import_paths
    from allheard.core.result.as_json import as_json
    from allheard.tui.cli.running import with_engine

    entries = with_engine(lambda engine: import_paths(engine, paths))
    if invocation().as_json:
        say_json_array(as_json(each.discussion) for each in entries if each.discussion)
    elif any(each.discussion for each in entries):
        _say_imported([each for each in entries if each.discussion])
    for each in entries:
        if each.error:
            tell(f"Error: {one_line(each.error, 1000)}", "red")
    return exits.BAD_INPUT if any(each.error for each in entries) else exits.DONE


def _say_imported(entries: list["Imported"]) -> None:
    for each in entries:
        assert each.discussion
        say(
            f"{each.discussion.id}  {one_line(each.path, 1000)}{'' if each.new else ' (imported before)'}",
            "bold",
        )
        say(f"  Claimed:   {one_line(each.claimed or 'nothing')}")
        say(f"  In truth:  {each.actual}", "yellow" if each.overturned else "")
        say(f"  Turns:     {each.turns}, of which {each.failed} failed and {each.unclear} were unclear")
    summary = f"\nImported {count(sum(each.new for each in entries), 'new discussion')}."
    if overturned := sum(each.overturned for each in entries):
        summary += f" Claimed an approval that the votes do not give: {overturned} of {len(entries)}."
    if any(each.failed or each.unclear for each in entries):
        summary += " `allheard inbox` lists the failed turns."
    say(summary)
