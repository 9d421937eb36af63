"""Changing an output file: one process at a time, and all at once or not at all."""

import io
import os
from collections.abc import Mapping, Sequence
from hashlib import blake2s
from pathlib import Path
from typing import IO, NamedTuple

from allheard.core.agenda.sections import OutputSection, layout_of, merge, write_merged
from allheard.core.errors import InputError
from allheard.core.files import flush, replacing
from allheard.core.home import Home
from allheard.core.store.processes.locks import FileLock

LOCK_PATIENCE = 10.0


class FileConflict(Exception):
    """Someone else is writing the file."""


class Written(NamedTuple):
    size: int
    beside_edited: list[str]


def own_file(home: Home, about: Path, suffix: str) -> Path:
    """What we keep about one of the user's paths, where it does not litter their folder."""
    return home.data / "agendas" / f"{blake2s(os.fsencode(about), digest_size=8).hexdigest()}{suffix}"


def relative(path: Path, folder: Path) -> str:
    """The same wherever the two are moved together."""
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def check_output(typed: str, agenda: Path) -> Path:
    """The file itself, past any link."""
    if not typed.strip() or not typed.isprintable() or typed.endswith(("/", "\\")):
        raise InputError("The output is no file name. Name one, such as decisions.md.")
    try:
        path = Path(os.path.realpath(agenda.parent / os.path.expanduser(typed)))
        problem = _unfit(path, agenda)
    except OSError as error:
        problem = f"cannot be used: {error.strerror}"
    if problem:
        raise InputError(f"The output {typed} {problem}. Name another file.")
    return path


def _unfit(path: Path, agenda: Path) -> str | None:
    folder = next(each for each in path.parents if each.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        return f"cannot be written in {folder}"
    if path.exists() and (not path.is_file() or path.samefile(agenda)):
        return "is the agenda itself" if path.is_file() else "is not a plain file"
    if path.suffix.lower() in (".json", ".html", ".htm", ".toml"):
        return f"is named {path.suffix}, but an output is always Markdown"
    if not path.exists():
        return None
    with path.open("r+b") as file:
        return "is not UTF-8 text" if b"\0" in file.read(8192) else None


def write_sections(
    home: Home, path: Path, sections: Sequence[OutputSection], spool: IO[bytes], ranks: Mapping[str, int]
) -> Written:
    """It raises `FileConflict` or `OSError` with the file as it was."""
    # By folder: one file may have several spellings, and a lock for each of many files would pile up.
    lock = FileLock(own_file(home, path.parent, ".output"))
    if not lock.acquire(LOCK_PATIENCE):
        raise FileConflict("another process holds its lock")
    try:
        before = _version(path)
        with path.open("rb") if before else io.BytesIO() as old:
            layout = layout_of(old)
            edits, beside_edited = merge(layout, sections, ranks)
            if not edits:
                return Written(layout.size, [])
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, new_mode=0o666) as draft:
                with draft.open("wb") as new:
                    write_merged(old, layout, edits, spool, new)
                old.close()  # Windows replaces only what nobody has open.
                flush(draft)  # It is slow, so it comes before the last look.
                if _version(path) != before:  # An editor knows nothing of our lock.
                    raise FileConflict("it was changed meanwhile")
        return Written(path.stat().st_size, beside_edited)
    finally:
        lock.release()


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns
