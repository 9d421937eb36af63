"""Cutting a long text into pieces that can each be rendered without the others.

Where a piece ends depends only on the text before that point, so text that grows changes only its last piece.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from allheard.core.fences import code_blocks

SHORTEST = 600
_LONGEST = 6000
_BREAK = re.compile(r"\n\r?\n(?=\S)")


class Cut(NamedTuple):
    start: int = 0
    fence: str = ""
    """This line opened the code block that the cut lies in."""
    between_paragraphs: bool = False


def cuts(text: str, first: Cut, *, markdown: bool) -> Iterator[Cut]:
    """Each cut starts a piece, from `first` on."""
    cut: Cut | None = first
    while cut:
        yield cut
        cut = _next_in_markdown(text, cut) if markdown else _forced(text, cut.start, "")


def _next_in_markdown(text: str, cut: Cut) -> Cut | None:
    reopened = f"{cut.fence}\n" if cut.fence else ""
    piece, shift = reopened + text[cut.start : cut.start + _LONGEST], cut.start - len(reopened)
    blocks = list(code_blocks(piece))
    for found in _BREAK.finditer(piece, len(reopened) + SHORTEST):
        if not any(block.start < found.end() < block.end for block in blocks):
            return Cut(shift + found.end(), between_paragraphs=True)
    if not blocks:
        return _forced(text, cut.start, "")
    last = blocks[-1]
    if last.is_closed or last.end < len(piece):
        return _forced(text, cut.start, "", shift + last.end)
    return _forced(
        text,
        cut.start,
        last.margin * (">" in last.margin) + last.fence + last.info[:40],
        shift + last.body_start,
    )


def _forced(text: str, start: int, fence: str, not_before: int = 0) -> Cut | None:
    """The cut comes after a line if there is one, else after a word, else anywhere."""
    end = start + _LONGEST
    if len(text) <= end:
        return None
    earliest = max(start + SHORTEST, not_before - 1)
    return Cut(text.rfind("\n", earliest, end) + 1 or text.rfind(" ", earliest, end) + 1 or end, fence)
