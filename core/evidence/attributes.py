"""What `.gitattributes` says about files: which have a filter, and which are generated."""

import re
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from allheard.core.evidence.git import Git, GitError

_ENCRYPTS = re.compile(r"crypt|secret|sops|vault|strongbox|gpg|(?<![a-z])age(?:nix|crypt)?(?![a-z])", re.I)


def filtered(git: Git, paths: Collection[str]) -> set[str]:
    """The paths whose form in the work tree is not the one that git would store."""
    return set(_values(git, "filter", paths))


def encrypted(git: Git, paths: Collection[str]) -> set[str]:
    """The paths that a filter such as git-crypt keeps secret. Without git, none is known."""
    with suppress(GitError):
        return {path for path, name in _values(git, "filter", paths).items() if _ENCRYPTS.search(name)}
    return set()


def generated(git: Git, base: str, paths: Collection[str]) -> set[str]:
    """The paths that `base` marks as generated. A mark in the change itself could hide its code."""
    with suppress(GitError), tempfile.TemporaryDirectory() as folder:  # Grep fails if no file has a mark.
        git.text("grep", "-q", "-F", "linguist-generated", base, "--", ":(glob)**/.gitattributes")
        at_base = git.with_index(Path(folder, "index"))  # `check-attr --source` needs git 2.40.
        at_base.text("-c", "core.splitIndex=false", "read-tree", base)
        marks = _values(at_base, "linguist-generated", paths, "--cached")
        return {path for path, mark in marks.items() if mark != "false"}
    return set()


def _values(git: Git, attribute: str, paths: Collection[str], *options: str) -> dict[str, str]:
    words = git.names("check-attr", "-z", "--stdin", *options, attribute, given=paths) if paths else []
    found = zip(words[::3], words[2::3], strict=True)
    return {path: value for path, value in found if value not in ("unspecified", "unset")}
