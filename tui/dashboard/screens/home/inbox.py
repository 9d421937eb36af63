"""The failed questions of all discussions. Faults with one cause show as one."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual.binding import Binding
from textual.content import Content

from allheard.core.discussion.inbox import FailedQuestion, by_cause
from allheard.core.engine.api import Engine
from allheard.core.recovery.breaker import scope_for
from allheard.core.text import count, one_line
from allheard.tui.dashboard import bulk, signs
from allheard.tui.dashboard.keys import key_for
from allheard.tui.dashboard.navigation import navigation_of
from allheard.tui.dashboard.widgets.rows import Rows, cell

if TYPE_CHECKING:
    from allheard.tui.dashboard.rescue import Act

_WEIGHTS = {
    "decides": ("decides", "$text-warning"),
    "critical": ("critical", "$text-warning"),
    "normal": ("", ""),
    "superseded": ("overtaken", "$text-muted"),
}


class Line(NamedTuple):
    questions: list[FailedQuestion]
    """One, or all of a cause."""
    inside: bool = False
    """It stands under its cause."""

    @property
    def first(self) -> FailedQuestion:
        return self.questions[0]

    @property
    def is_group(self) -> bool:
        return len(self.questions) > 1


def label_of(question: FailedQuestion) -> str:
    return one_line(f"R{question.round} {question.expert}" if question.round else question.expert)


class Inbox(Rows[Line]):
    BINDINGS = [
        Binding(
            "enter", "choose", show=False, id="inbox.open", tooltip="Open the question, or unfold its cause"
        ),
        Binding(
            "r",
            "rescue('retry')",
            "retry",
            id="inbox.retry",
            tooltip="Retry the question, or all of its cause",
        ),
        Binding("R", "retry_all", "all", id="inbox.retry_all", tooltip="Retry everything in the inbox"),
        Binding("m", "rescue('manual')", "manual", id="inbox.manual", tooltip="Answer the question by hand"),
        Binding(
            "s",
            "rescue('skip')",
            "skip",
            id="inbox.skip",
            tooltip="Skip the question, or all of its cause",
        ),
        Binding(
            "a", "rescue('another')", "another", id="inbox.another", tooltip="Ask another expert or model"
        ),
        Binding("u", "unskip", show=False, id="inbox.unskip", tooltip="Undo the last skip"),
    ]

    def __init__(
        self, engine: Engine, everything: Callable[[], Awaitable[Sequence[FailedQuestion]]] | None = None
    ) -> None:
        """`everything` gives the questions for an act in bulk, where `hold` gets only the first of them."""
        super().__init__(id="inbox")
        self._engine, self._everything = engine, everything
        self.questions: Sequence[FailedQuestion] = ()
        self._unfolded: set[str] = set()
        self._skipped: list[list[FailedQuestion]] = []

    def hold(self, questions: Sequence[FailedQuestion]) -> None:
        self.questions, lines = questions, []
        for group in by_cause(list(questions)):
            lines.append(Line(group))
            if len(group) > 1 and group[0].cause in self._unfolded:
                lines += (Line([each], inside=True) for each in group)
        self.show(lines, Content.styled("Nothing waits for you. Failed questions land here.", "$text-muted"))

    def name_of(self, item: Line) -> str:
        return item.first.cause if item.is_group else item.first.id

    def draw(self, item: Line, width: int) -> Content:
        first = item.first
        fault = cell(Content.assemble(signs.of_fault(first.fault).textual), 15)
        if item.is_group:
            fold = "▾" if first.cause in self._unfolded else "+"
            discussions = count(len({each.discussion for each in item.questions}), "discussion")
            where = Content.assemble(
                one_line(scope_for(first.model, first.fault)), (f"  in {discussions}", "$text-muted")
            )
            return cell(f"{fold} {count(len(item.questions), 'question')}", 21, "bold") + fault + where
        name = Content.assemble("  " * item.inside, (first.discussion, "$text-muted"), " ", label_of(first))
        word, style = _WEIGHTS[first.severity] if first.escalated else ("recovering", "$text-muted")
        about = Content(one_line(first.title)) if item.inside else fault + Content(one_line(first.title))
        weight = cell(word, 11 if width >= 60 else 0, style, right=True)
        return Content.assemble(cell(name, 20), " ", cell(about, width - 21 - weight.cell_length), weight)

    def action_choose(self) -> None:
        if (line := self._target()) is None:
            return
        if line.is_group:
            self._unfolded ^= {line.first.cause}
            self.move_to(self.cursor)
            self.hold(self.questions)
        else:
            navigation_of(self).open_discussion(line.first.discussion, task=line.first.id)

    def action_retry_all(self) -> None:
        if self._target():
            self._together(lambda questions: bulk.retry_together(self.app, self._engine, questions))

    def action_rescue(self, act: "Act") -> None:
        from allheard.tui.dashboard.rescue import rescue

        if (line := self._target()) is None:
            return
        if not line.is_group:
            if act == "skip":
                self._skipped.append(line.questions)
            rescue(self.app, self._engine, act, line.first.id)
        elif act == "manual":
            self._unfolded.add(line.first.cause)
            self.move_to(self.cursor)
            self.hold(self.questions)
            self.action_move(1)
            self.notify(
                f"An answer is for one question. Choose it, and press {key_for(self, 'inbox.manual')} again."
            )
        else:
            self._together(partial(self._rescue_all, act), line.first.cause)

    def action_unskip(self) -> None:
        from allheard.tui.dashboard.rescue import attend_to

        still_open = {each.id for each in self.questions}
        while self._skipped:
            # A skip that was called off left its questions open.
            if skipped := [each for each in self._skipped.pop() if each.id not in still_open]:
                attend_to(self.app, partial(bulk.unskip_together, self.app, self._engine, skipped))
                return
        self.notify("Nothing was skipped here. An earlier skip is undone in its discussion.")

    async def _rescue_all(self, act: "Act", questions: list[FailedQuestion]) -> None:
        if act == "retry":
            await bulk.retry_together(self.app, self._engine, questions)
        elif act == "another":
            await bulk.offer_stand_ins(self.app, self._engine, questions)
        else:
            self._skipped.append(questions)
            bulk.offer_to_skip(self.app, self._engine, questions)

    def _together(
        self, act: Callable[[list[FailedQuestion]], Awaitable[None]], cause: str | None = None
    ) -> None:
        from allheard.tui.dashboard.rescue import attend_to

        async def work() -> None:
            questions = await self._everything() if self._everything else self.questions
            await act([each for each in questions if cause in (None, each.cause)])

        attend_to(self.app, work)

    def _target(self) -> Line | None:
        if self.selected is None:
            self.notify("No question has failed, so there is nothing to recover.")
        return self.selected
