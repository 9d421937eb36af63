"""The key that posts a review shows what will change on the pull request, and asks first."""

from allheard.core.text import count, one_line
from allheard.tui.dashboard.dialogs import AskLine, YesOrNo
from allheard.tui.dashboard.sender import Sender

_STEPS_SHOWN = 8


async def post(sender: Sender) -> None:
    from allheard.core.posting.github import NoPullRequest
    from allheard.core.posting.post import plan_posting

    sender.require("post")
    app, discussion = sender.screen.app, await sender.engine.load(sender.result.discussion.id)
    app.notify("Reading the pull request…", timeout=2)
    try:
        posting = await plan_posting(discussion)
    except NoPullRequest as error:
        which = AskLine("Which pull request?", error.found, placeholder="Its number or address")
        if not (given := await which.over(sender.screen)):
            return
        posting = await plan_posting(discussion, given.text)
    number, steps = posting.pull.number, posting.steps
    if not steps:
        app.notify(f"#{number} has all of this already.")
        return
    if len(steps) > _STEPS_SHOWN:
        rest = f"and {count(len(steps) - _STEPS_SHOWN, 'more step')}: allheard post {discussion.id} --dry-run"
        steps = [*steps[:_STEPS_SHOWN], rest]
    title = f'Post to #{number}, "{one_line(posting.pull.title, 40)}"?'
    if await YesOrNo(title, "\n".join(one_line(step, 120) for step in steps)).over(sender.screen):
        await posting.carry_out()
        said = f"Posted to #{number}. {posting.refusal}"
        app.notify(one_line(said, 600), severity="warning" if posting.refusal else "information")
