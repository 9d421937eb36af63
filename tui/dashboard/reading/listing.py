"""A listing is a stretch of a change on the screen: numbered, highlighted, and marked where findings are."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from textual.content import Content

from allheard.core.surface import Hunk, Line
from allheard.core.text import count, printable
from allheard.tui.dashboard.reading.code import highlighted, language_of, with_code_spans
from allheard.tui.dashboard.signs import TEXTUAL_STYLES, Sign

_MUTED = TEXTUAL_STYLES["muted"]
_LOOKS = {
    "+": (TEXTUAL_STYLES["good"], "on $added-line"),
    "-": (TEXTUAL_STYLES["bad"], "on $removed-line"),
    " ": ("", ""),
}
NUMBERED = re.compile(r"[ ┃] *(\d+) ([ +]) ")
"""It matches the gutter of a line that the file has after the change."""
_STRETCH = 1500
_LONGEST_LINE = 4000


class GutterMark(NamedTuple):
    line: int
    end_line: int
    removed: bool
    """The numbers are those of removed lines, from before the change."""
    sign: Sign
    name: str
    title: str
    selected: bool

    def number_of(self, line: Line) -> int | None:
        return line.old if self.removed else line.new

    def covers(self, line: Line) -> bool:
        return self.line <= (self.number_of(line) or 0) <= self.end_line

    @property
    def opening(self) -> str:
        return f"{self.sign} {self.name} "


class Listing(NamedTuple):
    path: str
    hunk: Hunk
    digits: int
    marks: tuple[GutterMark, ...] = ()
    rows: slice = slice(None)
    """Only these of the hunk's lines are shown. The others still tell the highlighter what it is in."""


def stretches(hunk: Hunk) -> Iterator[Hunk]:
    """A long hunk is cut between lines, so that only what is in view is ever split and highlighted."""
    body, start, old, new = hunk.body, 0, hunk.old_start, hunk.new_start
    while start < len(body):
        end = body.find("\n", start + _STRETCH) + 1 or len(body)
        yield (part := Hunk("", body[start:end], old, new, "", hunk.sound, hunk.columns))
        if (start := end) < len(body):
            rows = part.body.count("\n") - hunk.sound * f"\n{part.body}".count("\n\\")
            old, new = old + rows - part.count("+"), new + rows - part.count("-")


def listing_lines(listing: Listing, width: int) -> list[Content]:
    shown = []
    gutter = listing.digits + 4
    room = max(4, width - gutter)
    for line, code in _coloured(listing.hunk, listing.path)[listing.rows]:
        marks = [mark for mark in listing.marks if mark.covers(line)]
        first = next((mark for mark in marks if mark.selected), marks[0] if marks else None)
        tone, (colour, ground) = first.sign.textual[1] if first else _MUTED, _LOOKS[line.sign]
        number = f"{line.new or (first and first.removed and line.old) or '':>{listing.digits}}"
        sign: str = line.sign
        for part in code.wrap(room) if code.cell_length > room else [code]:
            row = Content.assemble(
                ("┃" if first else " ", tone),
                (number, f"bold {tone}" if first else tone),
                (f" {sign} ", colour or _MUTED),
                part.pad_right(room - part.cell_length),
            )
            shown.append(row.stylize_before(ground))
            number, sign = " " * listing.digits, "↳"
        for mark in marks:
            if mark.number_of(line) == mark.line:
                shown += _remark(mark, gutter, room)
    return shown


def _remark(mark: GutterMark, gutter: int, room: int) -> list[Content]:
    """The finding stands under its first line."""
    tone = mark.sign.textual[1]
    words = Content.assemble(
        (mark.opening, f"bold {tone}"), " ", with_code_spans(mark.title, "bold" * mark.selected)
    )
    lead = Content.styled(f"┗{'━' * (gutter - 2)} ", tone)
    return [(lead if at == 0 else Content.blank(gutter)) + line for at, line in enumerate(words.wrap(room))]


@lru_cache(maxsize=64)
def _coloured(hunk: Hunk, path: str) -> list[tuple[Line, Content]]:
    """The old and the new text are highlighted apart, since each is code only by itself."""
    lines, language = list(hunk.lines()), language_of(path)
    texts = [_shortened(printable(line.text).expandtabs(4)) for line in lines]
    coloured: dict[int, Content] = {}
    for other in "-+":
        side = [at for at, line in enumerate(lines) if line.sign != other]
        if any(at not in coloured for at in side):
            whole = highlighted("\n".join(texts[at] for at in side), language)
            coloured = dict(zip(side, whole.split(allow_blank=True), strict=False)) | coloured
    return [(line, coloured.get(at) or Content(texts[at])) for at, line in enumerate(lines)]


def _shortened(text: str) -> str:
    rest = len(text) - _LONGEST_LINE
    return f"{text[:_LONGEST_LINE]} … and {count(rest, 'more character')}" if rest > 0 else text
