"""This is `allheard delete`."""

import click

from allheard.core.text import one_line
from allheard.tui.cli import exits, options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, tell
from allheard.tui.cli.terminal import confirmed, may_prompt


@click.command()
@options.exact_discussion_id
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@options.common
def delete(name: str, yes: bool) -> int:
    """Remove a discussion for good.

    Its text leaves the store, the search index and the backups. On a terminal it asks first. In a script,
    naming the id is enough, as with rm.
    """
    from allheard.tui.cli.running import with_engine

    if may_prompt() and not yes:
        title = with_engine(lambda engine: engine.load(name)).setup.title
        if not confirmed(f'Delete {name}, "{one_line(title, 60)}", for good?'):
            tell("Nothing was deleted.")
            return exits.FAILED
    with_engine(lambda engine: engine.history.delete(name))
    if invocation().as_json:
        say_json({"id": name, "deleted": True})
    else:
        say(f"Deleted {name}.")
    return exits.DONE
