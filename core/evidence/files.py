"""Reading the files that paths and globs mean."""

import subprocess
from pathlib import Path

from allheard.core.changes.change import LeftOut
from allheard.core.errors import InputError
from allheard.core.evidence import attributes, exclusions
from allheard.core.evidence.documents import NAME_LESS, Allowance, Document
from allheard.core.evidence.extract import (
    SECONDS,
    Format,
    Unreadable,
    extract,
    format_of,
    outcome,
    program,
    why_not_read,
)
from allheard.core.evidence.git import Git
from allheard.core.evidence.selection import Selection
from allheard.core.evidence.walk import Found
from allheard.core.limits import EVIDENCE_BYTES
from allheard.core.text import SNIFFED_BYTES, is_binary, one_line, read_stream

NAME_WIDTH = 500


class Files:
    """Every file is measured before any is read, so that too much is refused at once."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._seen: set[tuple[int, int] | Path] = set()
        self.allowance = Allowance()
        self.chosen: dict[Path, tuple[Found, Format, int]] = {}
        self.left_out: dict[Path, LeftOut] = {}

    def choose(self, candidates: list[Found], selection: Selection, *, only: bool) -> None:
        """`only` narrows folders and globs, and never leaves out a file that is named outright."""
        top = exclusions.repository_of(self._base)
        encrypted = _encrypted([found.path for found in candidates if not found.excluded])
        for found in candidates:
            places = {place for place in (top, self._base) if place and found.path.is_relative_to(place)}
            names = [found.path.relative_to(place).as_posix() for place in places] or [found.path.as_posix()]
            narrowed = only and not found.named
            reasons = (
                (found.excluded, found.excluded),
                (selection.user.leave_out(*names, only=narrowed), exclusions.EXCLUDED),
                (selection.client.leave_out(*names, only=narrowed), exclusions.EXCLUDED_BY_CLIENT),
                (found.path in encrypted, exclusions.FILTERED),
            )
            self._measure(found._replace(excluded=next((why for applies, why in reasons if applies), None)))

    def _measure(self, found: Found) -> None:
        path = found.path
        if path in self.chosen:
            if found.named:
                self.chosen[path] = (found, *self.chosen[path][1:])
            return
        if found.excluded:
            self._leave(found, found.excluded)
            return
        try:
            status = path.stat()
            with path.open("rb") as file:
                start = file.read(SNIFFED_BYTES)
        except OSError as error:
            self._fail(found, error)
            return
        # By inode, since letter case and hard links give one file several names.
        identity = (status.st_dev, status.st_ino) if status.st_ino else path
        form = _format(found, start)
        if form == "text" and is_binary(start):
            if found.named:
                raise InputError(
                    f"{self._name(found)} {why_not_read(start)}. Save it as text, PDF or an office file."
                )
            self._leave(found, exclusions.BINARY)
        elif identity not in self._seen:
            self._seen.add(identity)
            self.allowance.spend(status.st_size)
            self.chosen[path] = (found, form, status.st_size)
            self.left_out.pop(path, None)

    def read(self, path: Path) -> Document | None:
        found, form, size = self.chosen[path]
        try:
            with path.open("rb") as file:
                if form == "text":
                    text = read_stream(file, self._name(found), EVIDENCE_BYTES, NAME_LESS)
                else:
                    text = _extract_by_either_method(file.read(size), form)
        except (OSError, InputError) as error:
            self._fail(found, error)
            return None
        except Unreadable as error:
            self._leave(found, str(error), "E104")
            return None
        if not text or text.isspace():
            self._leave(found, "empty")
            return None
        self.allowance.spend(max(0, len(text.encode()) - size))  # a PDF is compressed
        return Document("file", self._name(found), text)

    def _fail(self, found: Found, error: OSError | InputError) -> None:
        if isinstance(error, InputError):
            if found.named:
                raise error
            self._leave(found, exclusions.BINARY)
        elif found.named:
            raise InputError(f"Cannot read {self._name(found)}: {error.strerror}. Check the path.") from None
        else:
            self._leave(found, f"cannot be read: {error.strerror}")

    def _leave(self, found: Found, reason: str, code: str | None = None) -> None:
        self.left_out[found.path] = LeftOut(self._name(found) + "/" * found.folder, reason, False, code)

    def _name(self, found: Found) -> str:
        inside = found.path.is_relative_to(self._base)
        return one_line((found.path.relative_to(self._base) if inside else found.path).as_posix(), NAME_WIDTH)


def _encrypted(paths: list[Path]) -> set[Path]:
    tops = {folder: exclusions.repository_of(folder) for folder in {path.parent for path in paths}}
    names: dict[Path, list[str]] = {}
    for path in paths:
        if top := tops[path.parent]:
            names.setdefault(top, []).append(path.relative_to(top).as_posix())
    return {top / name for top in names for name in attributes.encrypted(Git(top), names[top])}


def _format(found: Found, start: bytes) -> Format:
    form = format_of(start, found.path.name)
    return "text" if form == "html" and found.code else form


def _extract_by_either_method(data: bytes, form: Format) -> str:
    try:
        return _extract(data, form, second_method=False)
    except Unreadable as first:
        try:
            return _extract(data, form, second_method=True)
        except Unreadable:
            raise first from None


def _extract(data: bytes, form: Format, *, second_method: bool) -> str:
    if form not in ("pdf", "office"):
        return extract(data, form, second_method=second_method)
    from allheard.core.process import environment

    command, env = program(form, second_method), environment(["PYTHONPATH"])
    try:
        done = subprocess.run(command, input=data, capture_output=True, env=env, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"reading it took over {SECONDS} s") from None
    return outcome(done.returncode, done.stdout)
