"""The reasons for leaving a file out, and the files that git ignores."""

import os
import re
from contextlib import suppress
from pathlib import Path

from allheard.core.changes.change import IGNORED as IGNORED
from allheard.core.evidence.git import ignore_files

EXCLUDED = "excluded by you"
EXCLUDED_BY_CLIENT = "excluded by the MCP client"
MEDIA = "a picture, font, sound or video"
DELETED_KEYS = "a deleted key or .env file"
DELETED_BINARY = "a deleted binary file"
LOCK = "a lock file"
GENERATED = "marked as generated"
KEYS = "a key or .env file"
FILTERED = "has a git filter, such as git-crypt or LFS"
BINARY = "not text"
LEADS_OUTSIDE = "a link that leads outside"
SUBMODULE = "a submodule"
VERSION_CONTROL = "version control data"
VERSION_CONTROL_FOLDERS = frozenset((".git", ".hg", ".svn", ".jj"))


def leads_outside(link: Path, root: Path) -> bool:
    return not Path(os.path.realpath(link)).is_relative_to(root)


def repository_of(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)


def kept_from_clients(path: Path, root: Path) -> str | None:
    """Why an MCP client may not have what it named: the user keeps it out of the project."""
    if not VERSION_CONTROL_FOLDERS.isdisjoint(part.lower() for part in path.relative_to(root).parts):
        return VERSION_CONTROL
    ignores = Ignores(root)
    steps = [step for step in (*reversed(path.parents), path) if root in step.parents]
    return IGNORED if any(ignores(step, folder=os.path.isdir(step)) for step in steps) else None


class Ignores:
    """The ignore rules that apply from `root` down, read as they are needed. Ask about parents first."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._rules: dict[Path, tuple[_Rules, ...]] = {}

    def __call__(self, path: Path, *, folder: bool = False) -> bool:
        name = path.as_posix()
        for rules in self._in(path.parent):
            if (ignored := rules.judge(name, folder)) is not None:
                return ignored
        return False

    def _in(self, folder: Path) -> "tuple[_Rules, ...]":
        """The nearest rules first."""
        if folder not in self._rules:
            files = [] if os.path.islink(folder / ".gitignore") else [folder / ".gitignore"]
            outer: tuple[_Rules, ...] = ()
            if os.path.lexists(folder / ".git"):
                files += ignore_files(folder)
            elif self._root in folder.parents or repository_of(folder):
                outer = self._in(folder.parent)
            self._rules[folder] = (*(_Rules(folder, file) for file in files if os.path.isfile(file)), *outer)
        return self._rules[folder]


class _Rules:
    """One ignore file."""

    def __init__(self, folder: Path, file: Path) -> None:
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

        self._prefix = len(folder.as_posix().rstrip("/"))
        self._patterns: list[tuple[re.Pattern[str], bool, bool]] = []
        lines = []
        with suppress(OSError):
            lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
        for line in reversed(lines):
            line = line if line.endswith("\\ ") else line.rstrip(" ")
            if line.startswith("#") or not (body := line.removeprefix("!").removesuffix("/")):
                continue
            # pathspec also matches all that lies below a match, so `!src/` would bring back `src/a.log`.
            # Git judges each entry by itself: spelled out from a made-up top, a pattern can match in full.
            body = body.removeprefix("/") if "/" in body else f"**/{body}"
            with suppress(ValueError, re.error):  # git, too, passes over a malformed pattern
                regex = GitIgnoreBasicPattern(f"/top/{body}{'/*' * body.endswith('/**')}").regex
                if regex:
                    self._patterns.append((regex, not line.startswith("!"), line.endswith("/")))

    def judge(self, name: str, folder: bool) -> bool | None:
        name = f"top{name[self._prefix :]}"
        for regex, ignores, only_folders in self._patterns:
            if (folder or not only_folders) and regex.fullmatch(name):
                return ignores
        return None
