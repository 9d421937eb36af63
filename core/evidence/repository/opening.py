"""What `--repo` fixes at the start: the revision, the repository's rules, and the map of its files."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from allheard.core.changes.change import Change
from allheard.core.changes.diff import parse_diff
from allheard.core.discussion.setup import Repository, Text
from allheard.core.errors import InputError
from allheard.core.evidence.documents import Document
from allheard.core.evidence.exclusions import repository_of
from allheard.core.evidence.git import GitError
from allheard.core.evidence.repository.outline import outline
from allheard.core.evidence.repository.snapshot import Snapshot
from allheard.core.evidence.revisions import open_repository
from allheard.core.evidence.selection import Selection
from allheard.core.redact import Redactor
from allheard.core.text import one_line, start_within

_RULES_FILES = ("REVIEW.md", "AGENTS.md", "CLAUDE.md")
_RULES_BYTES = 32 * 1024
_MAP_BYTES = 8 * 1024


class NoRepository(InputError):
    """The folder has no commit to read."""


def open_for_the_panel(
    base: Path,
    change: Change | None,
    diff: str,
    *,
    redactor: Redactor,
    confine_to: Path | None,
    selection: Selection,
    with_map: bool,
) -> tuple[Repository, list[Document]]:
    """`diff` is the discussion's, if it has one, and `change` says where git made it."""
    base, confine_to = base.resolve(), confine_to.resolve() if confine_to else None
    if repository_of(base) is None:
        raise NoRepository(f"{base} is not in a git repository. Go to one, or leave out --repo.")
    git = open_repository(base, confine_to)
    try:
        before = change.base if change else git.text("rev-parse", "--verify", "HEAD")
    except GitError:
        raise NoRepository("This repository has no commit yet. Make one, or leave out --repo.") from None

    def within(folder: Path | None) -> str:
        return (
            f"{folder.relative_to(git.folder).as_posix()}/" if folder and git.folder in folder.parents else ""
        )

    head, exclude = change.head if change else "", (*selection.exclude, *selection.client_exclude)
    repository = Repository(
        str(git.folder),
        head or before,
        Text(diff) if diff and not head else None,
        within(confine_to),
        within(base),
        exclude,
    )
    changed = {name for file in parse_diff(diff).files for name in (file.path, file.old_path)}
    earlier = Snapshot(replace(repository, revision=before, diff=None), redactor)
    # A piped change may be committed already, and must not bring the rules that it is judged by.
    documents = list(_rules(earlier, changed, distrusted=set() if change else changed))
    if with_map:
        now = Snapshot(repository, redactor) if diff else earlier
        text = redactor.content(outline(now, list(now.entries), _MAP_BYTES))[0]
        documents += [Document("file", "the map of the repository", text)] if text else []
    return repository, documents


def _rules(snapshot: Snapshot, changed: set[str], distrusted: set[str]) -> Iterator[Document]:
    """Those at the top, and those in the folders above the working directory and the changed files."""
    places = (*changed, f"{snapshot.repository.prefix}x")
    folders = {folder for path in places for folder in PurePosixPath(path).parents}
    in_order = sorted(folders, key=lambda folder: (len(folder.parts), folder))
    paths = [(folder / name).as_posix() for folder in in_order for name in _RULES_FILES]
    texts, _ = snapshot.read(path for path in paths if path in snapshot.entries and path not in distrusted)
    room, seen = _RULES_BYTES, {"", "@AGENTS.md"}
    for path, lines in texts.items():
        if (text := "\n".join(lines).strip()) not in seen and room > 0:
            seen.add(text)
            name = f"{one_line(path)} (the repository's rules{', before the change' * bool(changed)})"
            yield Document("file", name, start_within(text, max(room // 2, 1000)))
            room -= min(len(text), max(room // 2, 1000))
