"""This is `allheard post`."""

import click

from allheard.core.text import one_line
from allheard.tui.cli import exits, options
from allheard.tui.cli.options import invocation
from allheard.tui.cli.output import say, say_json, tell
from allheard.tui.cli.terminal import confirmed, may_prompt


@click.command()
@options.discussion_id
@click.option("--pr", metavar="N", help="The pull request's number or address. The default is the branch's.")
@click.option("--dry-run", is_flag=True, help="Print what would be posted, word for word, and post nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@options.common
def post(name: str, pr: str | None, dry_run: bool, yes: bool) -> int:
    """Post a review to its pull request on GitHub, through your own `gh`.

    What blocks, is unsettled or is agreed gets a line comment. One summary, edited in place, has the rest.
    Posting again repeats nothing, and marks what was fixed. On a terminal it asks first.
    """
    from allheard.core.posting.post import plan_posting
    from allheard.tui.cli.running import run, with_engine

    posting = run(plan_posting(with_engine(lambda engine: engine.load(name)), pr))
    pull, steps = posting.pull, posting.steps
    where = f'#{pull.number}, "{one_line(pull.title, 60)}"'
    asks = bool(steps) and may_prompt() and not (yes or dry_run)
    if asks:
        tell("\n".join(steps))
        if not confirmed(f"Post this to {where}?"):
            tell("Nothing was posted.")
            return exits.FAILED
    if not dry_run:
        steps = run(posting.carry_out())
    if posting.refusal:
        tell(posting.refusal, "yellow")
    if invocation().as_json:
        say_json(
            {
                "id": name,
                "pull_request": pull.number,
                "url": pull.html_url,
                "steps": steps,
                "posted": not dry_run,
            }
        )
    elif not steps:
        say(f"{where} has all of this already.")
    elif dry_run:
        bodies = [*(str(each.fields["body"]) for each in posting.new), *(each.body for each in posting.edits)]
        say("\n\n".join(["\n".join(steps), *bodies, *[posting.summary] * posting.changes_summary]))
    else:
        say("\n".join([*steps * (not asks), f"Posted to {one_line(pull.html_url) or where}"]))
    return exits.DONE
