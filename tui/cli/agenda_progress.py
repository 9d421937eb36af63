"""A headless agenda's progress on standard error: a bar that moves on a terminal, a line each in a log."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from allheard.core.agenda.board import Board, BoardRow
from allheard.core.agenda.run import AgendaRun
from allheard.core.surface import Engine
from allheard.core.text import printable
from allheard.tui.agenda_words import note_on, state_word, tally_of
from allheard.tui.cli.output import is_terminal, tell

_BAR = 20
Teller = Callable[[str], None]


@contextmanager
def showing_progress(engine: Engine, agenda: AgendaRun) -> Iterator[None]:
    board, moves = agenda.board, is_terminal(sys.stderr) and os.environ.get("TERM") != "dumb"
    running: set[BoardRow] = {row for row in board.rows if row.state == "running"}

    def changed(row: BoardRow) -> None:
        if row.state == "running":
            running.add(row)
        elif row in running and row.standing:
            running.remove(row)
            news = f"{row.step.name} ({row.standing.discussion}): {state_word(row.state)}"
            say(("" if moves else _bar(board)) + ", ".join(filter(None, (news, note_on(board, row)))))
        while engine.notices:
            say(engine.notices.pop(0))

    with _moving_bar(board) if moves else nullcontext(tell) as say, board.listening(changed):
        yield


def _bar(board: Board) -> str:
    ended, total = board.ended, str(len(board.rows))
    return f"[{'#' * (_BAR * ended // len(board.rows)):-<{_BAR}}] {ended:>{len(total)}}/{total}  "


@contextmanager
def _moving_bar(board: Board) -> Iterator[Teller]:
    """It gives the way to print a line above it."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    columns = BarColumn(_BAR), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        bar = progress.add_task(tally_of(board), total=len(board.rows), completed=board.ended)

        def move(_: BoardRow) -> None:
            progress.update(bar, description=tally_of(board), completed=board.ended)

        with board.listening(move):
            yield lambda line: console.print(printable(line), soft_wrap=True)
