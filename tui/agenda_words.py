"""An agenda's states in words, the same headless and in the dashboard."""

from collections.abc import Sequence

from allheard.core.agenda.board import Board, Row, RowState
from allheard.core.text import count, listed

_WORDS = {"rejected": "no consensus", "failed": "not started"}
_STOPS = {"budget": "at its budget", "deadline": "at its deadline", "error": "by an error"}
_NAMED = 4


def state_word(state: RowState) -> str:
    return _WORDS.get(state, state)


def tally_of(board: Board) -> str:
    return ", ".join(f"{number:,} {state_word(state)}" for state, number in board.tally.items())


def some_of(names: Sequence[str]) -> str:
    return listed([*names[:_NAMED], f"{len(names) - _NAMED:,} more"] if len(names) > _NAMED else [*names])


def note_on(board: Board, row: Row) -> str:
    """What holds it up, or who was not heard."""
    if row.problem or row.standing is None:
        return row.problem or (f"for {some_of(board.waits_for(row))}" if row.unsettled else "")
    if row.standing.stopped_by in _STOPS:
        return _STOPS[row.standing.stopped_by]
    failed = row.standing.open_questions
    return row.standing.gap or (count(failed, "failed question") if failed else "")
