"""A git diff as one text, without the files that are never evidence."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from allheard.core.errors import InputError
from allheard.core.evidence import exclusions
from allheard.core.evidence.documents import Allowance, Document, LeftOut
from allheard.core.evidence.revisions import ends_of, open_repository
from allheard.core.limits import MB

# Plumbing commands take these, and none of the user's display settings.
# With --text, no attribute can pass a text file off as binary.
_PATCH = (
    "--patch",
    "--text",
    "-M",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=dirty",
    "--submodule=short",
)
_FILE = b"diff --git "
_RENAME = re.compile(rb"^rename (?:from|to) (.+)", re.MULTILINE)


def read_diff(
    revision: str, base: Path, confine_to: Path | None, allowance: Allowance
) -> tuple[Document | None, list[LeftOut]]:
    """The diff, not yet masked. There is no document if all that changed was left out."""
    git = open_repository(base, confine_to)
    old, new = ends_of(git, revision)
    scope = confine_to if confine_to and confine_to.is_relative_to(git.folder) else git.folder
    only = ("--", f":(literal){scope.relative_to(git.folder).as_posix()}")
    patch = _Patch(git.folder, scope, allowance)
    ends = ("diff-tree", "-r", old, new) if new else ("diff-index", old)
    with git.output(*ends, *_PATCH, *only) as output:
        patch.add_changes(output)
    untracked = ("ls-files", "-z", "--others", "--exclude-standard")
    if new is None:
        patch.add_untracked(git.names(*untracked, *only))
    name = f"diff {revision}" if revision else "uncommitted changes"
    if not patch.text and not patch.left_out:
        what = f"The {name} is empty" if revision else "The diff is empty: there are no uncommitted changes"
        raise InputError(f"{what}. Name another revision or range, such as HEAD~1 or main...HEAD.")
    if new is None:
        for ignored in git.names(*untracked, "--ignored", "--directory", *only):
            if patch.admits(ignored):
                patch.left_out[ignored] = exclusions.IGNORED
    document = Document("diff", name, patch.text.decode(errors="replace")) if patch.text else None
    return document, [LeftOut(*entry) for entry in patch.left_out.items()]


class _Patch:
    def __init__(self, top: Path, scope: Path, allowance: Allowance) -> None:
        self._top = top
        self._scope = scope
        self._allowance = allowance
        self.text = bytearray()
        self.left_out: dict[str, str] = {}

    def add_changes(self, output: IO[bytes]) -> None:
        keep, start, names = False, 0, [""]
        for header, piece in _pieces(output):
            if header:
                start, names = len(self.text), _names(piece)
                keep = all([self.admits(name) for name in names])  # noqa: C419 - each is listed
            elif keep and b"\0" in piece:
                self._allowance.spend(start - len(self.text))
                del self.text[start:]
                keep, self.left_out[names[-1]] = False, exclusions.BINARY
            if keep:
                self._add(piece)

    def add_untracked(self, names: list[str]) -> None:
        """As new files: a review that misses them would pass code that nobody read."""
        for name in filter(self.admits, names):
            path = self._top / name
            try:
                if path.is_symlink():
                    self._add_new(name, "120000", os.fsencode(os.readlink(path)))
                elif path.is_file():
                    self._add_file(name, path)
                else:
                    self.left_out[name] = "a repository of its own"
            except OSError as error:
                self.left_out[name] = f"cannot be read: {error.strerror}"

    def admits(self, name: str) -> bool:
        """Whether a file may be shown. If not, it is listed, or the folder that rules it out.

        As in git, ignore rules do not apply to tracked files: a change could add a rule to hide itself.
        """
        path = self._top
        for part in name.rstrip("/").split("/"):
            path /= part
            folder = name.endswith("/") or path != self._top / name
            if exclusions.holds_keys(path.relative_to(self._top), folder=folder):
                reason = exclusions.KEYS
            elif not folder and os.path.islink(path) and exclusions.leads_outside(path, self._scope):
                reason = exclusions.LEADS_OUTSIDE
            else:
                continue
            self.left_out[path.relative_to(self._top).as_posix() + "/" * folder] = reason
            return False
        return True

    def _add_file(self, name: str, path: Path) -> None:
        with path.open("rb") as file:
            start = file.read(exclusions.SNIFFED_BYTES)
            if b"\0" in start or start.startswith(b"%PDF-"):
                self.left_out[name] = exclusions.BINARY
                return
            status = os.fstat(file.fileno())
            self._allowance.check(status.st_size)
            self._add_new(name, "100755" if status.st_mode & 0o100 else "100644", start + file.read())

    def _add_new(self, name: str, mode: str, content: bytes) -> None:
        name = name if name.isprintable() else ascii(name)[1:-1]
        self._add(f"diff --git a/{name} b/{name}\nnew file mode {mode}\n".encode())
        if content:
            body = content.removesuffix(b"\n")
            lines = body.count(b"\n") + 1
            self._add(f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{lines} @@\n+".encode())
            self._add(body.replace(b"\n", b"\n+"))
            self._add(b"\n" if content.endswith(b"\n") else b"\n\\ No newline at end of file\n")

    def _add(self, piece: bytes) -> None:
        self._allowance.spend(len(piece))
        self.text += piece


def _pieces(output: IO[bytes]) -> Iterator[tuple[bool, bytes]]:
    """A patch as (True, the whole header of a file) and (False, a bounded piece of its hunks)."""
    header = b""
    at_start = True
    for line in iter(partial(output.readline, MB), b""):
        opens_file = at_start and line.startswith(_FILE)
        at_start = line.endswith(b"\n")
        if header and (opens_file or line.startswith(b"@@")):
            yield True, header
            header = b""
        if opens_file or header:
            header += line
        else:
            yield False, line
    if header:
        yield True, header


def _names(header: bytes) -> list[str]:
    """The old and the new name of a renamed file, else the one name."""
    if renamed := _RENAME.findall(header):
        return [_unquoted(name) for name in renamed]
    twice = header[len(_FILE) : header.index(b"\n")]
    return [_unquoted(twice[: len(twice) // 2]).removeprefix("a/")]


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)
