"""The form between a discussion and its report. Every text in it is raw, and each writer escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "fair", "warn", "bad", "plain"]


class Strong(str):
    __slots__ = ()


class Code(str):
    __slots__ = ()


class Said(str):
    """A sentence that may hold emphasis and code. It goes last in its line, which it cannot restyle then."""

    __slots__ = ()


class Badge(str):
    tone: Tone

    def __new__(cls, words: str, tone: Tone) -> "Badge":
        badge = super().__new__(cls, words)
        badge.tone = tone
        return badge


Line = str | tuple[str, ...]
"""A plain `str` is shown letter for letter."""


@dataclass
class Paragraph:
    line: Line


@dataclass
class Bullets:
    items: Sequence[Line]


@dataclass
class Facts:
    rows: Sequence[tuple[str, Line]]
    title: str = ""


@dataclass
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[Line]]


@dataclass
class Quote:
    markdown: str
    """By a model or a person."""


@dataclass
class Verbatim:
    text: str


@dataclass
class Banner:
    headline: str
    tone: Tone
    lines: Sequence[Line]


@dataclass
class Section:
    title: str
    blocks: Sequence["Block"]
    minor: bool = False
    """A label, not a heading."""


Block = Paragraph | Bullets | Facts | Table | Quote | Verbatim | Banner | Section


@dataclass
class Document:
    title: str
    blocks: Sequence[Block]


def parts_of(line: Line) -> tuple[str, ...]:
    return (line,) if isinstance(line, str) else line


def bullets(title: str, items: Sequence[Line]) -> list[Block]:
    """A labelled list, or nothing if it is empty."""
    return [Section(title, [Bullets(items)], minor=True)] if items else []
