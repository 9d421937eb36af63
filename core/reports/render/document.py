"""The form between a discussion and its report. Every text in it is raw, and each writer escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from allheard.core.changes.diff import Line
from allheard.core.result.sections import Remark
from allheard.core.result.tones import ResultTone


class Strong(str):
    __slots__ = ()


class Code(str):
    __slots__ = ()


class Prose(str):
    """A sentence that may hold emphasis and code. It goes last in its line, which it cannot restyle then."""

    __slots__ = ()


class Badge(str):
    tone: ResultTone

    def __new__(cls, words: str, tone: ResultTone) -> "Badge":
        badge = super().__new__(cls, words)
        badge.tone = tone
        return badge


Phrase = str | tuple[str, ...]
"""A plain `str` is shown letter for letter."""


@dataclass
class Paragraph:
    line: Phrase


@dataclass
class Aside:
    text: str
    """It is shown in small print."""


@dataclass
class Excerpt:
    lines: Sequence[Line]
    marked: Sequence[bool]


@dataclass
class Card:
    heading: Phrase
    tone: ResultTone
    blocks: Sequence["Element"]


@dataclass
class Bullets:
    items: Sequence[Phrase]


@dataclass
class Facts:
    rows: Sequence[tuple[str, Phrase]]
    title: str = ""


@dataclass
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[Phrase]]


@dataclass
class Quote:
    markdown: str
    """A model or a person wrote it."""
    adopted: bool = False
    """The document says it as its own, so Markdown does not set it off."""


@dataclass
class Verbatim:
    text: str


@dataclass
class Callout:
    headline: str
    tone: ResultTone
    lines: Sequence[Phrase]


@dataclass
class Chapter:
    title: str
    blocks: Sequence["Element"]
    minor: bool = False
    """Its title is a label, not a heading."""
    folded: bool = False


Element = Paragraph | Aside | Excerpt | Card | Bullets | Facts | Table | Quote | Verbatim | Callout | Chapter


@dataclass
class ReportDocument:
    title: str
    blocks: Sequence[Element]
    front_matter: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.blocks = _without_empty_chapters(self.blocks)


def _without_empty_chapters(blocks: Sequence[Element]) -> list[Element]:
    pruned = (
        replace(each, blocks=_without_empty_chapters(each.blocks)) if isinstance(each, Chapter) else each
        for each in blocks
    )
    return [each for each in pruned if not isinstance(each, Chapter) or each.blocks]


def parts_of(line: Phrase) -> tuple[str, ...]:
    return (line,) if isinstance(line, str) else line


def phrase_of(remark: Remark) -> Phrase:
    text = Prose(remark.text) if remark.quoted else remark.text
    if not remark.label:
        return text
    if remark.tone == "plain":
        return (remark.label if remark.quoted else Strong(remark.label), ": ", text)
    word, space, rest = remark.label.partition(" ")
    return (Badge(word, remark.tone), f"{space}{rest}: ", text)


def bullets(title: str, items: Sequence[Phrase]) -> list[Element]:
    """A labelled list, or nothing if it is empty."""
    return [Chapter(title, [Bullets(items)], minor=True)] if items else []
