"""These are the commands for a whole discussion. One that sets it running again returns True."""

from textual.content import Content

from allheard.core.errors import InputError
from allheard.core.result.result import Result
from allheard.core.surface import Finding, Task, commands, dollars
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.dialogs import AskLine, AskText, Candidate, Entered, Pick, YesOrNo
from allheard.tui.dashboard.posting import post
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.routes import OpenFollowUp
from allheard.tui.dashboard.sender import Sender
from allheard.tui.dashboard.widgets.choice import Choice
from allheard.tui.dashboard.widgets.rows import cell


async def resume(sender: Sender) -> bool:
    """Past its budget, the user first says how much more it may spend."""
    sender.require("resume")
    discussion = sender.result.discussion
    if discussion.stopped_by != "budget":
        await sender.send(commands.Resume())
        return True

    async def send(reply: Entered) -> None:
        try:
            budget = float(reply.text.removeprefix("$"))
        except ValueError:
            raise InputError("Write the dollars as a number, such as 2.50.") from None
        await sender.send(commands.Resume(budget))

    allows = f"It has cost {dollars(discussion.spent)} so far. Resuming allows this many dollars more:"
    dialog = AskLine(
        "Resume past the budget", allows, value=f"{discussion.policy.limits.budget:g}", submit=send
    )
    return bool(await dialog.over(sender.screen))


async def retry_all(sender: Sender) -> None:
    await sender.send(commands.Retry(), "Asking again what is still open.")


async def go_on(sender: Sender) -> None:
    await sender.send(commands.Continue(), sender.require("continue"))


async def add_round(sender: Sender) -> bool:
    if agreed := await YesOrNo("Run one more round?", sender.require("round")).over(sender.screen):
        await sender.send(commands.AddRound())
    return bool(agreed)


async def stop(sender: Sender) -> None:
    if await YesOrNo("Stop the discussion?", sender.require("stop")).over(sender.screen):
        await sender.send(commands.Stop())


async def follow_up(sender: Sender) -> None:
    sender.require("follow_up")
    sender.screen.post_message(OpenFollowUp(sender.result.discussion.id))


async def note(sender: Sender) -> None:
    when = sender.require("note")
    await AskText(
        "A note for the panel",
        when,
        draft=(sender.engine.history, f"{sender.result.discussion.id}.note"),
        submit=lambda reply: sender.send(commands.AddNote(reply.text), f"Noted. {when}"),
    ).over(sender.screen)


async def decide(sender: Sender) -> None:
    async def send(reply: Entered) -> None:
        await sender.send(commands.Decide("accept" if reply.choice == "accept" else "reject", reply.text))

    earlier = sender.result.discussion.decision
    await AskLine(
        "Your decision",
        f"{_at_stake(sender.result)}\n\n{sender.result.headline}\n"
        "Yours is stored beside that verdict, and never replaces it.",
        value=earlier.reason if earlier else "",
        placeholder="Reason (optional)",
        choice=Choice(
            "Decision", {"accept": "accept", "reject": "reject"}, earlier.choice if earlier else None
        ),
        submit=send,
    ).over(sender.screen)


def _at_stake(result: Result) -> str:
    setup = result.discussion.setup
    if setup.mode == "review":
        return (
            f"You accept or reject the {'change' if setup.change else 'text'}: {one_line(setup.title, 140)}"
        )
    if not result.proposal:
        return f"The lead has proposed nothing. The question: {one_line(setup.title, 140)}"
    words = one_line(result.recommendation, 200)
    if result.choices and result.choices.proposed:
        return f"You accept or reject {one_line(result.choices.proposal_name)}, as the lead proposes: {words}"
    return f"You accept or reject the lead's proposal: {words}"


async def ask_side(sender: Sender, about: Task | Finding | None) -> str | None:
    """A side question that was asked gives its key. The list opens on whoever said what it is about."""
    discussion = sender.result.discussion
    finding = about if isinstance(about, Finding) else None
    likely = (
        about.expert if isinstance(about, Task) else next(iter(finding.opinions), None) if finding else None
    )
    subject = f"A question on {finding.id}" if finding else "A side question"

    def line(name: str, model: str) -> Content:
        held = finding.opinions.get(name) if finding else None
        opinion = cell(
            Content.assemble(signs.of_opinion(held.opinion).textual if held else ""), 12 * bool(finding)
        )
        return cell(one_line(name), 24) + opinion + Content.styled(one_line(model), MUTED)

    def rows(typed: str) -> list[Candidate[str]]:
        return [
            Candidate(name, line(name, seat.expert.model))
            for name, seat in discussion.seats.items()
            if typed.casefold() in name.casefold()
        ]

    marked = list(discussion.seats).index(likely) if likely in discussion.seats else 0
    whom = Pick(f"{subject}: for whom?", rows=rows, placeholder="Search", marked=marked)
    if not (expert := await whom.over(sender.screen)):
        return None
    question = AskText(
        f"{subject} for {expert}",
        sender.require("side"),
        draft=(sender.engine.history, f"{discussion.id}.side"),
        submit=lambda reply: sender.send(
            commands.AskSide(expert, reply.text, finding=finding.id if finding else None)
        ),
    )
    if not await question.over(sender.screen):
        return None
    asked = reversed((await sender.engine.load(discussion.id)).tasks.values())
    return next(task.key for task in asked if task.expert == expert and task.kind.shows_question)


STEERING = {
    "resume": resume,
    "retry_all": retry_all,
    "continue": go_on,
    "round": add_round,
    "stop": stop,
    "follow_up": follow_up,
    "note": note,
    "decide": decide,
    "post": post,
}
