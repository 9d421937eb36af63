"""Whole sentences out of an expert's answer."""

import re
from collections.abc import Iterator

from allheard.core.discussion.replies.positions import closing_marker
from allheard.core.discussion.tasks import Task
from allheard.core.fences import marked_lines
from allheard.core.text import one_line

_SEARCHED = 20_000
_NOT_PROSE = re.compile(r"#{1,6}(?:\s|$)|[-*_= ]{3,}$|\||\[[^\]]{0,80}\]$|\*\*[^*.!?]{1,60}\*\*:?$")
_SENTENCE_END = re.compile(r"[.!?](?= |$)|[。！？]")


def paragraphs(text: str) -> Iterator[str]:
    """The running text near the start: no headings, rules, tables or code."""
    lines: list[str] = []
    for line, is_code in [*marked_lines(text[:_SEARCHED]), ("", False)]:
        if (bare := line.strip()) and not is_code and not _NOT_PROSE.match(bare):
            lines.append(bare)
        elif lines:
            yield "\n".join(lines)
            lines = []


def whole_sentences(text: str, width: int) -> str:
    """One line that ends where a sentence does. Only a first sentence longer than `width` is cut."""
    line = one_line(text, width)
    if line.endswith("…") and (ends := list(_SENTENCE_END.finditer(line))):
        return line[: ends[-1].end()]
    return f"{line}." if line[-1:].isalnum() else line


def reason_of(turn: Task) -> str:
    """The words after the marker, else the paragraph that leads up to it."""
    if turn.answer is None:
        return ""
    if turn.answer.reason:
        return whole_sentences(turn.answer.reason, 2000)
    marker = closing_marker(turn.answer.text)
    before = turn.answer.text[: marker.start if marker else None]
    return whole_sentences(["", *paragraphs(before[-_SEARCHED:])][-1], 600)
