"""Cutting a long text into pieces that can each be rendered without the others.

Where a piece ends depends only on the text before that point, so text that grows changes only its last piece.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SHORTEST = 600
_LONGEST = 6000
_FENCE_OR_BREAK = re.compile(r"^ {0,3}(`{3,}|~{3,})([^`\n]*)\n|\n\r?\n(?=\S)", re.MULTILINE)


class Cut(NamedTuple):
    start: int = 0
    fence: str = ""
    """The opening line of the code block that this cut lies in."""
    between_paragraphs: bool = False


def cuts(text: str, first: Cut, *, markdown: bool) -> Iterator[Cut]:
    """Where each piece starts, from `first` on."""
    cut: Cut | None = first
    while cut:
        yield cut
        cut = _next_in_markdown(text, cut) if markdown else _forced(text, cut.start, "")


def _next_in_markdown(text: str, cut: Cut) -> Cut | None:
    fence, opening = cut.fence, cut.start
    for found in _FENCE_OR_BREAK.finditer(text, cut.start, cut.start + _LONGEST):
        if found[1] is None:
            if not fence and found.start() - cut.start >= _SHORTEST:
                return Cut(found.end(), between_paragraphs=True)
        elif not fence:
            fence, opening = found[1] + found[2][:40], found.end()
        elif not found[2].strip() and found[1].startswith(fence[: len(fence) - len(fence.lstrip("`~"))]):
            fence, opening = "", found.end()
    return _forced(text, cut.start, fence, opening)


def _forced(text: str, start: int, fence: str, not_before: int = 0) -> Cut | None:
    """After a line if there is one, else after a word, else anywhere."""
    end = start + _LONGEST
    if len(text) <= end:
        return None
    earliest = max(start + _SHORTEST, not_before - 1)
    return Cut(text.rfind("\n", earliest, end) + 1 or text.rfind(" ", earliest, end) + 1 or end, fence)
