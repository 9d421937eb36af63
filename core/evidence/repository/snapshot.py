"""The tracked files at one revision, under the exclusions and the masking of `-f`.

They are read from git's objects and never from the disk, so no link, untracked file or later edit can enter.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from allheard.core.changes.diff import FileDiff, parse_diff
from allheard.core.discussion.setup import Repository
from allheard.core.evidence import attributes, exclusions, pasted
from allheard.core.evidence.file_kinds import holds_keys
from allheard.core.evidence.git import Git, GitError, literal
from allheard.core.evidence.selection import Globs
from allheard.core.limits import MB
from allheard.core.redact import MASK, Redactor
from allheard.core.text import decode, is_binary

_LARGEST_FILE = 2 * MB
_NOT_FILES = {"120000": "a link", "160000": exclusions.SUBMODULE}
_NO_BLOB = "0"


class Snapshot:
    def __init__(self, repository: Repository, redactor: Redactor, left_out: Collection[str] = ()) -> None:
        """`left_out` are the changed files that its diff lacks, whose text at the revision is outdated."""
        self.repository, self.git = repository, Git(Path(repository.folder))
        self.scope = literal([repository.scope or "."])
        self._redactor, self._globs = redactor, Globs(repository.exclude, ())
        listing = self.git.names("ls-tree", "-r", "-z", repository.revision, *self.scope)
        self.entries = {path: entry for entry, _, path in (row.partition("\t") for row in listing)}
        """Each path has its mode, type and object id, as git lists them."""
        self.changed = {file.path: file for file in parse_diff(repository.diff or "").files}
        self._outdated = left_out if repository.diff else ()
        before = {
            path: self.entries.get(file.old_path) or self.entries.get(path)
            for path, file in self.changed.items()
        }
        for file in self.changed.values():
            if file.status in ("deleted", "renamed"):
                self.entries.pop(file.old_path, None)
        for path, file in self.changed.items():
            if file.status != "deleted" and path.startswith(repository.scope):
                mode, kind, blob = (before[path] or f"100644 blob {_NO_BLOB}").split()
                self.entries[path] = f"{file.mode or mode} {kind} {blob}"

    def admits(self, path: str) -> bool:
        """It tells whether the user's globs let a file or a folder be read."""
        return not self._globs.leave_out(path, path.removeprefix(self.repository.prefix))

    def barred(self, path: str) -> str | None:
        """Why a tracked file is not read, as far as its name and mode tell."""
        if not all(map(self.admits, self._names(path))):
            return "excluded by the user"
        if holds_keys(PurePosixPath(path)):
            return exclusions.KEYS
        return "left out of the change" if path in self._outdated else _NOT_FILES.get(self.entries[path][:6])

    def read(self, paths: Iterable[str]) -> tuple[dict[str, list[str]], dict[str, str]]:
        """The masked lines of those tracked files that may be read, and the reason for each of the others."""
        paths = list(dict.fromkeys(paths))
        refused = {path: why for path in paths if (why := self.barred(path))}
        wanted = [path for path in paths if path not in refused]
        names = {name for path in wanted if self._blob(path) != _NO_BLOB for name in self._names(path)}
        reasons = dict.fromkeys(self._ignored(names), exclusions.IGNORED)
        reasons |= dict.fromkeys(attributes.encrypted(self.git, names), exclusions.FILTERED)
        refused |= {path: reasons[name] for path in wanted for name in self._names(path) if name in reasons}
        blobs = {path: self._blob(path) for path in wanted if path not in refused}
        contents = self.git.blobs(set(blobs.values()) - {_NO_BLOB}, _LARGEST_FILE) | {_NO_BLOB: b""}
        texts = {}
        for path, blob in blobs.items():
            if (data := contents.get(blob)) is None:
                refused[path] = f"over {_LARGEST_FILE // MB} MB, or missing from this clone"
            elif is_binary(data):
                refused[path] = exclusions.BINARY
            else:
                texts[path] = self._lines(path, decode(data))
        return texts, refused

    def _names(self, path: str) -> set[str]:
        """A new name, which any typed diff can give it, makes no file readable."""
        return {path, self.changed[path].old_path if path in self.changed else path}

    def _blob(self, path: str) -> str:
        return self.entries[path].rpartition(" ")[2]

    def _lines(self, path: str, text: str) -> list[str]:
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
        if file := self.changed.get(path):
            lines = _changed(lines, file)
        text = pasted.without_secrets("\n".join(lines))[0]
        return self._redactor.content(text)[0].split("\n") if lines else []

    def _ignored(self, paths: set[str]) -> list[str]:
        """A file that was added in spite of an ignore rule is often a local setting, added by mistake."""
        names = [f"./{path}" for path in paths]
        with suppress(GitError):  # It fails where none is ignored.
            return [
                name[2:]
                for name in self.git.names("check-ignore", "--no-index", "-z", "--stdin", given=names)
            ]
        return []


def _changed(lines: list[str], file: FileDiff) -> list[str]:
    """The lines with the diff applied, unless it is in them already, as a piped one may be."""
    rows = [line._replace(text=line.text.removesuffix("\r")) for hunk in file.hunks for line in hunk.lines()]
    old, new = ({n: row.text for row in rows if (n := getattr(row, side))} for side in ("old", "new"))

    def fits(side: dict[int, str]) -> bool:
        return all(
            number <= len(lines) and (MASK in text or text.removeprefix("\ufeff") == lines[number - 1])
            for number, text in side.items()
        )

    if not fits(old) or (len(new) > len(old) and fits(new)):
        return lines
    removed = {row.old for row in rows if row.sign == "-"}
    added = {row.new: row.text for row in rows if row.sign == "+"}
    kept = (line for number, line in enumerate(lines, 1) if number not in removed)
    length = len(lines) - len(removed) + len(added)
    return [added[number] if number in added else next(kept, "") for number in range(1, length + 1)]
