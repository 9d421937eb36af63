"""The failed questions of all discussions. Faults with one cause show as one."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from textual import work
from textual.binding import Binding
from textual.content import Content

from allheard.core.discussion.inbox import FailedQuestion, by_cause
from allheard.core.engine.api import Engine
from allheard.core.text import count, one_line
from allheard.tui import bulk, signs
from allheard.tui.navigation import navigation_of
from allheard.tui.widgets.rows import Rows, cell

SEVERITY_WORDS = {
    "decides": ("decides", "$warning"),
    "critical": ("critical", "$warning"),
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
        Binding("r", "retry", "retry", id="inbox.retry", tooltip="Retry the question, or all of its cause"),
        Binding("m", "manual", "manual", id="inbox.manual", tooltip="Answer it by hand"),
        Binding(
            "s", "skip", "skip", id="inbox.skip", tooltip="Skip it, or all of its cause, and document the gap"
        ),
        Binding("a", "another", "another", id="inbox.another", tooltip="Ask another expert or model"),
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
            where = Content.assemble(one_line(first.model), (f"  in {discussions}", "$text-muted"))
            return cell(f"{fold} {count(len(item.questions), 'question')}", 21, "bold") + fault + where
        name = Content.assemble("  " * item.inside, (first.discussion, "$text-muted"), " ", label_of(first))
        word, style = SEVERITY_WORDS[first.severity] if first.escalated else ("recovering", "$text-muted")
        about = Content(one_line(first.title)) if item.inside else fault + Content(one_line(first.title))
        return cell(name, 20) + Content(" ") + cell(about, width - 32) + cell(word, 11, style, right=True)

    def action_choose(self) -> None:
        if (line := self._target()) is None:
            return
        if line.is_group:
            self._unfolded ^= {line.first.cause}
            self.move_to(self.cursor)
            self.hold(self.questions)
        else:
            navigation_of(self).open_discussion(line.first.discussion, task=line.first.id)

    @work
    async def retry_all(self) -> None:
        if self._target():
            await bulk.retry_together(self.app, self._engine, await self._all())

    def action_retry(self) -> None:
        if line := self._target():
            self._retry(line)

    @work
    async def _retry(self, line: Line) -> None:
        await bulk.retry_together(self.app, self._engine, await self._all(line))

    async def _all(self, like: Line | None = None) -> list[FailedQuestion]:
        questions = await self._everything() if self._everything else self.questions
        return [each for each in questions if like is None or each.cause == like.first.cause]

    def _target(self) -> Line | None:
        if self.selected is None:
            self.notify("No question has failed, so there is nothing to recover.")
        return self.selected
