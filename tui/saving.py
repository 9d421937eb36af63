"""Writing a report where the user says."""

import os
from pathlib import Path

from allheard.core.errors import AllheardError, InputError
from allheard.core.files import write_whole
from allheard.core.home import Home


def save_report(home: Home, path: Path, report: str) -> None:
    if os.path.realpath(path) in map(os.path.realpath, (home.config, home.database, home.log)):
        raise InputError(f"{path} is one of allheard's own files. Choose another name.")
    try:
        write_whole(path, report.rstrip("\n").encode(errors="replace") + b"\n")
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
            raise InputError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
        raise AllheardError(f"E304: Cannot write {path}: {error.strerror}. Choose another place.") from None
