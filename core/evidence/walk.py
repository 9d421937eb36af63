"""Turning a file, a folder or a glob into the files that it means."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from allheard.core.errors import InputError
from allheard.core.evidence import exclusions
from allheard.core.evidence.file_kinds import holds_keys
from allheard.core.text import one_line

_WILDCARD = re.compile(r"[*?[]")
_EVERYTHING = ()

Pattern = tuple[str, ...]
"""The parts of a glob that are still to be matched. With none left, all that lies below matches."""


class Found(NamedTuple):
    path: Path
    """With links resolved, unless it is a link that is left out."""
    named: bool = False
    """The user named this very file, so a failure to read it is an error."""
    code: bool = False
    """It was found in a repository's folder, where HTML is source code and not a page."""
    excluded: str | None = None
    folder: bool = False


def find(typed: str, base: Path, confine_to: Path | None) -> Iterator[Found]:
    if not typed.strip() or "\0" in typed:
        raise InputError(f"{typed!r} is not a path. Name a file, a folder or a glob.")
    shown = one_line(typed)
    start, pattern = _split(base, Path(os.path.expanduser(typed)), confine_to)
    real = Path(os.path.realpath(start))
    if confine_to and not real.is_relative_to(confine_to):
        raise InputError(f"{shown} is outside {confine_to}. Name something inside that folder.")
    if confine_to and os.path.exists(real) and (reason := exclusions.kept_from_clients(real, confine_to)):
        yield Found(real, excluded=reason, folder=os.path.isdir(real))
    elif os.path.isdir(real):
        empty = True
        for found in _walk(real, pattern):
            empty = False
            yield found
        if empty:
            raise InputError(f"{shown} {'matches no file' if pattern else 'is empty'}. Check the path.")
    elif pattern:
        raise InputError(f"{shown} matches no file. Check the path.")
    elif os.path.exists(real) and not os.path.isfile(real):
        raise InputError(f"{shown} is not a regular file. Save its text to one, and name that.")
    elif os.path.exists(real) and any(map(holds_keys, (real, Path(start.name)))):
        yield Found(real, excluded=exclusions.KEYS)
    else:
        yield Found(real, named=True)


def _split(base: Path, path: Path, confine_to: Path | None) -> tuple[Path, Pattern]:
    """Where to start, and the glob below it. A name such as `[id].tsx` is no glob if it exists."""
    for index, part in enumerate(path.parts):
        if _WILDCARD.search(part):
            outside = confine_to and exclusions.leads_outside(base, confine_to)
            if outside or not os.path.lexists(base / part):
                return base, path.parts[index:]
        base /= part
    return base, _EVERYTHING


def _walk(root: Path, pattern: Pattern) -> Iterator[Found]:
    """Depth first and in order of name. Links are never followed: what lies inside is met anyway."""
    ignores = exclusions.Ignores(root)
    code = exclusions.repository_of(root) is not None
    pending = [(root, {pattern})]
    while pending:
        folder, patterns = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            yield Found(folder, excluded=f"cannot be read: {error.strerror}", folder=True)
            continue
        below = []
        for entry in entries:
            rest = {after for before in patterns for after in _step(before, entry.name)}
            is_folder = entry.is_dir(follow_symlinks=False)
            may_hold_matches = rest and (is_folder or (entry.is_symlink() and os.path.isdir(entry)))
            if _EVERYTHING not in rest and not may_hold_matches:
                continue
            path = folder / entry.name
            excluded = _why_not(entry, path, root, ignores)
            if is_folder and not excluded:
                below.append((path, rest))
            else:
                yield Found(path, code=code, excluded=excluded, folder=is_folder)
        pending += reversed(below)


def _step(pattern: Pattern, name: str) -> Iterator[Pattern]:
    """What may remain of a glob after one more name."""
    for index, part in enumerate(pattern):
        if part != "**":
            if fnmatch(name, part):
                yield pattern[index + 1 :]
            return
        yield pattern[index:]
    yield _EVERYTHING


def _why_not(entry: os.DirEntry[str], path: Path, root: Path, ignores: exclusions.Ignores) -> str | None:
    is_folder = entry.is_dir(follow_symlinks=False)
    if entry.name in exclusions.VERSION_CONTROL_FOLDERS:
        return exclusions.VERSION_CONTROL
    if holds_keys(path, folder=is_folder):
        return exclusions.KEYS
    if ignores(path, folder=is_folder):
        return exclusions.IGNORED
    if entry.is_symlink():
        if exclusions.leads_outside(path, root):
            return exclusions.LEADS_OUTSIDE
        return f"a link to {os.readlink(path)}"
    return None if is_folder or entry.is_file() else "not a regular file"
