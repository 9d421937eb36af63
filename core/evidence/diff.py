"""A git diff as one text, without the files that the panel does not read."""

import os
import re
from functools import partial
from pathlib import Path

from allheard.core.changes.diff import FileDiff, parse_diff
from allheard.core.errors import InputError
from allheard.core.evidence import attributes, commits, exclusions, patches, worktree
from allheard.core.evidence.documents import Allowance, Document, Gathered, NothingToRead, nothing_left
from allheard.core.evidence.git import GitError, literal
from allheard.core.evidence.revisions import behind, ends_of, lacking_files, open_repository
from allheard.core.evidence.screening import Screen
from allheard.core.evidence.selection import Selection
from allheard.core.limits import EVIDENCE_BYTES
from allheard.core.text import SNIFFED_BYTES, byte_count, decode, is_binary, some_of

_SUBMODULES = "--ignore-submodules=dirty"
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")
_BLOBS = re.compile(r"^index (\w+)\.\.(\w+)", re.MULTILINE)


class GitDiff:
    """It uses git's plumbing commands, which take none of the user's display settings."""

    def __init__(self, revision: str, base: Path, confine_to: Path | None, *, staged: bool = False) -> None:
        git = open_repository(base, confine_to)
        self._git = git.as_committing() if staged else git
        self._revision, self._base, self._staged = revision, base, staged
        self._old, self._new = ends_of(git, revision)
        if staged and self._new:
            raise InputError(f"The staged changes are not part of {revision}. Leave out one or the other.")
        scope = confine_to if confine_to and confine_to.is_relative_to(git.folder) else git.folder
        self._scope = literal([scope.relative_to(git.folder).as_posix()])
        self._narrowed = self._scope if scope != git.folder else []
        self._of_work_tree = not staged and self._new is None
        self._touched: set[str] = set()

    def read(self, selection: Selection, allowance: Allowance) -> Gathered:
        """The diff, not yet masked."""
        try:
            text, left_out, _ = self._screened(selection, allowance).result()
            warnings = self._warnings()
        except GitError as error:
            raise lacking_files(self._git, self._old, self._new) or error from None
        if not text and all(entry.why == exclusions.IGNORED for entry in left_out):
            raise self._empty()
        if not text:
            raise self._undone_error() or nothing_left("the diff", left_out)
        ends = (self._git, self._revision, self._old, self._new)
        document = Document("diff", self._name, commits.messages(*ends, *self._narrowed) + text)
        return Gathered((document,), tuple(left_out), tuple(warnings), commits.change_of(*ends))

    def differing(self, paths: list[Path]) -> set[Path]:
        """Those of `paths` that are not today what they are at the diff's new end."""
        top = self._git.folder
        names = {path.relative_to(top).as_posix() for path in paths if path.is_relative_to(top)}
        if self._of_work_tree or not names:
            return set()
        ends = ("diff-index", self._new) if self._new else ("diff-files",)
        found = names.intersection(self._git.names(*ends, "-z", "--name-only", _SUBMODULES))
        if 0 < len(found) <= 200:  # A file that was only touched has no count.
            counts = self._git.names(*ends, "-z", "--numstat", "--no-textconv", *literal(found))
            found = {entry.split("\t", 2)[2] for entry in counts}
        return {top / name for name in found}

    @property
    def _name(self) -> str:
        if self._staged:
            return f"staged changes since {self._revision}" if self._revision else "staged changes"
        return f"diff {self._revision}" if self._revision else "uncommitted changes"

    def _screened(self, selection: Selection, allowance: Allowance) -> Screen:
        git, scope = self._git, self._scope
        cached = ["--cached"] * self._staged
        ends = ("diff-tree", "-r", self._old, self._new) if self._new else ("diff-index", *cached, self._old)
        if self._staged and git.text("ls-files", "--unmerged", *scope):
            raise InputError("Some files have unresolved conflicts. Resolve and stage them first.")
        untracked = git.names(*_UNTRACKED, *scope) if self._of_work_tree else []
        if self._of_work_tree:
            self._touched = {*git.names("diff-files", "-z", "--name-only", _SUBMODULES, *scope), *untracked}
        changed = git.names(*ends, "-z", "--name-only", _SUBMODULES, *scope) + untracked
        screen = Screen(
            selection,
            git.folder if self._of_work_tree else None,
            f"{self._base.relative_to(git.folder).as_posix()}/" if git.folder in self._base.parents else "",
            attributes.generated(git, self._old, changed),
            attributes.filtered(git, [path for path in self._touched if os.path.lexists(git.folder / path)]),
        )
        with git.output(*ends, *patches.PLAINLY, "-M", _SUBMODULES, "--submodule=short", *scope) as output:
            for section in patches.sections(output):
                self._add_changed(screen, section, allowance)
        if self._of_work_tree:
            for path in untracked:
                self._add_untracked(screen, path, allowance)
            for path in worktree.edited_submodules(git, *scope):
                screen.leave(path, exclusions.SUBMODULE)
            for path in git.names(*_UNTRACKED, "--ignored", "--directory", *scope):
                screen.leave(path, exclusions.IGNORED, unread=False)
        return screen

    def _add_changed(self, screen: Screen, section: bytes, allowance: Allowance) -> None:
        split = section.find(b"\n@@ ") + 1 or len(section)
        header, size, has_nul = os.fsdecode(section[:split]), len(section) - split, b"\0" in section
        hunks = "" if has_nul else decode(section[split:])
        # The table needs the lines only of a link or of a pointer to a large file.
        file = parse_diff(header + hunks * (size < SNIFFED_BYTES)).files[0]
        # Git compared bytes. Unless they are plain UTF-8, the two sides are decoded and compared again.
        recoded = size and (byte_count(hunks) != size or file.path.lower().endswith(".pdf"))
        start = None
        if recoded and file.status in ("added", "deleted"):
            start = patches.start_of_whole(section[split : split + 2 * SNIFFED_BYTES])
        elif recoded:
            start = self._content(file, SNIFFED_BYTES, new=True)

        def load() -> str:
            if not recoded:
                return _patch(header, hunks, allowance)
            sides = [self._content(file, EVIDENCE_BYTES + 1, new=new) for new in (False, True)]
            allowance.check(max(map(len, sides)))
            old, new = ("" if is_binary(side) else decode(side) for side in sides)
            return _patch(header, patches.hunks_between(old, new), allowance)

        screen.add(file, load, start if start and is_binary(start) else None)

    def _content(self, file: FileDiff, limit: int, *, new: bool) -> bytes:
        if file.status == ("deleted" if new else "added") or not (blobs := _BLOBS.search(file.header)):
            return b""
        if new and file.path in self._touched and not os.path.islink(path := self._git.folder / file.path):
            with path.open("rb") as stream:
                return stream.read(limit)
        return self._git.start_of(limit, "cat-file", "blob", blobs[2 if new else 1])

    def _add_untracked(self, screen: Screen, name: str, allowance: Allowance) -> None:
        """It counts as a new file: a review that missed it would pass code that nobody read."""
        path = self._git.folder / name

        def load(header: str) -> str:
            allowance.check(path.stat().st_size)
            return _patch(header, patches.all_added(decode(path.read_bytes())), allowance)

        try:
            if path.is_symlink():
                patch = patches.new_file_header(name, "120000") + patches.all_added(os.readlink(path))
                screen.add(parse_diff(patch).files[0], partial(_patch, patch, "", allowance))
            elif path.is_file():
                header = patches.new_file_header(name, "100755" if path.stat().st_mode & 0o100 else "100644")
                with path.open("rb") as stream:
                    start = stream.read(SNIFFED_BYTES)
                file = parse_diff(header).files[0]
                screen.add(file, partial(load, header), start if is_binary(start) else None)
            else:
                screen.leave(name, "a repository of its own")
        except OSError as error:
            screen.leave(name, f"cannot be read: {error.strerror}")

    def _warnings(self) -> list[str]:
        return [
            each for each in (behind(self._git, self._revision, self._old, self._new), self._undone()) if each
        ]

    def _undone(self) -> str:
        if not self._touched:
            return ""
        paths = worktree.undone(self._git, ends_of(self._git, "")[0], self._touched, *self._scope)
        if not paths:
            return ""
        return (
            f"Staged lines of {some_of(paths)} are undone or changed in the work tree, so they are not in "
            "this diff. Use --staged to review what a commit would hold."
        )

    def _undone_error(self) -> InputError | None:
        """This is no `NothingToRead`, which a hook would take for a commit with nothing in it."""
        return (
            InputError(f"Nothing is left to read in the diff. {text}") if (text := self._undone()) else None
        )

    def _empty(self) -> InputError:
        if self._revision:
            what = f"The diff {self._revision} is empty"
        else:
            what = f"The diff is empty: there are no {self._name}"
        advice = "Name another revision or range, such as HEAD~1 or main...HEAD."
        return self._undone_error() or NothingToRead(f"{what}. {advice}")


def _patch(header: str, hunks: str, allowance: Allowance) -> str:
    allowance.spend(byte_count(header) + byte_count(hunks))
    return header.encode(errors="replace").decode() + hunks  # A file's name need not be UTF-8.
