"""Writing a report where the user says."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from allheard.core.errors import AllheardError, InputError
from allheard.core.files import write_whole
from allheard.core.home import Home

if TYPE_CHECKING:
    from allheard.core.surface import Discussion

_LONGEST_SLUG = 72
_NUMBERED = re.compile(
    r"(?P<prefix>(?:adr[-_]?)?)(?!\d{4}-\d\d-\d\d)(?P<number>\d{1,6})[-_. ]", re.IGNORECASE
)


def is_folder(typed: str) -> bool:
    return typed.endswith(("/", os.sep)) or os.path.isdir(os.path.expanduser(typed))


def save_record(home: Home, folder: Path, discussion: "Discussion", *, full: bool = False) -> Path:
    """The decision record takes the folder's next number, and its title for a name. It replaces no file."""
    from allheard.core.reports.render import render
    from allheard.core.result.record import record_of
    from allheard.core.result.result import Result

    record, title = render(discussion, "adr", full=full), record_of(Result(discussion)).title
    slug = "-".join(re.findall(r"[^\W_]+", title.lower().replace("'", "")))[:_LONGEST_SLUG].strip("-")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{_next_number(os.listdir(folder))}-{slug or discussion.id}.md"
        path.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}. Check the path.") from None
    try:
        save_report(home, path, record)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


def _next_number(names: list[str]) -> str:
    """It follows the highest, with that one's prefix and width. A date in a name is no number."""
    numbered = filter(None, map(_NUMBERED.match, names))
    last = max(numbered, key=lambda each: int(each["number"]), default=None)
    return f"{last['prefix']}{int(last['number']) + 1:0{len(last['number'])}}" if last else "0001"


def save_report(home: Home, path: Path, report: str) -> None:
    if os.path.realpath(path) in map(os.path.realpath, (home.config, home.database, home.log)):
        raise InputError(f"{path} is one of allheard's own files. Choose another name.")
    try:
        write_whole(path, report.rstrip("\n").encode(errors="replace") + b"\n")
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
            raise InputError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
        raise AllheardError(f"E304: Cannot write {path}: {error.strerror}. Choose another place.") from None
