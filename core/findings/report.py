"""One voter's statement of one fault."""

from typing import Literal, get_args

from msgspec import Struct

FindingSeverity = Literal["blocker", "major", "minor"]
SEVERITIES: tuple[FindingSeverity, ...] = get_args(FindingSeverity)
"""The worst comes first."""


class Report(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    severity: FindingSeverity
    title: str
    text: str = ""
    path: str = ""
    """It is empty in a review of prose, and where the voter named no file."""
    line: int | None = None
    end_line: int | None = None
    """The last line, where there are several."""
    quote: str = ""
    located: bool = False
    """Code found these lines in what is reviewed. Otherwise the place is only what the voter wrote."""
    removed: bool = False
    """The change removes these lines, so their numbers are those from before it."""

    @property
    def place(self) -> str:
        """Editors and terminals follow this form: `src/pay.py:6`."""
        if self.line is None:
            return self.path
        return f"{self.path}:{self.line}" if self.path else f"line {self.line}"
