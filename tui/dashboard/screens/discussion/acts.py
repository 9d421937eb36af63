"""The keys that change a discussion: rescuing its questions, and steering it."""

from collections.abc import Awaitable, Callable

from textual.binding import Binding
from textual.content import Content

from allheard.core.discussion import commands
from allheard.core.discussion.wording import verdict_line
from allheard.core.text import one_line
from allheard.tui.dashboard import rescue
from allheard.tui.dashboard.navigation import navigation_of
from allheard.tui.dashboard.reading.page import MUTED
from allheard.tui.dashboard.screens.dialogs import AskLine, AskText, Confirm, Pick, Reply, Row
from allheard.tui.dashboard.screens.discussion.stage import Stage
from allheard.tui.dashboard.widgets.choice import Choice
from allheard.tui.dashboard.widgets.rows import cell


def _key(key: str, action: str, word: str, name: str, tooltip: str) -> Binding:
    return Binding(key, action, word, id=f"discussion.{name}", tooltip=tooltip)


class Acts(Stage):
    BINDINGS = [
        _key("ctrl+r", "act('resume')", "resume", "resume", "Resume an interrupted discussion"),
        _key("r", "rescue('retry')", "retry", "retry", "Retry the selected question now"),
        _key("R", "act('retry_all')", "retry all", "retry_all", "Retry all failed questions"),
        _key("c", "act('continue')", "continue", "continue", "Continue without the missing, for this round"),
        _key("m", "rescue('manual')", "manual", "manual", "Answer the selected question by hand"),
        _key("s", "rescue('skip')", "skip", "skip", "Skip the selected question, and document the gap"),
        _key("u", "rescue('unskip')", "undo skip", "unskip", "Undo a skip"),
        _key("a", "rescue('another')", "ask another", "another", "Ask another expert or model instead"),
        _key("t", "act('note')", "note", "note", "Tell the panel something for its next round"),
        _key("i", "act('side')", "side question", "side", "Ask one expert a side question"),
        _key("x", "act('stop')", "stop", "stop", "End the discussion with what it has"),
        _key("d", "act('decide')", "decide", "decide", "Record your own decision"),
        _key("plus", "act('round')", "round", "round", "Run one more round"),
        _key("F", "follow_up", "follow-up", "follow_up", "Start a follow-up that knows this verdict"),
    ]

    def action_rescue(self, act: rescue.Act) -> None:
        if task := self.cursor.skipped(self.scene) if act == "unskip" else self.cursor.target(self.scene):
            rescue.rescue(self.app, self.engine, act, task.id)
        elif act == "unskip":
            rescue.tell(self.app, "Nothing is skipped here.", "warning")
        else:
            rescue.tell(self.app, "No question has failed, and no unanswered turn is selected.", "warning")

    def action_act(self, name: str) -> None:
        act: Callable[[], Awaitable[None]] = getattr(self, f"_act_{name}")

        async def unless_covered() -> None:
            if self.is_active:  # A key that was pressed twice opens one dialog.
                await act()

        rescue.attend_to(self.app, unless_covered)

    def action_follow_up(self) -> None:
        if self.scene.discussion.state == "running":
            rescue.tell(
                self.app, "A follow-up starts from the verdict. Wait for it, or stop this one.", "warning"
            )
        else:
            navigation_of(self).action_new(follows=self.scene.discussion.id)

    async def _send(self, command: commands.Command, done: str = "") -> None:
        await self.engine.send(self.scene.discussion.id, command)
        if done:
            rescue.tell(self.app, done)

    async def _agreed(self, command: commands.Command, title: str, message: str) -> bool:
        rescue.check(self.engine, self.scene.discussion, command)
        return bool(await self.app.push_screen_wait(Confirm(title, message)))

    async def _act_resume(self) -> None:
        if await rescue.resume(self.app, self.engine, self.scene.discussion):
            self.action_follow()

    async def _act_retry_all(self) -> None:
        await self._send(commands.Retry(), "Asking again what is still open.")

    async def _act_continue(self) -> None:
        await self._send(commands.Continue(), "Going on without the missing. Their questions stay open.")

    async def _act_round(self) -> None:
        if await self._agreed(
            commands.AddRound(), "Run one more round?", "The lead revises, and all vote afresh."
        ):
            await self._send(commands.AddRound())
            self.action_follow()

    async def _act_stop(self) -> None:
        message = (
            "It ends with the votes that it has. Calls are cancelled, and their questions wait in the inbox."
        )
        if await self._agreed(commands.Stop(), "Stop the discussion?", message):
            await self._send(commands.Stop())

    async def _act_note(self) -> None:
        over = self.scene.discussion.state == "finished"
        when = "if you run one more round" if over else "in the next round"
        done = f"Noted. The panel reads it {when}."
        self.app.push_screen(
            AskText(
                "A note for the panel",
                f"Everyone reads it {when}.",
                draft=(self.engine.history, f"{self.scene.discussion.id}.note"),
                submit=lambda reply: self._send(commands.AddNote(reply.text), done),
            )
        )

    async def _act_side(self) -> None:
        discussion = self.scene.discussion
        selected = discussion.tasks.get(self.cursor.place or "")
        names = list(discussion.seats)

        def rows(typed: str) -> list[Row[str]]:
            return [
                Row(name, cell(one_line(name), 24) + Content.styled(one_line(seat.expert.model), MUTED))
                for name, seat in discussion.seats.items()
                if typed.casefold() in name.casefold()
            ]

        async def send(reply: Reply) -> None:
            await self._send(commands.AskSide(expert or "", reply.text))
            asked = (await self.engine.load(discussion.id)).tasks.values()
            self.cursor.view = "answer"
            self.pick([task.key for task in asked if task.purpose == "side"][-1])

        marked = names.index(selected.expert) if selected and selected.expert in names else 0
        whom = Pick("A side question: for whom?", rows=rows, placeholder="Search", marked=marked)
        if expert := await self.app.push_screen_wait(whom):
            draft = self.engine.history, f"{discussion.id}.side"
            message = "The answer is no vote, and the others do not see it."
            self.app.push_screen(AskText(f"A side question for {expert}", message, draft=draft, submit=send))

    async def _act_decide(self) -> None:
        earlier = self.scene.discussion.decision

        async def send(reply: Reply) -> None:
            await self._send(commands.Decide("accept" if reply.choice == "accept" else "reject", reply.text))

        self.app.push_screen(
            AskLine(
                "Your decision",
                f"{verdict_line(self.scene.verdict)}\nYours is stored beside it, and never replaces it.",
                value=earlier.reason if earlier else "",
                placeholder="Reason (optional)",
                choice=Choice(
                    "Decision", {"accept": "accept", "reject": "reject"}, earlier.choice if earlier else None
                ),
                submit=send,
            )
        )
