"""A document as one HTML file that runs nothing and loads nothing."""

from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import assert_never

from markdown_it import MarkdownIt

from allheard.core.changes.diff import Line
from allheard.core.reports.render import document as d
from allheard.core.text import printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
# Past this, a text is shown as it was typed: the Markdown parser would take seconds.
_LONGEST_PARSED = 60_000


def as_html(document: d.ReportDocument) -> str:
    title, style = _text(document.title), Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    body = "\n".join(_blocks(document.blocks, 2))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
<h1>{title}</h1>
{body}
</main>
</body>
</html>
"""


def _blocks(blocks: Sequence[d.Element], level: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case d.Chapter(folded=True):
                kind = "" if block.minor else ' class="chapter"'
                yield f"<details{kind}><summary>{_text(block.title)}</summary>"
                yield from _blocks(block.blocks, level + 1)
                yield "</details>"
            case d.Card():
                yield f'<article class="{block.tone}">{_each("header", [block.heading])}'
                yield from _blocks(block.blocks, level + 1)
                yield "</article>"
            case d.Aside():
                yield f'<p class="aside">{_text(block.text)}</p>'
            case d.Excerpt():
                yield f'<pre class="excerpt">{"".join(map(_row, block.lines, block.marked))}</pre>'
            case d.Chapter():
                tag, kind = ("p", ' class="label"') if block.minor else (f"h{level}", "")
                yield f"<section>\n<{tag}{kind}>{_text(block.title)}</{tag}>"
                yield from _blocks(block.blocks, level + 1)
                yield "</section>"
            case d.Callout():
                headline = f'<p class="headline">{_text(block.headline)}</p>'
                yield f'<div class="verdict {block.tone}">{headline}{_each("p", block.lines)}</div>'
            case d.Paragraph():
                yield _each("p", [block.line])
            case d.Bullets():
                yield f"<ul>{_each('li', block.items)}</ul>"
            case d.Facts():
                rows = "".join(_each("dt", [name]) + _each("dd", [value]) for name, value in block.rows)
                title = _each("p", [d.Strong(block.title)] if block.title else [])
                yield f'<div class="facts">{title}<dl>{rows}</dl></div>'
            case d.Table():
                rows = "".join(f"<tr>{_each('td', row)}</tr>\n" for row in block.rows)
                head = f"<thead><tr>{_each('th', block.head)}</tr></thead>"
                yield f"<table>{head}\n<tbody>{rows}</tbody></table>"
            case d.Quote():
                yield f'<blockquote class="said" dir="auto">{_prose(block.markdown)}</blockquote>'
            case d.Verbatim():
                yield f"<pre>{_text(block.text)}</pre>"
            case _:
                assert_never(block)


def _row(line: Line, marked: bool) -> str:
    kinds = {"+": "added", "-": "removed", " ": "same"}[line.sign] + " marked" * marked
    return f'<span class="{kinds}"><i>{line.new or ""}</i><i>{line.sign}</i>{_text(line.text)}\n</span>'


def _each(tag: str, lines: Sequence[d.Phrase]) -> str:
    return "".join(f"<{tag}>{''.join(map(_part, d.parts_of(line)))}</{tag}>" for line in lines)


def _part(part: str) -> str:
    match part:
        case d.Badge():
            return f'<span class="badge {part.tone}">{_text(part)}</span>'
        case d.Strong():
            return f"<strong>{_text(part)}</strong>"
        case d.Code():
            return f"<code>{_text(part)}</code>"
        case d.Prose() if len(part) <= _LONGEST_PARSED:
            return printable(_parser().renderInline(printable(part)))
    return _text(part)


def _text(text: str) -> str:
    return escape(printable(text))


def _prose(markdown: str) -> str:
    if len(markdown) > _LONGEST_PARSED:
        return f'<div class="typed">{_text(markdown)}</div>'
    parser = _parser()
    tokens = parser.parse(printable(markdown))
    for token in tokens:
        if token.type.startswith("heading_"):  # Only the report has headings.
            token.tag = "p"
            if token.nesting == 1:
                token.attrSet("class", "heading")
    return printable(parser.renderer.render(tokens, parser.options, {}))


@cache
def _parser() -> MarkdownIt:
    """Raw HTML is off. Links and images stay the text that was written."""
    return MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
