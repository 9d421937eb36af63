"""What a person can do about an unanswered question, from any screen.

`rescue(app, engine, "manual", "k3f9.2.security")` returns at once. It opens the dialog that the act needs,
and says why if it cannot act.
"""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from textual.app import App

from allheard.core.discussion import commands
from allheard.core.discussion.cost import dollars
from allheard.core.discussion.kinds.fetch import ARCHIVE
from allheard.core.discussion.replies.positions import VOTES
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.wording import task_label
from allheard.core.engine.api import Engine
from allheard.core.errors import AllheardError, InputError, Refused
from allheard.core.planning.obey import effect_of
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.question import page_to_answer
from allheard.tui.dashboard.screens.dialogs import AskLine, AskText, Confirm, Reply
from allheard.tui.dashboard.stand_ins import stand_in_picker
from allheard.tui.dashboard.widgets.choice import Choice

Act = Literal["retry", "manual", "skip", "unskip", "another"]


def rescue(app: App[Any], engine: Engine, act: Act, task_id: str) -> None:
    async def work() -> None:
        discussion = await engine.load(task_id.partition(".")[0])
        await _ACTS[act](app, engine, discussion, discussion.task(task_id))

    attend_to(app, work)


def attend_to(app: App[Any], work: Callable[[], Awaitable[object]]) -> None:
    """Do what a key asks for, without holding up the screen. A refusal is shown as it is."""

    async def reported() -> None:
        try:
            await work()
        except AllheardError as error:
            tell(app, str(error), "warning")

    app.run_worker(reported)  # type: ignore[arg-type]


def tell(app: App[Any], sentence: str, severity: Literal["information", "warning"] = "information") -> None:
    app.notify(one_line(sentence, 600), severity=severity, markup=False)


def check(engine: Engine, discussion: Discussion, command: commands.Command) -> None:
    """Raises what the engine would, so that no dialog is filled in for nothing."""
    effect_of(discussion, command, engine.now(), lambda task, name: None)


async def resume(app: App[Any], engine: Engine, discussion: Discussion) -> bool:
    """Whether it goes on. Past its budget, the user first says how much more it may spend."""
    if discussion.state != "interrupted":
        raise Refused(f"There is nothing to resume: the discussion is {discussion.state}.")
    if discussion.stopped_by != "budget":
        await engine.send(discussion.id, commands.Resume())
        return True

    async def send(reply: Reply) -> None:
        try:
            budget = float(reply.text.removeprefix("$"))
        except ValueError:
            raise InputError("Write the dollars as a number, such as 2.50.") from None
        await engine.send(discussion.id, commands.Resume(budget))

    allows = f"It has cost {dollars(discussion.spent)} so far. Resuming allows this many dollars more:"
    dialog = AskLine(
        "Resume past the budget", allows, value=f"{discussion.policy.limits.budget:g}", submit=send
    )
    return type(app.screen) is not AskLine and bool(await app.push_screen_wait(dialog))


async def _retry(app: App[Any], engine: Engine, discussion: Discussion, task: Task) -> None:
    await engine.send(discussion.id, commands.Retry(task.key))
    tell(app, f"Asking {task_label(task)} again.")


async def _unskip(app: App[Any], engine: Engine, discussion: Discussion, task: Task) -> None:
    await engine.send(discussion.id, commands.Unskip(task.key))
    tell(app, f"{task_label(task)} is open again.")


async def _skip(app: App[Any], engine: Engine, discussion: Discussion, task: Task) -> None:
    check(engine, discussion, commands.Skip(task.key))
    effect = "The vote stays missing" if task.purpose == "turn" else "The discussion goes on without it"
    if task.is_lead:
        effect = f"Round {task.round - 1} then decides" if task.round > 1 else "There is then no proposal"

    async def send(reply: Reply) -> None:
        await engine.send(discussion.id, commands.Skip(task.key, reply.text))

    message = f"{effect}, and the report names the gap. You can undo this."
    _open(app, AskLine(f"Skip {task_label(task)}", message, placeholder="Reason (optional)", submit=send))


async def _manual(app: App[Any], engine: Engine, discussion: Discussion, task: Task) -> None:
    check(engine, discussion, commands.Skip(task.key))
    is_vote = task.purpose == "turn" and not task.is_lead
    positions: dict[str, str] = {vote: signs.of_position(vote).word for vote in VOTES}

    async def send(reply: Reply) -> None:
        await engine.send(discussion.id, commands.AnswerByHand(task.key, reply.text, reply.choice))

    dialog = AskText(
        f"Answer by hand: {task_label(task)}",
        placeholder="Your reasons" if is_vote else "Your proposal" if task.is_lead else "Your answer",
        page=page_to_answer(discussion, task),
        choice=Choice("Position", positions) if is_vote else None,
        draft=(engine.history, task.id),
        submit=send,
    )
    _open(app, dialog)


async def _another(app: App[Any], engine: Engine, discussion: Discussion, task: Task) -> None:
    check(engine, discussion, commands.Skip(task.key))
    model = task.seat.expert.model

    async def send(name: str) -> None:
        await engine.send(discussion.id, commands.Retry(task.key, name))

    if task.purpose == "user":
        raise Refused("This question is for you. Answer it by hand, or skip it.")
    if task.purpose != "fetch":
        title = f"Ask another for {task_label(task)}"
        _open(app, await stand_in_picker(engine, title, send, discussion, model))
    elif not model.startswith("web/"):
        raise Refused(
            "Only a page can come from elsewhere. Retry the tool, paste its result by hand, or skip it."
        )
    else:
        archive = engine.settings.evidence.archive_url
        warning = f"This tells the archive ({archive}) the address:\n\n{one_line(task.question or '', 400)}"
        if await app.push_screen_wait(Confirm("Look for an archived copy?", warning)):
            await send(ARCHIVE.name)


def _open(app: App[Any], dialog: Any) -> None:
    """A key that was pressed twice opens one dialog."""
    if type(app.screen) is not type(dialog):
        app.push_screen(dialog)


_ACTS = {"retry": _retry, "manual": _manual, "skip": _skip, "unskip": _unskip, "another": _another}
