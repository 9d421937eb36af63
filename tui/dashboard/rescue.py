"""These are the commands for one unanswered question, from any screen."""

from allheard.core.result.stand_ins import stand_ins
from allheard.core.surface import ARCHIVE, VOTES, Task, commands
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.dialogs import AskLine, AskText, YesOrNo
from allheard.tui.dashboard.dialogs.stand_ins import stand_in_picker
from allheard.tui.dashboard.pages.question import page_to_answer
from allheard.tui.dashboard.sender import Sender
from allheard.tui.dashboard.widgets.choice import Choice


async def retry(sender: Sender, task: Task) -> None:
    await sender.send(commands.Retry(task.key), f"Asking {task.label} again.")


async def unskip(sender: Sender, task: Task) -> None:
    await sender.send(commands.Unskip(task.key), f"{task.label} is open again.")


async def skip(sender: Sender, task: Task) -> None:
    await AskLine(
        f"Skip {task.label}",
        sender.require("skip", task),
        placeholder="Reason (optional)",
        submit=lambda reply: sender.send(commands.Skip(task.key, reply.text)),
    ).over(sender.screen)


async def manual(sender: Sender, task: Task) -> None:
    sender.require("manual", task)
    votes = task.kind.takes_position
    positions: dict[str, str] = {vote: signs.of_position(vote).word for vote in VOTES}
    await AskText(
        f"Answer by hand: {task.label}",
        placeholder="Your reasons" if votes else "Your proposal" if task.is_lead else "Your answer",
        page=page_to_answer(sender.result.discussion, task),
        choice=Choice("Position", positions) if votes else None,
        draft=(sender.engine.history, task.id),
        submit=lambda reply: sender.send(commands.AnswerByHand(task.key, reply.text, reply.choice)),
    ).over(sender.screen)


async def another(sender: Sender, task: Task) -> None:
    async def send(name: str) -> None:
        await sender.send(commands.Retry(task.key, name))

    sender.require("another", task)
    if task.kind.asks == "expert":
        offers = stand_ins(sender.result.discussion, task, sender.engine.settings)
        picker = await stand_in_picker(sender.engine, f"Ask another for {task.label}", offers, send)
        await picker.over(sender.screen)
        return
    archive = sender.engine.settings.evidence.archive_url
    warning = f"This tells the archive ({archive}) the address:\n\n{one_line(task.question or '', 400)}"
    if await YesOrNo("Look for an archived copy?", warning).over(sender.screen):
        await send(ARCHIVE.name)


RESCUES = {each.__name__: each for each in (retry, unskip, skip, manual, another)}
