"""What gathering gives: the texts that become sources, and what was left out."""

from typing import Literal

from msgspec import Struct

from allheard.core.limits import EVIDENCE_BYTES, too_large

NAME_LESS = "Name fewer files or a smaller diff."


class Document(Struct, frozen=True):
    kind: Literal["file", "diff", "url", "tool"]
    name: str
    text: str
    masked: int = 0
    """How many keys were masked in the text."""


class LeftOut(Struct, frozen=True):
    name: str
    """A folder's name ends with a slash."""
    reason: str
    code: str | None = None
    """E104 where both ways of extracting its text failed."""


class Gathered(Struct, frozen=True):
    documents: tuple[Document, ...] = ()
    left_out: tuple[LeftOut, ...] = ()


class Allowance:
    """The bytes that evidence may still take."""

    def __init__(self) -> None:
        self._left = EVIDENCE_BYTES

    def check(self, size: int) -> None:
        if size > self._left:
            raise too_large("The evidence", EVIDENCE_BYTES, NAME_LESS)

    def spend(self, size: int) -> None:
        self.check(size)
        self._left -= size
