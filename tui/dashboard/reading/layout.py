"""A page as numbered lines. A piece is rendered when it nears the view; till then its height is a guess."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from textual.content import Content, Span

from allheard.core.text import printable
from allheard.tui.dashboard.reading.code import highlighted
from allheard.tui.dashboard.reading.listing import listing_lines
from allheard.tui.dashboard.reading.markdown import markdown_lines
from allheard.tui.dashboard.reading.page import Block
from allheard.tui.dashboard.reading.pieces import SHORTEST, Cut, cuts

_BLANK, _START = Content(), Cut()


@dataclass(slots=True)
class _Stretch:
    block: int
    cut: Cut
    end: int
    lines: list[Content] | None = None
    height: int = 1


class PageLayout:
    def __init__(self) -> None:
        self.width = 0
        self._blocks: Sequence[Block] = ()
        self._by_block: list[list[_Stretch]] = []
        self._pieces: list[_Stretch] = []
        self._tops = [0]

    @property
    def height(self) -> int:
        return self._tops[-1]

    def show(self, blocks: Sequence[Block]) -> None:
        """What was rendered for blocks that are the same, or have only grown, is kept."""
        before, self._blocks = self._blocks[: len(blocks)], blocks
        self._by_block = [
            self._pieces_of(number, old, new) for number, (old, new) in enumerate(zip_longest(before, blocks))
        ]
        self._pieces = [piece for pieces in self._by_block for piece in pieces]
        self._measure()

    def resize(self, width: int, top: int) -> int:
        """The text that was at `top` now stands at the line returned."""
        self.width = width
        if not self._pieces:
            return 0
        index = self._index(top)
        share = (top - self._tops[index]) / self._pieces[index].height
        for piece in self._pieces:
            self._guess(piece)
        self._render(self._pieces[index])
        self._measure()
        return self._tops[index] + int(share * self._pieces[index].height)

    def settle(self, top: int, rows: int) -> int:
        """The view and a screen on either side are rendered, which moves `top` to the line returned."""
        if not self._pieces:
            return 0
        index = self._index(top)
        offset = min(top - self._tops[index], len(self._render(self._pieces[index])))
        # The height of code is guessed well, and highlighting it ahead would only delay the view.
        ahead = 0 if self._blocks[-1].listing else rows
        for places, wanted in (
            (range(index, len(self._pieces)), offset + rows + ahead),
            (range(index - 1, -1, -1), ahead - offset),
        ):
            for place in places:
                if wanted <= 0:
                    break
                wanted -= len(self._render(self._pieces[place]))
        self._measure()
        return self._tops[index] + offset

    def line(self, y: int) -> Content:
        if not 0 <= y < self.height:
            return _BLANK
        index = self._index(y)
        lines, offset = self._pieces[index].lines or (), y - self._tops[index]
        return lines[offset] if offset < len(lines) else _BLANK

    def texts(self, first: int, last: int) -> Iterator[str]:
        """The texts are the lines from `first` to `last`. A piece that was never in view gives its source."""
        for index in range(self._index(first), self._index(last) + 1):
            piece, top = self._pieces[index], self._tops[index]
            if piece.lines is None:
                yield printable(self._source(piece))
            else:
                yield from (line.plain for line in piece.lines[max(0, first - top) : last - top + 1])

    def locate(self, block: int, offset: int, words: str) -> int:
        """The line returned shows the `words` at this offset of a block."""
        pieces = self._by_block[block]
        piece = pieces[bisect_right(pieces, offset, key=lambda each: each.cut.start) - 1]
        lines = self._render(piece)
        self._measure()
        near = len(lines) * (offset - piece.cut.start) // max(1, piece.end - piece.cut.start)
        found = [y for y, line in enumerate(lines) if words.casefold() in line.plain.casefold()]
        return self._tops[self._pieces.index(piece)] + min(found or [near], key=lambda y: abs(y - near))

    def _pieces_of(self, number: int, old: Block | None, new: Block) -> list[_Stretch]:
        if old == new:
            return self._by_block[number]
        if new.listing or not (old or len(new.text) > SHORTEST):  # A change has thousands of these.
            return [self._guess(_Stretch(number, _START, len(new.text)))]
        kept: list[_Stretch] = []
        first = _START
        if old and old[1:] == new[1:] and new.text.startswith(old.text):
            *kept, tail = self._by_block[number]
            first = tail.cut
        starts = list(cuts(new.text, first, markdown=new.kind == "markdown"))
        ends = [*(cut.start for cut in starts[1:]), len(new.text)]
        return kept + [self._guess(_Stretch(number, cut, end)) for cut, end in zip(starts, ends, strict=True)]

    def _guess(self, piece: _Stretch) -> _Stretch:
        block = self._blocks[piece.block]
        breaks = block.text.count("\n", piece.cut.start, piece.end)
        wraps = 0 if block.listing else 1 + (piece.end - piece.cut.start) // max(20, self.width)
        piece.lines, piece.height = None, breaks + wraps or 1
        return piece

    def _source(self, piece: _Stretch) -> str:
        return self._blocks[piece.block].text[piece.cut.start : piece.end].removesuffix("\n")

    def _render(self, piece: _Stretch) -> list[Content]:
        if piece.lines is None:
            block = self._blocks[piece.block]
            lines = _lines(block, printable(self._source(piece)), piece.cut, self.width)
            opens_block = piece.block > 0 and piece.cut.start == 0 and not block.tight
            piece.lines = [_BLANK] * opens_block + lines or [_BLANK]
            piece.height = len(piece.lines)
        return piece.lines

    def _index(self, y: int) -> int:
        return max(0, min(bisect_right(self._tops, y), len(self._pieces)) - 1)

    def _measure(self) -> None:
        self._tops = [0, *accumulate(piece.height for piece in self._pieces)]


def _lines(block: Block, text: str, cut: Cut, width: int) -> list[Content]:
    width = max(4, width - 2 * (block.bar is not None))
    if block.listing:
        lines = listing_lines(block.listing, width)
    elif block.kind == "markdown":
        lines = markdown_lines(f"{cut.fence}\n{text}" if cut.fence else text, width)
        lines = [_BLANK] * cut.between_paragraphs + lines
    elif block.kind == "diff":
        whole = highlighted(text, "diff").split(allow_blank=True)
        lines = [part for line in whole for part in _hanging(line, width, 2)]
    else:
        label, style = block.label if cut.start == 0 else ("", "")
        words = Content.styled(text, block.style)
        marks = ((max(0, a - cut.start), min(len(words), b - cut.start)) for a, b in block.marks)
        words = words.add_spans([Span(a, b, "bold underline") for a, b in marks if a < b])
        lines = _hanging(Content.assemble((printable(label), style), words), width, block.hang)
    if block.bar is None:
        return lines
    bar = Content.styled("▎ ", block.bar)
    return [bar + line for line in lines]


def _hanging(content: Content, width: int, hang: int) -> list[Content]:
    if not hang or hang * 2 > width:
        return content.wrap(width)
    rest = content[hang:].wrap(width - hang)
    return [content[:hang] + rest[0], *(line.pad_left(hang) for line in rest[1:])]
