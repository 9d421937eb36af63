"""An agenda's states in words, the same headless and in the dashboard."""

from allheard.core.agenda.board import Board, BoardRow, RowState
from allheard.core.text import count, some_of

_WORDS = {"rejected": "no consensus", "failed": "not started"}
_STOPS = {"budget": "at its budget", "deadline": "at its deadline", "error": "by an error"}


def state_word(state: RowState) -> str:
    return _WORDS.get(state, state)


def tally_of(board: Board) -> str:
    return ", ".join(f"{number:,} {state_word(state)}" for state, number in board.tally.items())


def note_on(board: Board, row: BoardRow) -> str:
    """What holds it up, or who was not heard."""
    if row.problem or row.standing is None:
        return row.problem or (f"for {some_of(board.waits_for(row))}" if row.unsettled else "")
    if row.standing.stopped_by in _STOPS:
        return _STOPS[row.standing.stopped_by]
    failed = row.standing.open_questions
    return row.standing.gap or (count(failed, "failed question") if failed else "")
