"""What is stored about a change beside its text."""

from msgspec import Struct

IGNORED = "ignored by git"
"""Such a file is no part of a change, and not even its name is sent."""


class LeftOut(Struct, frozen=True, omit_defaults=True):
    """A file of which the panel gets only the name."""

    path: str
    """A folder's path ends with a slash."""
    why: str
    unread: bool
    """It is part of the change and could hold a fault, so no approval covers it."""
    code: str | None = None
    """E104 where both ways of extracting its text failed."""

    def __str__(self) -> str:
        return f"{self.path}: {self.why}"

    def as_json(self) -> dict[str, str | bool]:
        return {"path": self.path, "why": self.why, "unread": self.unread}


class Change(Struct, frozen=True, omit_defaults=True):
    """A change says where a diff comes from."""

    repository: str
    branch: str
    """It is empty where the change is on no branch."""
    base: str
    head: str
    """It is empty for changes that are not committed."""
    folder: str = ""
    """The top of the work tree, on the machine where the review began."""
