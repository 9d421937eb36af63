"""An HTML page as Markdown, with what a reader would see in it."""

import re
from html import escape

import turbohtml
from turbohtml import Document, Element, Markdown, Text

_UNSEEN = "script, style, iframe, noembed, noframes, datalist, input[type=hidden i], input[type=password i]"
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FOR_SCREEN_READERS = ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
_NOTICE_LENGTH = 300
# A short <noscript> only asks for JavaScript.
_WRAPPERS = re.compile(r"(?is)<script\b[^<>]*/>|</?template\b[^<>]*>|<noscript>.{0,300}?</noscript>")
_WAITING = re.compile(
    r"\W*(?:loading|please wait|.*(?:enable|requires?|needs?|turn on).{0,40}javascript|$)",
    re.IGNORECASE | re.DOTALL,
)
# Addresses and escapes would cost tokens, and break the quotations that are checked against the text.
_STYLE = Markdown(
    links=Markdown.Links(ignore=True),
    escaping=Markdown.Escaping("none", asterisks=False, underscores=False),
    inline=Markdown.Inline(strong="", emphasis=""),
    tables=Markdown.Tables(cell_blocks="text"),
)


def as_browsers_read(html: str) -> str:
    page = turbohtml.parse(html, positions=False, scripting=True)
    page.remove("noscript, template, [hidden]:not([hidden=until-found])")
    for element in page.select("[style]"):
        if _HIDDEN_STYLE.search(element.attr("style") or ""):
            element.extract()
    return _markdown(page)


def as_written(html: str) -> str:
    """It also reads what a browser does not show: `<noscript>`, `<template>`, and all after a `<script/>`."""
    page = turbohtml.parse(_WRAPPERS.sub(" ", html), positions=False)
    _set_apart(page, "[hidden], [style*=none], [style*=hidden]")
    return _markdown(page)


def _markdown(page: Document) -> str:
    """It is empty for a page that has only a title, or only the shell of a program."""
    title = " ".join(word for each in page.select("head > title") for word in each.text.split())
    has_script = page.select_one("script") is not None
    page.remove(_UNSEEN)
    _set_apart(page, _FOR_SCREEN_READERS)
    _put_into_words(page)
    for table in page.select("table"):
        _square(table)
    text = page.to_markdown(_STYLE).strip()
    if has_script and len(text) < _NOTICE_LENGTH:
        rest = page.remove("a, nav, button, header, footer").select_one("body")
        text = "" if _WAITING.match(rest.text if rest else "") else text
    return "\n\n".join(filter(None, [title, text])) + "\n" if text else ""


def _set_apart(page: Document, selector: str) -> None:
    for element in page.select(selector):
        element.insert(0, Text(" "))
        element.append(Text(" "))


def _put_into_words(page: Document) -> None:
    """What the eye gets from a sign, a picture or a filled field would otherwise be lost or run together."""
    for element in page.select("sup"):
        element.insert(0, Text("^"))
    for element in page.select("del, s, strike, [style*=line-through]"):
        if element.text.strip() and not element.select_one("p, div, li, td"):
            element.set_text(f"~~{element.text.strip()}~~ ")
            element.strip_tags("*")
            if element.tag in ("del", "s", "strike"):
                element.unwrap()
    for element in page.select("img, svg, input, select, [aria-label]:empty, td [title]:empty"):
        if element.parent is not None:
            element.replace_with(Text(f" {_words_for(element)} "))


def _words_for(element: Element) -> str:
    if element.tag == "input":
        if (element.attr("type") or "").lower() in ("checkbox", "radio"):
            return "[x]" if "checked" in element.attrs else "[ ]"
        return element.attr("value") or ""
    if element.tag == "select":
        chosen = element.select("option[selected]") or element.select("option")[:1]
        return ", ".join(option.text for option in chosen)
    labels = (element.attr(name) for name in ("alt", "aria-label", "title"))
    return next(filter(None, labels), " ".join(element.stripped_strings))


def _square(table: Element) -> None:
    """Markdown has no spans, so a cell stands in each place that it covers. A layout's table dissolves."""
    if table.select_one("table, pre, h1, h2, h3") or table.attr("role") == "presentation":
        for part in [*table.select(":scope > * > tr > *, :scope > * > tr, :scope > *"), table]:
            part.wrap_children(Element("div"))
            part.unwrap()
    elif table.select_one("[colspan], [rowspan]"):
        for block in table.select("p, div, li, br"):
            block.insert_after(Text(" "))
        rows = ("<tr><td>" + "<td>".join(map(escape, row)) for row in table.rows())
        table.set_inner_html("".join([*(each.html for each in table.select("caption")), *rows]))
