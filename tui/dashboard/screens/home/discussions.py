"""The list of discussions."""

from functools import partial

from textual import work
from textual.content import Content

from allheard.core.result.result import Result
from allheard.core.result.summary import Summary
from allheard.core.surface import Engine, Retry, dollars
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.routes import OpenDiscussion, OpenFollowUp
from allheard.tui.dashboard.sender import Sender, attend_to
from allheard.tui.dashboard.signs import Sign
from allheard.tui.dashboard.widgets.rows import Rows, cell

_UNITS = ((365 * 86_400, "y"), (7 * 86_400, "w"), (86_400, "d"), (3600, "h"), (60, "m"))


def age(seconds: float) -> str:
    return next((f"{int(seconds // length)}{unit}" for length, unit in _UNITS if seconds >= length), "now")


def standing(summary: Summary) -> Sign:
    if summary.state == "finished":
        sign = signs.of_verdict(summary.verdict)
        if summary.decided:
            sign = signs.of_outcome("approved" if summary.decided == "accept" else "rejected", "")
            return sign._replace(word=f"You {summary.decided}ed")
        word = "Provisional" if summary.verdict.provisional else sign.word
        return sign._replace(word=word + " ↳" * bool(summary.substitutes))
    sign = signs.of_state(summary.state)
    if summary.state == "running" and summary.round:
        return sign._replace(word=f"round {summary.round}/{summary.rounds_allowed}")
    return sign


class Discussions(Rows[Summary]):
    BINDINGS = [
        bind("home.open", "enter", "choose", "Open the discussion", "open"),
        bind("home.resume", "r", "resume", "Resume the discussion, or retry its failed questions", "resume"),
        bind("home.follow_up", "f", "follow_up", "Start a follow-up that knows its verdict"),
        bind("home.delete", "x,delete", "delete", "Delete the discussion, after asking"),
        bind("home.inbox", "i", "screen.inbox", "Go to the inbox", "inbox"),
    ]

    def __init__(self, engine: Engine) -> None:
        super().__init__(id="discussions")
        self._engine = engine

    def name_of(self, item: Summary) -> str:
        return item.id

    def draw(self, item: Summary, width: int) -> Content:
        verdict, roomy = item.verdict, width >= 68
        waits = item.open_questions + item.unsettled
        waiting = f"! {waits}{' open' * roomy}" if waits else ""
        tail = [
            cell(waiting, len(waiting) + 2, "$text-warning" if item.needs_you else "$text-muted", right=True)
            if waiting
            else Content(),
            Content("  "),
            cell(Content.assemble(standing(item).textual), 14),
            cell(
                f"{verdict.support}/{verdict.voters}" if verdict.round else "",
                5 * roomy,
                "$text-muted",
                right=True,
            ),
            cell(dollars(item.cost) if item.cost else "", 8 * (width >= 84), "$text-muted", right=True),
            cell(age(self._engine.now() - item.updated), 5, "$text-muted", right=True),
        ]
        name = cell(item.id, max(6, len(item.id) + 1), "$text-muted")
        room = width - name.cell_length - sum(part.cell_length for part in tail)
        return Content.assemble(name, cell(one_line(item.title), room), *tail)

    def action_choose(self) -> None:
        if summary := self._target():
            self.post_message(OpenDiscussion(summary.id))

    def action_follow_up(self) -> None:
        if summary := self._target():
            self.post_message(OpenFollowUp(summary.id))

    def action_resume(self) -> None:
        if summary := self._target():
            attend_to(self, partial(self._resume, summary))

    async def _resume(self, summary: Summary) -> None:
        from allheard.tui.dashboard.steering import resume

        sender = Sender(self.screen, self._engine, Result(await self._engine.load(summary.id)))
        if summary.state != "interrupted":
            await sender.send(Retry(), f"Asking the failed questions of {summary.id} again.")
        elif await resume(sender):
            self.notify(f"{summary.id} goes on.")

    @work
    async def action_delete(self) -> None:
        from allheard.tui.dashboard.dialogs import YesOrNo

        if (summary := self._target()) is None:
            return
        warning = (
            "Its text is removed from the store, the search index and the backups. This cannot be undone."
        )
        dialog = YesOrNo(f"Delete {summary.id}?", f"{one_line(summary.title)}\n\n{warning}")
        if await dialog.over(self.screen):
            await self._engine.history.delete(summary.id)
            self.notify(f"{summary.id} is deleted.")

    def _target(self) -> Summary | None:
        if self.selected is None:
            self.notify("There is no discussion here.")
        return self.selected
