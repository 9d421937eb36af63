"""Finding the fenced code blocks of Markdown, as models write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(
    r"^(?P<margin>[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?)(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*+)\n?",
    re.MULTILINE,
)
_UNQUOTED_LINE = re.compile(r"^(?![ \t]*+>)", re.MULTILINE)


class CodeBlock(NamedTuple):
    start: int
    body_start: int
    body_end: int
    end: int
    """It lies after the closing line. A block that is never closed ends with its quotation, or the text."""
    margin: str
    """What stands before the opening fence: spaces, or the sign of a list or a quotation."""
    fence: str
    info: str
    """What follows the opening fence, such as the language."""

    @property
    def is_closed(self) -> bool:
        return self.body_end < self.end


def code_blocks(text: str) -> Iterator[CodeBlock]:
    """A fence may stand in a list or a quotation. A bare one, as long and as deeply quoted, closes it."""
    if "```" not in text and "~~~" not in text:
        return
    end = quotation_end = 0
    while opening := _FENCE.search(text, end):
        if ">" in opening["margin"] and quotation_end < opening.end():
            unquoted = _UNQUOTED_LINE.search(text, opening.end())
            quotation_end = unquoted.start() if unquoted else len(text)
        limit = quotation_end if ">" in opening["margin"] else len(text)
        closing = next(
            (each for each in _FENCE.finditer(text, opening.end(), limit) if _closes(each, opening)), None
        )
        body_end, end = closing.span() if closing else (limit, limit)
        yield CodeBlock(
            *opening.span(), body_end, end, opening["margin"], opening["fence"], opening["info"].strip()
        )


def marked_lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is code or a fence."""
    blocks, start = code_blocks(text), 0
    block = next(blocks, None)
    for line in text.split("\n"):
        block = next(blocks, None) if block and start >= block.end else block
        yield line, block is not None and start >= block.start
        start += len(line) + 1


def outside_code(text: str) -> Iterator[tuple[int, int]]:
    """It gives the start and the end of each stretch between the code blocks."""
    start = 0
    for block in code_blocks(text):
        yield start, block.start
        start = block.end
    yield start, len(text)


def _closes(line: re.Match[str], opening: re.Match[str]) -> bool:
    is_bare = not line["info"].strip() and not line["margin"].strip(" \t>")
    as_deep = line["margin"].count(">") == opening["margin"].count(">")
    return is_bare and as_deep and line["fence"].startswith(opening["fence"])
