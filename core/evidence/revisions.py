"""Finding the repository, and the two ends of a diff in it."""

import os
from pathlib import Path

from allheard.core.errors import InputError
from allheard.core.evidence.git import Git, GitError
from allheard.core.text import one_line


def open_repository(base: Path, confine_to: Path | None) -> Git:
    """Git, set to run at the top of the work tree that holds `base`."""
    try:
        top = Path(Git(base).text("rev-parse", "--show-toplevel")).resolve()
    except GitError as error:
        if "not a git repository" not in str(error):
            raise
        raise InputError(f"{base} is not in a git repository. Go to one, or name files with -f.") from None
    git = Git(top)
    if confine_to and not (base.is_relative_to(top) and _owns_history(git, confine_to)):
        raise InputError(f"The repository at {base} is kept outside {confine_to}. Name files instead.")
    git.switch_off_filters()
    return git


def _owns_history(git: Git, confine_to: Path) -> bool:
    """A `.git` file or link can name any repository. That of a worktree or submodule names it back."""
    history = Path(git.text("rev-parse", "--absolute-git-dir")).resolve()
    if history == git.folder / ".git" or history.is_relative_to(confine_to):
        return True
    if (link := history / "gitdir").is_file():
        return (history / os.fsdecode(link.read_bytes()).strip()).resolve() == git.folder / ".git"
    return (history / git.text("config", "--default", "", "core.worktree")).resolve() == git.folder


def ends_of(git: Git, revision: str) -> tuple[str, str | None]:
    """The old and the new end as object ids, which git cannot take for options. None is the work tree."""
    if not revision:
        try:
            return _commit(git, "HEAD"), None
        except GitError:  # no commit yet
            return _empty_tree(git), None
    problem = InputError(
        f"Unknown revision {one_line(revision, 80)!r}. "
        "Name a commit, a branch or a range, such as HEAD~1 or main...HEAD."
    )
    if revision.startswith("-") or not revision.isprintable():
        raise problem
    try:
        ids = git.text("rev-parse", revision, "--").split()[:-1]
        new = [_commit(git, name) for name in ids if not name.startswith("^")]
        old = [_commit(git, name[1:]) for name in ids if name.startswith("^")]
    except GitError:
        raise problem from None
    if new and old:  # for A...B git gives B, A and their merge base
        return old[0], new[0]
    if len(new) != 1:
        raise problem
    return (_empty_tree(git), new[0]) if revision.endswith("^!") else (new[0], None)


def _commit(git: Git, name: str) -> str:
    return git.text("rev-parse", "--verify", f"{name}^{{commit}}")


def _empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")
