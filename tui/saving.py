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
    """A record's file has an ending, so a new name without one means a folder."""
    path = Path(os.path.expanduser(typed))
    is_new_and_bare = not (path.suffix or os.path.lexists(path) or typed == "-")
    return typed.endswith(("/", os.sep)) or os.path.isdir(path) or is_new_and_bare


def save_record(home: Home, folder: Path, discussion: "Discussion", *, full: bool = False) -> Path:
    """It updates the discussion's record in the folder. A new one takes the next number and its title."""
    from allheard.core.reports.record_updates import stamped
    from allheard.core.reports.render import render
    from allheard.core.result.record import record_of
    from allheard.core.result.result import Result

    record, title = render(discussion, "adr", full=full), record_of(Result(discussion)).title
    if earlier := _update_record(home, folder, discussion, record):
        return earlier
    slug = "-".join(re.findall(r"[^\W_]+", title.lower().replace("'", "")))[:_LONGEST_SLUG].strip("-")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{_next_number(os.listdir(folder))}-{slug or discussion.id}.md"
        path.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot write into {folder}: {error.strerror}. Check the path.") from None
    try:
        save_report(home, path, stamped(record, discussion))
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path


def _update_record(home: Home, folder: Path, discussion: "Discussion", record: str) -> Path | None:
    from allheard.core.reports.record_updates import is_record_of, updated

    for path in sorted(filter(os.path.isfile, folder.glob("*.md")), reverse=True):
        try:
            content = path.read_bytes()
        except OSError:
            continue
        saved = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        if not is_record_of(saved, discussion):
            continue
        is_misread = saved.count("\ufffd") > content.count("\ufffd".encode())
        if is_misread or (text := updated(saved, record, discussion)) is None:
            raise InputError(
                f"{path} is this discussion's record, and updating it would undo your edits. Copy what is "
                f"new from `allheard show {discussion.id} --format adr`, or move the file out of the folder."
            )
        save_report(home, path, text.replace("\n", "\r\n") if b"\r\n" in content else text)
        return path
    return None


def _next_number(names: list[str]) -> str:
    """It follows the highest, with that one's prefix and width. A date in a name is no number."""
    numbered = filter(None, map(_NUMBERED.match, names))
    last = max(numbered, key=lambda each: int(each["number"]), default=None)
    return f"{last['prefix']}{int(last['number']) + 1:0{len(last['number'])}}" if last else "0001"


def save_report(home: Home, path: Path, report: str, *, to_commit: bool = False) -> None:
    """A new file is private, unless it is one to commit."""
    if os.path.realpath(path) in map(os.path.realpath, (home.config, home.database, home.log)):
        raise InputError(f"{path} is one of allheard's own files. Choose another name.")
    try:
        content = report.rstrip("\n").encode(errors="replace") + b"\n"
        write_whole(path, content, new_mode=0o666 if to_commit else 0o600)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
            raise InputError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
        raise AllheardError(f"E304: Cannot write {path}: {error.strerror}. Choose another place.") from None
