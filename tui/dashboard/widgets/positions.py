"""Each expert's position by round, and under them whatever else was asked or given."""

from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

from textual import events
from textual.content import Content
from textual.strip import Strip

from allheard.core.surface import Task, latest_vote
from allheard.core.text import byte_count, count, one_line, size
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.reading.page import MUTED, WARNING
from allheard.tui.dashboard.widgets.pane import Pane, folded, stepped
from allheard.tui.dashboard.widgets.rows import cell

CELL = 14
_SHORTEST_NAME = 10
_LABELS = {"manual": "↳ by hand", "stand_in": "↳ stand-in", "expert": ""}


class _GridRow(NamedTuple):
    kind: Literal["rounds", "seat", "labels", "title", "other"]
    name: str = ""
    """The name is an expert, a title or a place."""


class Positions(Pane):
    BINDINGS = [
        bind("panes.left", "h,left", "round(-1)", "Select the round before"),
        bind("panes.right", "l,right", "round(1)", "Select the next round"),
    ]

    def __init__(self, pick: Callable[[str], None]) -> None:
        super().__init__(pick, id="positions")
        self.rows: list[_GridRow] = []
        self.folded = False
        self._turns: dict[tuple[str, int], Task] = {}
        self._place: str | None = None
        self._round = self._last_round = 1
        self._shown = range(1, 2)
        self._name_width, self._cell = _SHORTEST_NAME, CELL

    def show(self, scene: Scene, place: str | None, width: int) -> None:
        self._scene, discussion = scene, scene.discussion
        self._turns = {(turn.expert, each.number): turn for each in discussion.rounds for turn in each.turns}
        self._proposed = {each.number for each in discussion.rounds if discussion.proposal(each) is not None}
        self._last_round = max(1, len(discussion.rounds))
        task = discussion.tasks.get(place or "")
        if task and task.is_turn:
            self._round = min(task.round, self._last_round)
        elif place is None:
            self._round = self._last_round
        self._fit(width)
        moved, self._place, before = place != self._place, place, len(self.rows)
        self.rows = self._rows()
        lines = (
            at for at, row in enumerate(self.rows) if place and self._place_in(row, self._round) == place
        )
        cursor = next(lines, None) if moved or not before else None
        self.hold(1 if self.folded else len(self.rows), cursor, fixed=1)

    def _fit(self, width: int) -> None:
        """The grid shows as many rounds as fit, with the cursor's among them."""
        failed = (self._scene.sign(turn) for turn in self._turns.values() if turn.standing == "open")
        self._cell = max([CELL, *(len(str(sign)) + 1 for sign in failed)])
        longest = max(Content(one_line(name)).cell_length for name in self._scene.discussion.seats) + 2
        self._name_width = min(
            longest, max(_SHORTEST_NAME, width - 2 - self._cell * min(self._last_round, 2)), 24
        )
        fitting = max(1, min(self._last_round, (width - 2 - self._name_width) // self._cell))
        first = min(
            max(self._shown.start, self._round - fitting + 1), self._round, self._last_round - fitting + 1
        )
        self._shown = range(first, first + fitting)

    def _rows(self) -> list[_GridRow]:
        discussion = self._scene.discussion
        rows = [_GridRow("rounds")] * (not self._scene.is_review)
        for name in discussion.seats:
            rows.append(_GridRow("seat", name))
            if any(self._label(name, number) for number in self._shown):
                rows.append(_GridRow("labels", name))
        groups: dict[str, list[str]] = {"First choices": [], "Also asked": []}
        for key, task in discussion.tasks.items():
            if not task.is_turn and task.kind.asks != "source":
                groups["First choices" if task.kind.purpose == "choice" else "Also asked"].append(key)
        for title, places in (*groups.items(), ("Sources", list(self._scene.sources))):
            if places:
                rows += [_GridRow("title", title), *(_GridRow("other", place) for place in places)]
        return rows

    def _label(self, expert: str, round_: int) -> str:
        turn = self._turns.get((expert, round_))
        if turn and (running := turn.running) and running[-1].step.stand_in:
            return _LABELS["stand_in"]
        if turn and turn.position and round_ not in self._proposed:  # Only an import has such turns.
            return "↳ not a vote"
        if (
            turn
            and self._scene.is_review
            and (latest := self._latest(turn)).position not in (None, turn.position)
        ):
            return f"→ {self._scene.sign(latest).word}"
        return _LABELS[turn.source] if turn else ""

    def _latest(self, turn: Task) -> Task:
        """A voter in a review may yet check the others' findings, and change its position then."""
        pending = (child for child in turn.children if not child.closed)
        return next(pending, None) or latest_vote(self._scene.discussion, turn.expert) or turn

    def _tally(self) -> Content:
        latest = (self._scene.sign(self._latest(turn)) for turn in self._turns.values())
        tally = Counter(
            signs.Sign("●", "at work", "active") if each.symbol in "●○↻" else each for each in latest
        )
        counted = [sign._replace(word=_counted(number, sign.word)) for sign, number in tally.most_common()]
        line = folded(" Positions", Content("  ").join(Content.assemble(each.textual) for each in counted))
        if line.cell_length > self.room:
            line = folded(
                " Positions",
                Content(", ").join(Content.styled(each.word, each.textual[1]) for each in counted),
            )
        return cell(line, self.room)

    def _place_in(self, row: _GridRow, round_: int) -> str | None:
        if row.kind == "other":
            return row.name
        turn = self._turns.get((row.name, round_)) if row.kind == "seat" else None
        return turn.key if turn else None

    def _places(self, round_: int) -> list[str]:
        return [place for row in self.rows if (place := self._place_in(row, round_))]

    def entry(self) -> str | None:
        return next(iter(self._places(self._round)), None)

    def action_move(self, by: int) -> None:
        if places := self._places(self._round):
            self.pick(stepped(places, self._place, by))

    def action_round(self, by: int) -> None:
        if not self.rows:
            return
        round_ = max(1, min(self._round + by, self._last_round))
        task = self._scene.discussion.tasks.get(self._place or "")
        if turn := self._turns.get((task.expert if task else "", round_)):
            self.pick(turn.key)
        elif places := self._places(round_):
            self.pick(places[0])

    def on_click(self, event: events.Click) -> None:
        if self.folded:
            self.action_move(0)
            return
        if (offset := event.get_content_offset(self)) is None or (row := self._row_at(offset.y)) is None:
            return
        column = (offset.x - 1 - self._name_width) // self._cell
        round_ = self._shown[min(column, len(self._shown) - 1)] if column >= 0 else self._round
        if row.kind == "rounds":
            self.action_round(-1 if column < 0 else max(round_ - self._round, column >= len(self._shown)))
        elif place := self._place_in(row._replace(kind="seat") if row.kind == "labels" else row, round_):
            self.pick(place)

    def _row_at(self, y: int) -> _GridRow | None:
        """The line of the rounds stays in place."""
        if not self.rows:
            return None
        at = y + self.scroll_offset.y if y or self._scene.is_review else 0
        return self.rows[at] if at < len(self.rows) else None

    def render_line(self, y: int) -> Strip:
        if self.folded:
            return self.paint(self._tally())
        row = self._row_at(y)
        return self.paint(Content(" ") + self._line(row) if row else Content())

    def _line(self, row: _GridRow) -> Content:
        if row.kind == "title":
            return Content.styled(row.name, MUTED)
        if row.kind == "other":
            return self._other(row.name)
        if row.kind == "rounds":
            earlier = cell("‹ " * (self._shown.start > 1), self._name_width, MUTED, right=True)
            later = " ›" * (self._shown[-1] < self._last_round)
            titles = (f"round {number}{later * (number == self._shown[-1])}" for number in self._shown)
            return Content.assemble(earlier, *(cell(title, self._cell, MUTED) for title in titles))
        if row.kind == "labels":
            labels = (cell(self._label(row.name, number), self._cell, WARNING) for number in self._shown)
            return Content.assemble(" " * self._name_width, *labels)
        cells = (self._turn(self._turns.get((row.name, number))) for number in self._shown)
        return Content.assemble(cell(one_line(row.name), self._name_width - 1), " ", *cells)

    def _turn(self, turn: Task | None) -> Content:
        if turn is None:
            return cell("·", self._cell, MUTED)
        words, style = self._scene.sign(turn).textual
        shown = cell(words, self._cell, style)
        return self.with_cursor(shown) if turn.key == self._place else shown

    def _other(self, place: str) -> Content:
        task, source = self._scene.discussion.tasks.get(place), self._scene.sources.get(place)
        name = f"S{source.number} {source.name}" if source else task.label if task else ""
        if task and task.kind.purpose == "choice":  # The title above it says the rest.
            sign, style = self._scene.sign(task).textual
            who = cell(one_line(task.expert), self._name_width - 1)
            line = Content.assemble(who, " ", cell(sign, self.room - self._name_width - 1, style))
            return self.with_cursor(line) if place == self._place else line
        if source and source.text is not None:
            state = f"grade {source.grade.letter}" if source.grade else size(byte_count(source.text)), MUTED
        else:
            state = self._scene.sign(task).textual if task else ("", "")
        line = Content.assemble(cell(one_line(name), self.room - len(state[0]) - 2), " ", state)
        return self.with_cursor(line) if place == self._place else line


def _counted(number: int, word: str) -> str:
    return count(number, word) if word in ("objection", "concern") else f"{number} {word}"
