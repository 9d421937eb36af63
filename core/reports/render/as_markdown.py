"""A document as GitHub-flavoured Markdown. Its only HTML is what folds a section."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import assert_never

from allheard.core.reports.render import document as d
from allheard.core.reports.render import escaping


def as_markdown(document: d.ReportDocument) -> str:
    fields = "".join(f"{name}: {escaping.yaml(value)}\n" for name, value in document.front_matter.items())
    front_matter = f"---\n{fields}---\n\n" if fields else ""
    return f"{front_matter}# {escaping.plain(document.title)}\n\n{markdown_of(document.blocks)}\n"


def markdown_of(blocks: Sequence[d.Element]) -> str:
    return "\n\n".join(_blocks(blocks, 2))


def _blocks(blocks: Sequence[d.Element], level: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case d.Chapter(folded=True):
                yield f"<details><summary>{escape(escaping.flat(block.title), quote=False)}</summary>"
                yield from _blocks(block.blocks, level + 1)
                yield "</details>"
            case d.Card():
                yield _line(block.heading)
                yield from _blocks(block.blocks, level + 1)
            case d.Aside():
                yield f"*{escaping.plain(block.text).strip()}*"
            case d.Excerpt():
                yield _excerpt(block)
            case d.Chapter():
                yield _strong(block.title) if block.minor else f"{'#' * level} {escaping.plain(block.title)}"
                yield from _blocks(block.blocks, level + 1)
            case d.Callout():
                yield _strong(block.headline)
                yield from map(_line, block.lines)
            case d.Paragraph():
                yield _line(block.line)
            case d.Bullets():
                yield "\n".join(f"- {_line(item)}" for item in block.items)
            case d.Facts():
                yield _facts(block)
            case d.Table():
                yield "\n".join([_row(block.head), "|" + " --- |" * len(block.head), *map(_row, block.rows)])
            case d.Quote():
                yield (escaping.unquoted if block.adopted else escaping.quoted)(block.markdown)
            case d.Verbatim():
                yield "\n".join(f"> {line}" for line in escaping.fenced(block.text).split("\n"))
            case _:
                assert_never(block)


def _excerpt(excerpt: d.Excerpt) -> str:
    width = max(len(str(line.new or "")) for line in excerpt.lines)
    rows = (f"{line.sign} {line.new or '':>{width}}  {line.text}".rstrip() for line in excerpt.lines)
    return escaping.fenced("\n".join(rows), "diff")


def _facts(facts: d.Facts) -> str:
    label = str if facts.title else d.Strong
    rows = [f"- {_line((label(f'{name}:'), ' ', *d.parts_of(value)))}" for name, value in facts.rows]
    return "\n".join([_strong(facts.title), *rows] if facts.title else rows)


def _row(cells: Sequence[d.Phrase]) -> str:
    """A cell is never markup: a table is split at `|` before anything else is read."""
    return "| " + " | ".join(escaping.plain("".join(cell)) for cell in cells) + " |"


def _line(line: d.Phrase) -> str:
    return escaping.not_a_block("".join(map(_part, d.parts_of(line))))


def _part(part: str) -> str:
    match part:
        case d.Strong() | d.Badge():
            return _strong(part)
        case d.Code():
            return escaping.code(part)
        case d.Prose():
            return escaping.inline(escaping.flat(part))
    return escaping.plain(part)


def _strong(text: str) -> str:
    return f"**{escaping.plain(text).strip()}**"
