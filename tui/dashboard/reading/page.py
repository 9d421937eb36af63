"""What the reader shows. A page holds raw text, which is made safe when it is laid out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from allheard.tui.dashboard.reading.listing import Listing
from allheard.tui.dashboard.signs import TEXTUAL_STYLES, Sign

MUTED = TEXTUAL_STYLES["muted"]
ACCENT = TEXTUAL_STYLES["active"]
WARNING = TEXTUAL_STYLES["warn"]


class Block(NamedTuple):
    text: str
    kind: Literal["plain", "markdown", "diff"] = "plain"
    style: str = ""
    label: tuple[str, str] = ("", "")
    """This text and style open the first line of a plain block."""
    hang: int = 0
    """The lines after the first are indented this far."""
    bar: str | None = None
    """A bar in this style runs down its left side, and marks it as someone else's words."""
    tight: bool = False
    """A tight block has no blank line before it."""
    marks: tuple[tuple[int, int], ...] = ()
    """These stretches of a plain block stand out."""
    listing: Listing | None = None
    """The block is this code. Its text is then only for searching and copying."""


class Page(NamedTuple):
    key: object
    """A page with the same key is a newer state of the same thing, so the reader keeps its place."""
    title: str
    blocks: Sequence[Block]
    rest: Literal["top", "end"] | None = None
    """The view stays here until the user scrolls. At the end, more text is on its way."""
    to_copy: str | None = None
    """This is copied in place of the whole page."""
    anchor: tuple[int, str] | None = None
    """The view goes to these words in this block, when they first become its anchor."""

    @property
    def text(self) -> str:
        parts = (("\n" if each.tight else "\n\n") + each.label[0] + each.text for each in self.blocks)
        return "".join(parts).strip()


def heading(text: str) -> Block:
    return Block(text, style=f"bold {ACCENT}")


def note(text: str, *, tight: bool = False) -> Block:
    return Block(text, style=MUTED, tight=tight)


def prose(text: str) -> Block:
    return Block(text, "markdown")


def quoted(text: str) -> Block:
    """Someone else's Markdown stands directly under the line that introduces it."""
    return Block(text, "markdown", bar=MUTED, tight=True)


def verbatim(text: str, style: str = "") -> Block:
    return Block(text, style=style, bar=MUTED, tight=True)


def item(text: str, style: str = "") -> Block:
    return Block(text, style=style, label=("• ", MUTED), hang=2, tight=True)


def signed(sign: Sign, text: str = "", *, tight: bool = False) -> Block:
    words, style = sign.textual
    return Block(text, label=(f"{words}  " if text else words, f"bold {style}"), hang=2, tight=tight)


def section(title: str, blocks: Sequence[Block]) -> list[Block]:
    """A section without blocks has no heading either."""
    return [heading(title), blocks[0]._replace(tight=True), *blocks[1:]] if blocks else []
