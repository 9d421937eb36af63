"""Files and folders that are private to the user, and writing a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def make_folder(path: Path) -> None:
    if not path.parent.exists():  # `parents=True` would leave them open to all.
        make_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)


def make_empty(path: Path, mode: int = 0o600) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, mode))


def private(path: str | Path, flags: int) -> int:
    """This is an `opener` for `open`."""
    return os.open(path, flags, 0o600)


def with_suffix(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


@contextmanager
def replacing(path: Path, *, suffix: str = "", new_mode: int = 0o600) -> Iterator[Path]:
    """The empty file that this yields takes the place of `path` if all goes well, with its permissions.

    After a power cut, `path` is either as it was or whole. With a `suffix`, the draft always has the same
    name, so the next try clears away what a crash left. Only the holder of a lock may ask for that.
    """
    draft = with_suffix(path, suffix) if suffix else path.with_name(f".allheard-{os.urandom(6).hex()}.tmp")
    try:
        make_empty(draft, 0o600 if path.exists() else new_mode)
        yield draft
        flush(draft)
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
        with suppress(OSError):  # Not every system can flush a folder.
            flush(path.parent, os.O_RDONLY)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, *, new_mode: int = 0o600) -> None:
    """A new file is private to the user by default, and a link is followed. It raises `OSError`."""
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # A device or a pipe is written to, never replaced.
        return
    with replacing(Path(os.path.realpath(path)), new_mode=new_mode) as draft:
        draft.write_bytes(content)


def flush(path: Path, flags: int = os.O_RDWR) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
