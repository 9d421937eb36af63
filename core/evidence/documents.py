"""What gathering gives: the texts that become sources, and what was left out."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from allheard.core.changes.change import Change, LeftOut
from allheard.core.errors import InputError
from allheard.core.limits import EVIDENCE_BYTES, too_large
from allheard.core.text import one_line

NAME_LESS = "Name fewer files or a smaller diff."


class Document(Struct, frozen=True):
    kind: Literal["file", "diff", "url", "tool"]
    name: str
    text: str
    masked: int = 0
    """How many keys were masked in the text."""


class Gathered(Struct, frozen=True):
    documents: tuple[Document, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    warnings: tuple[str, ...] = ()
    """Sentences on where the evidence may not be what the user meant."""
    change: Change | None = None
    """Where the diff is from, if git made it here."""


class NothingToRead(InputError):
    """The diff is empty, or all that was named is left out."""

    def __init__(self, message: str, left_out: Sequence[LeftOut] = ()) -> None:
        super().__init__(message)
        self.left_out = tuple(left_out)


def nothing_left(what: str, left_out: Sequence[LeftOut]) -> NothingToRead:
    examples = "; ".join(one_line(f"{entry.path}: {entry.why}") for entry in left_out[:3])
    more = f"; and {len(left_out) - 3:,} more" if len(left_out) > 3 else ""
    return NothingToRead(
        f"Nothing is left to read in {what} ({examples}{more}). Name other sources.", left_out
    )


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
