"""Markdown as wrapped lines. HTML stays text, and a link is its words and its address, never a target."""

from functools import cache
from typing import TYPE_CHECKING

from textual.content import Content, Span

from allheard.core.text import printable
from allheard.tui.dashboard.reading.code import highlighted
from allheard.tui.dashboard.reading.page import ACCENT, MUTED
from allheard.tui.dashboard.reading.tables import table_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_EMPHASIS = {"strong": "bold", "em": "italic", "s": "strike", "a": "underline"}
_BAR = Content.styled("│ ", MUTED)
_NARROWEST = 8
_DEEPEST = 20
_MOST_COLUMNS = 40


def markdown_lines(text: str, width: int) -> list[Content]:
    """Where formatting would hide some of the text, it is shown as it was written."""
    source = text.split("\n")
    too_wide = any(line.count("|") > _MOST_COLUMNS for line in source)
    if too_wide or _drops_text(tokens := _parser().parse(text), source):
        return Content(text).wrap(width)
    writer = _Typesetter(width)
    for token in tokens:
        writer.take(token)
    return writer.lines


def _drops_text(tokens: list["Token"], source: list[str]) -> bool:
    """The parser leaves out what is nested too deeply, and the cells of a row that its header lacks."""
    columns = 0
    for token in tokens:
        if token.level >= _DEEPEST - 2:
            return True
        if token.type == "thead_open":
            columns = 0
        elif token.type == "th_open":
            columns += 1
        elif token.type == "tr_open" and token.map and columns:
            row = source[token.map[0]].replace("\\|", "").strip(" \t>|")
            if row.count("|") >= columns:
                return True
    return False


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # A link's definition may be in another piece of the text, and would vanish from this one.
    return MarkdownIt("js-default", {"maxNesting": _DEEPEST}).disable("reference")


class _Typesetter:
    def __init__(self, width: int) -> None:
        self.lines: list[Content] = []
        self._width = width
        self._margins: list[Content] = []
        """Each enclosing quotation and list item puts its margin before the next line."""
        self._numbers: list[int] = []
        self._gap = False
        self._style = ""
        self._table: list[list[Content]] | None = None

    def take(self, token: "Token") -> None:
        match token.type:
            case "inline" if self._table is not None:
                self._table[-1].append(_inline(token))
            case "inline":
                self._write(_inline(token).stylize_before(self._style).wrap(self._room))
            case "fence" | "code_block":
                self._code(token)
            case "hr":
                self._write([Content.styled("┄" * self._room, MUTED)])
            case "heading_open":
                self._style = f"bold {ACCENT}" if token.tag in ("h1", "h2") else "bold"
            case "heading_close" | "paragraph_close":
                self._style, self._gap = "", not token.hidden
            case "table_open":
                self._table = []
            case "tr_open" if self._table is not None:
                self._table.append([])
            case "table_close" if self._table:
                self._write(table_lines(self._table, self._room))
                self._table = None
            case _:
                self._nest(token)

    def _nest(self, token: "Token") -> None:
        match token.type:
            case "blockquote_open":
                self._separate()
                self._margins.append(_BAR)
            case "bullet_list_open" | "ordered_list_open":
                self._numbers.append(int(token.attrs.get("start", 1)))
            case "list_item_open":
                self._separate()
                self._margins.append(Content.styled(f"{self._numbers[-1]}. " if token.info else "• ", ACCENT))
                self._numbers[-1] += 1
            case "list_item_close" | "blockquote_close":
                if self._margins[-1] is not _BAR and self._margins[-1].plain.strip():
                    self._write([Content()])  # An item that is only its number, such as the answer "42."
                self._margins.pop()
            case "bullet_list_close" | "ordered_list_close":
                self._numbers.pop()
                self._gap = self._gap or not self._numbers

    @property
    def _room(self) -> int:
        return max(min(_NARROWEST, self._width), self._width - sum(map(len, self._margins)))

    def _code(self, token: "Token") -> None:
        language = token.info.strip().partition(" ")[0].lower()
        code = highlighted(token.content.removesuffix("\n").expandtabs(4), language)
        self._write([Content.styled("▏ ", MUTED) + line for line in code.wrap(max(2, self._room - 2))])

    def _separate(self) -> None:
        if self._gap:
            self.lines.append(Content().join(m if m is _BAR else " " * len(m) for m in self._margins))
            self._gap = False

    def _write(self, lines: list[Content]) -> None:
        self._separate()
        for line in lines:
            if self._margins:
                line = Content().join(self._margins).truncate(self._width - self._room) + line
                self._margins = [m if m is _BAR else Content(" " * len(m)) for m in self._margins]
            self.lines.append(line)
        self._gap = True


def _inline(token: "Token") -> Content:
    text = ""
    spans: list[Span] = []
    opened: list[tuple[int, str | None]] = []
    for child in token.children or ():
        start = len(text)
        address = None
        if child.nesting == 1:
            # In `__next__` and `a*b*c` the signs are code that nobody put in back-ticks.
            is_code = child.markup[:1] == "_" or (child.markup[:1] == "*" and text[-1:].isalnum())
            opened.append((start, None if is_code else str(child.attrs.get("href", ""))))
            text += child.markup * is_code
        elif child.nesting == -1:
            start, address = opened.pop()
            if address is None:
                text += child.markup
            else:
                spans.append(Span(start, len(text), _EMPHASIS[child.tag]))
        elif child.type == "image":
            text, address = text + printable(child.content), str(child.attrs["src"])
        else:
            # Entities are decoded by now, and may have named a control character.
            text += "\n" if child.tag == "br" else printable(child.content)
            if child.type == "code_inline":
                spans.append(Span(start, len(text), "$accent"))
        if address and child.markup != "autolink" and address != text[start:]:
            spans.append(Span(len(text), len(text := f"{text} ({printable(address)})"), MUTED))
    return Content(text, [span for span in spans if span.end > span.start])
