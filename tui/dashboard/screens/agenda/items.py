"""An agenda's items, each with its state and its dependencies."""

from textual.content import Content

from allheard.core.agenda.board import Board, BoardRow, RowState
from allheard.core.text import one_line, some_of
from allheard.tui.agenda_words import note_on, state_word
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.routes import OpenDiscussion
from allheard.tui.dashboard.widgets.rows import Rows, cell

_LONGEST_NAME = 20


def sign_of(state: RowState) -> signs.Sign:
    return signs.of_outcome(state, state_word(state))


class Items(Rows[BoardRow]):
    BINDINGS = [
        bind("agenda.open", "enter", "choose", "Open the item's discussion", "open"),
        bind("agenda.retry", "r", "screen.retry", "Retry the item's failed questions", "retry"),
    ]

    def __init__(self) -> None:
        super().__init__(id="items")
        self._name_width = 0
        self._board: Board | None = None

    def hold(self, board: Board, unfinished_only: bool) -> None:
        if self._board is not board:
            self._board = board
            self._name_width = min(_LONGEST_NAME, max(len(row.step.name) for row in board.rows))
        if unfinished_only:
            nothing = Content.styled("Every item has its verdict.", "$text-muted")
            self.show([row for row in board.rows if not row.settled], nothing)
        elif self.items is board.rows:
            self.refresh()
        else:
            self.show(board.rows)

    def name_of(self, item: BoardRow) -> str:
        return str(item.number)

    def draw(self, item: BoardRow, width: int) -> Content:
        sign, standing = sign_of(item.state), item.standing
        if standing and item.state == "running":
            sign = sign._replace(word=f"round {max(standing.round, 1)}")
        start = (
            cell(item.step.name, self._name_width, "bold")
            + Content("  ")
            + cell(Content.assemble(sign.textual), 16)
            + cell(standing.discussion if standing else "", 6, "$text-muted")
        )
        room = width - start.cell_length
        note = cell(self._note(item), min(len(self._note(item)) + 2, room // 2), "$text-muted", right=True)
        return (
            start + cell(one_line(item.step.item.question), room - note.cell_length - 1) + Content(" ") + note
        )

    def describe(self, row: BoardRow) -> Content:
        assert self._board
        step, board = row.step, self._board
        holding = [each.step.name for each in board.after(row) if each.state == "waiting"]
        facts = [
            f"{state_word(row.state).capitalize()} {note_on(board, row)}" if row.standing is None else "",
            f"After {self._before(row)}" if len(step.after) > row.unsettled else "",
            f"Holds up {some_of(holding)}" if holding and not row.settled else "",
            f"Writes to {step.output}" if step.output else "",
            f"In the cycle {step.split.cycle}" if step.split else "",
        ]
        sentences = " ".join(f"{one_line(fact, 400).rstrip('.')}." for fact in facts if fact)
        return Content.assemble(one_line(step.item.question, 76), "\n", (sentences, "$text-muted"))

    def action_choose(self) -> None:
        if (row := self.selected) and row.standing:
            self.post_message(OpenDiscussion(row.standing.discussion))
        elif row:
            self.notify(f"{row.step.name} has not started, so it has no discussion yet.")

    def _before(self, row: BoardRow) -> str:
        return some_of([each.step.name for each in self._board.before(row)]) if self._board else ""

    def _note(self, row: BoardRow) -> str:
        assert self._board
        if row.standing and (note := note_on(self._board, row)):
            return one_line(note)
        if waits_for := self._board.waits_for(row):
            return f"for {some_of(waits_for)}"
        return f"after {self._before(row)}" if row.step.after else ""
