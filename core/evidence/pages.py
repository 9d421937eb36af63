"""The words of an HTML page, with a line for each block and row."""

import io
import re
from collections.abc import Callable, Iterable
from typing import Any

_UNSEEN = frozenset(("script", "style", "svg", "iframe", "noembed", "noframes"))
_BLOCK_TAGS = (
    "address article aside blockquote br caption dd details div dl dt figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table title tr ul"
)
_BLOCKS = frozenset(_BLOCK_TAGS.split())
# Without these, two cells or 10 and its exponent 6 would run together as one number.
_OPENERS = {"td": " | ", "th": " | ", "li": "- ", "sup": "^"}
_NOTICE_LENGTH = 300  # a shorter <noscript> only asks for JavaScript
_DEEPEST = 2000
# Every tag but those that need no end tag.
_NESTING = re.compile(
    rb"<(/?)(?!(?:p|li|d[dt]|t[dhr]|option|[bh]r|wbr|img|input|meta|link|source|area|col)\b)[a-z][^<>]*+(?<!/)>",
    re.IGNORECASE,
)

_Content = Callable[[Any], str | tuple[str, Iterable[Any]]]
"""A node's text, or its tag and children."""


def as_browsers_read(data: bytes, charset: str | None) -> str:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

    def content(node: LexborNode) -> str | tuple[str, Iterable[LexborNode]]:
        if node.is_text_node:
            return node.text_content or ""
        unseen = node.tag == "noscript" or (node.is_element_node and "hidden" in node.attrs)
        return "" if unseen else (node.tag or "", node.iter(include_text=True))

    if _nests_deeply(data):  # a browser's rules take time that grows with the square of the depth
        raise ValueError("its tags nest too deeply")
    page = data.decode(charset, errors="replace").removeprefix("\ufeff") if charset else data
    return _words(LexborHTMLParser(page, encoding=True, scripting=True).root, content)


def as_written(data: bytes, charset: str | None) -> str:
    """Also reads what a browser does not show: `<noscript>`, `<template>`, and all after a `<script/>`."""
    import warnings

    from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
    from bs4.element import PageElement, PreformattedString

    def content(node: PageElement) -> str | tuple[str, Iterable[PageElement]]:
        if isinstance(node, Tag):
            is_notice = node.name == "noscript" and len(node.get_text(strip=True)) < _NOTICE_LENGTH
            return "" if is_notice else (node.name, node.children)
        return "" if isinstance(node, PreformattedString) else str(node)  # comments and declarations

    warnings.simplefilter("ignore", UnusualUsageWarning)
    return _words(BeautifulSoup(data, "html.parser", from_encoding=charset), content)


def _nests_deeply(data: bytes) -> bool:
    depth = 0
    for tag in _NESTING.finditer(data):
        depth = max(0, depth - 1) if tag[1] else depth + 1
        if depth > _DEEPEST:
            return True
    return False


def _words(root: object, content: _Content) -> str:
    """Nothing, if the page has no more than a title. It keeps its own stack: pages nest without limit."""
    page = io.StringIO()
    line: list[str] = []
    has_body = False
    preformatted = 0

    def end_line(*, opening: bool = False) -> None:
        text = "".join(line).strip("\n") if preformatted else " ".join("".join(line).split())
        line.clear()
        if text.strip("-| \n"):
            page.write(f"{text}\n")
        elif text == "-" and opening:  # the item's words are in a block of their own
            line.append("- ")

    stack = [("", iter([root]))]
    while stack:
        tag, children = stack[-1]
        if (node := next(children, None)) is None:
            if tag in _BLOCKS:
                end_line()
            preformatted -= stack.pop()[0] == "pre"
        elif isinstance(found := content(node), str):
            line.append(found)
            has_body = has_body or (tag != "title" and bool(found.strip()))
        elif (tag := found[0]) not in _UNSEEN:
            if tag in _BLOCKS:
                end_line(opening=tag != "li")
            preformatted += tag == "pre"
            line.append(_OPENERS.get(tag, ""))
            stack.append((tag, iter(found[1])))
    end_line()
    return page.getvalue() if has_body else ""
