"""The failed questions of all discussions. Faults with one cause show as one."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

from textual.content import Content

from allheard.core.result.result import Result
from allheard.core.result.summary import Summary
from allheard.core.surface import Engine, FailedQuestion, by_cause, scope_for
from allheard.core.text import count, one_line
from allheard.tui.dashboard import bulk, signs
from allheard.tui.dashboard.keys import bind, key_for
from allheard.tui.dashboard.routes import UNSETTLED, OpenDiscussion
from allheard.tui.dashboard.sender import Sender, attend_to
from allheard.tui.dashboard.widgets.rows import Rows, cell

_FAULT = 18
_WEIGHTS = {
    "decides": ("decides", "$text-warning"),
    "critical": ("critical", "$text-warning"),
    "normal": ("", ""),
    "superseded": ("overtaken", "$text-muted"),
}


class InboxLine(NamedTuple):
    questions: list[FailedQuestion]
    """A line holds one question, or all of a cause."""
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


class Inbox(Rows[InboxLine | Summary]):
    """A review with unsettled findings waits here too, in one line that opens it."""

    BINDINGS = [
        bind("inbox.open", "enter", "choose", "Open the question, or unfold its cause", "open"),
        bind("inbox.retry", "r", "rescue('retry')", "Retry the question, or all of its cause", "retry"),
        bind("inbox.retry_all", "R", "retry_all", "Retry everything in the inbox", "all"),
        bind("inbox.manual", "m", "rescue('manual')", "Answer the question by hand", "manual"),
        bind("inbox.skip", "s", "rescue('skip')", "Skip the question, or all of its cause", "skip"),
        bind("inbox.another", "a", "rescue('another')", "Ask another expert or model", "another"),
        bind("inbox.unskip", "u", "unskip", "Undo the last skip"),
    ]

    def __init__(
        self, engine: Engine, everything: Callable[[], Awaitable[Sequence[FailedQuestion]]] | None = None
    ) -> None:
        """`everything` gives the questions for a command in bulk, where `hold` gets only the first."""
        super().__init__(id="inbox")
        self._engine, self._everything = engine, everything
        self.questions: Sequence[FailedQuestion] = ()
        self.reviews: Sequence[Summary] = ()
        self._unfolded: set[str] = set()
        self._skipped: list[list[FailedQuestion]] = []

    def hold(self, questions: Sequence[FailedQuestion]) -> None:
        self.questions = questions
        lines: list[InboxLine | Summary] = [*self.reviews]
        for group in by_cause(list(questions)):
            lines.append(InboxLine(group))
            if len(group) > 1 and group[0].cause in self._unfolded:
                lines += (InboxLine([each], inside=True) for each in group)
        self.show(
            lines,
            Content.styled(
                "Nothing waits for you. Failed questions and unsettled findings land here.", "$text-muted"
            ),
        )

    def name_of(self, item: InboxLine | Summary) -> str:
        if isinstance(item, Summary):
            return item.id
        return item.first.cause if item.is_group else item.first.id

    def draw(self, item: InboxLine | Summary, width: int) -> Content:
        if isinstance(item, Summary):
            name = Content.assemble((item.id, "$text-muted"), " ", count(item.unsettled, "finding"))
            unsettled = cell(Content.assemble(signs.of_opinion("unsettled").textual), _FAULT)
            return cell(name, 21) + unsettled + one_line(item.title)
        first = item.first
        fault = cell(Content.assemble(signs.of_fault(first.fault).textual), _FAULT)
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
        if isinstance(self.selected, Summary):
            self.post_message(OpenDiscussion(self.selected.id, UNSETTLED))
        elif (line := self._target()) is None:
            return
        elif line.is_group:
            self._unfolded ^= {line.first.cause}
            self.move_to(self.cursor)
            self.hold(self.questions)
        else:
            self.post_message(OpenDiscussion(line.first.discussion, line.first.id))

    def action_retry_all(self) -> None:
        if self.questions or self._target():
            self._together(partial(bulk.retry_together, self.screen, self._engine))

    def action_rescue(self, name: str) -> None:
        if (line := self._target()) is None:
            return
        if not line.is_group:
            if name == "skip":
                self._skipped.append(line.questions)
            attend_to(self, partial(self._rescue, name, line.first))
        elif name == "manual":
            self._unfolded.add(line.first.cause)
            self.move_to(self.cursor)
            self.hold(self.questions)
            self.action_move(1)
            self.notify(
                f"An answer is for one question. Choose it, and press {key_for(self, 'inbox.manual')} again."
            )
        else:
            self._together(partial(self._rescue_all, name), line.first.cause)

    def action_unskip(self) -> None:
        still_open = {each.id for each in self.questions}
        while self._skipped:
            # A skip that was called off left its questions open.
            if skipped := [each for each in self._skipped.pop() if each.id not in still_open]:
                attend_to(self, partial(bulk.unskip_together, self.screen, self._engine, skipped))
                return
        self.notify("Nothing was skipped here. An earlier skip is undone in its discussion.")

    async def _rescue(self, name: str, question: FailedQuestion) -> None:
        from allheard.tui.dashboard.rescue import RESCUES

        discussion = await self._engine.load(question.discussion)
        await RESCUES[name](
            Sender(self.screen, self._engine, Result(discussion)), discussion.task(question.id)
        )

    async def _rescue_all(self, name: str, questions: list[FailedQuestion]) -> None:
        if name == "skip":
            self._skipped.append(questions)
        rescues = {"retry": bulk.retry_together, "another": bulk.offer_stand_ins, "skip": bulk.offer_to_skip}
        await rescues[name](self.screen, self._engine, questions)

    def _together(
        self, send: Callable[[list[FailedQuestion]], Awaitable[None]], cause: str | None = None
    ) -> None:
        async def work() -> None:
            questions = await self._everything() if self._everything else self.questions
            await send([each for each in questions if cause in (None, each.cause)])

        attend_to(self, work)

    def _target(self) -> InboxLine | None:
        if self.selected is None:
            self.notify("No question has failed, so there is nothing to recover.")
        elif isinstance(self.selected, Summary):
            self.notify(
                f"A finding is settled beside its code. {key_for(self, 'inbox.open')} opens the review."
            )
            return None
        return self.selected
