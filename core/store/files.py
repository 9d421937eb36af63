"""The store's files and folders, all private to the user."""

import os
from contextlib import suppress
from pathlib import Path

REPAIRING = "repairing"
"""The folder that holds a damaged store until the rebuild is complete."""


def make_folder(path: Path) -> None:
    if not path.parent.exists():  # `parents=True` would leave them open to all.
        make_folder(path.parent)
    path.mkdir(mode=0o700, exist_ok=True)


def private(path: str | Path, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)


def make_empty(path: Path) -> None:
    os.close(private(path, os.O_CREAT | os.O_WRONLY | os.O_TRUNC))


def put_in_place(finished: Path, target: Path) -> None:
    """After a power cut, `target` is either as it was or whole."""
    _flush(finished, os.O_RDWR)
    finished.replace(target)
    with suppress(OSError):  # Not every system can flush a folder.
        _flush(target.parent, os.O_RDONLY)


def with_suffix(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
