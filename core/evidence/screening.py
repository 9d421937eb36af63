"""The table that says which files of a change the panel reads. Every diff passes it, wherever it is from."""

import posixpath
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from allheard.core.changes.change import LeftOut
from allheard.core.changes.diff import FileDiff
from allheard.core.evidence import exclusions as why
from allheard.core.evidence.file_kinds import holds_keys, is_lock, is_media
from allheard.core.evidence.selection import Selection

_PICTURE = re.compile(r'("image/(?:png|jpeg|gif)": ")[A-Za-z0-9+/=]{100,}')
_LFS_POINTER = re.compile(r"[ +]version https://git-lfs\.github\.com/spec/v1$", re.MULTILINE)
# Git heads a hunk with an earlier line, cut at 80 bytes. That may be a piece of a key, which no mask knows.
_RISKY_HEADING = re.compile(r"(\n@@+ [-+\d, ]+@@+) (?:[\w+/=]+\r?$|.*[A-Za-z0-9+/]{40}.*|.{78,})", re.M)


@dataclass
class Screen:
    """It takes the changed files one by one, and gives the text to read and the list of what is left out."""

    selection: Selection
    top: Path | None = None
    """The work tree, where the change is the one in it."""
    prefix: str = ""
    """The working directory within the repository, with its slash."""
    generated: Collection[str] = ()
    filtered: Collection[str] = ()
    _left_out: list[LeftOut] = field(default_factory=list)
    _texts: list[str] = field(default_factory=list)
    _spare: dict[int, tuple[LeftOut, Callable[[], str]]] = field(default_factory=dict)
    _files_read: int = 0

    def add(self, file: FileDiff, load: Callable[[], str], start: bytes | None = None) -> None:
        """`load` gives its patch, if that is wanted. `start` is the first bytes of a file that is binary."""
        reasons = self._reasons(file, start)
        if not reasons:
            self._texts.append(_PICTURE.sub(r"\1…", load()) if file.path.endswith(".ipynb") else load())
            self._files_read += 1
            return
        self._left_out.append(reasons[0])
        if all(entry.why in (why.LOCK, why.GENERATED) for entry in reasons):
            self._spare[len(self._texts)] = reasons[0], load
            self._texts.append("")

    def add_text(self, text: str) -> None:
        self._texts.append(text)

    def leave(self, path: str, reason: str, *, unread: bool = True) -> None:
        """For what has no patch, such as an edit inside a submodule."""
        if self.selection.user.leave_out(*self._names(path)):
            reason, unread = why.EXCLUDED, False
        self._left_out.append(LeftOut(path, reason, unread))

    def result(self) -> tuple[str, list[LeftOut], int]:
        """The text, what is left out, and how many files the text holds."""
        if not self._files_read:  # A change of lock files alone is still worth a review.
            sent = {entry for entry, _ in self._spare.values()}
            self._left_out = [entry for entry in self._left_out if entry not in sent]
            for index, (_, load) in self._spare.items():
                self._texts[index] = load()
            self._files_read = len(self._spare)
        return without_risky_headings("".join(self._texts)), self._left_out, self._files_read

    def _reasons(self, file: FileDiff, start: bytes | None) -> list[LeftOut]:
        """The rows that apply. The first decides."""
        path, names, mode = PurePosixPath(file.path), {file.path, file.old_path}, file.mode
        deleted = file.status == "deleted"
        is_pointer = any(_LFS_POINTER.match(hunk.body) for hunk in file.hunks[:1])
        binary = start is not None or file.is_binary or is_pointer
        secret = is_secret(file)
        by_client = self.selection.client.leave_out(*self._names(file.path))
        # A hunk with wrong counts may have taken in the text after it, so it is never waved through.
        sound = all(hunk.sound for hunk in file.hunks)
        rows = (
            (self.selection.user.leave_out(*self._names(file.path)), why.EXCLUDED, not sound),
            (binary and is_media(path, start or b""), why.MEDIA, False),
            (
                deleted and sound and (binary or secret),
                why.DELETED_KEYS if secret else why.DELETED_BINARY,
                False,
            ),
            (sound and all(is_lock(PurePosixPath(name)) for name in names), why.LOCK, False),
            (sound and all(name in self.generated for name in names), why.GENERATED, False),
            (secret, why.KEYS, True),
            (file.path in self.filtered, why.FILTERED, True),
            (binary, why.BINARY, True),
            (mode == "120000" and not deleted and self._leads_outside(file), why.LEADS_OUTSIDE, True),
            (mode == "160000", why.SUBMODULE, True),
            (by_client, why.EXCLUDED_BY_CLIENT, True),
        )
        return [LeftOut(file.path, reason, unread) for applies, reason, unread in rows if applies]

    def _names(self, path: str) -> tuple[str, str]:
        return path, path.removeprefix(self.prefix)

    def _leads_outside(self, link: FileDiff) -> bool:
        target = "\n".join(line.text for hunk in link.hunks for line in hunk.lines() if line.sign != "-")
        if self.top:
            return why.leads_outside((self.top / link.path).parent / target, self.top)
        place = posixpath.normpath(posixpath.join(posixpath.dirname(link.path), target))
        return place.partition("/")[0] in ("", "..")


def is_secret(file: FileDiff) -> bool:
    """A renamed file still shows lines from before its new name."""
    return any(holds_keys(PurePosixPath(name)) for name in {file.path, file.old_path})


def without_risky_headings(patch: str) -> str:
    return _RISKY_HEADING.sub(r"\1", patch)
