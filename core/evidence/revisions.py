"""Finding the repository, and the two ends of a diff in it."""

import os
import re
from pathlib import Path

from allheard.core.errors import InputError
from allheard.core.evidence.git import Git, GitError
from allheard.core.text import count, one_line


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
    if revision.startswith("-") or not revision.isprintable():
        raise _unknown(revision)
    try:
        ids = git.text("rev-parse", revision, "--").split()[:-1]
        new = [_commit(git, name) for name in ids if not name.startswith("^")]
        old = [_commit(git, name[1:]) for name in ids if name.startswith("^")]
    except GitError:
        raise _why_unknown(git, revision) from None
    if new and old:  # for A...B git gives B, A and their merge base
        return old[0], new[0]
    if len(new) == 2 and "..." in revision:
        if _is_shallow(git):
            raise _shallow(f"the commit where the two sides of {revision} parted")
        raise InputError(f"The two sides of {revision} share no commit. Compare them with two dots.")
    if len(new) != 1:
        raise _unknown(revision)
    if not revision.endswith("^!"):
        return new[0], None
    if "\nparent " in git.text("cat-file", "commit", new[0]).partition("\n\n")[0]:
        raise _shallow(f"the parent of {revision[:-2]}")
    return _empty_tree(git), new[0]


def behind(git: Git, revision: str, old: str, new: str | None) -> str:
    """A warning, where the old end has commits that the new one lacks: they show as if they were undone."""
    if not revision or "..." in revision or revision.endswith("^!"):
        return ""
    try:
        missing = int(git.text("rev-list", "--count", old, f"^{new or 'HEAD'}"))
    except GitError:  # This branch has no commit yet.
        return ""
    start, _, end = revision.partition("..")
    start, end = start or "HEAD", end or "HEAD"
    warning = (
        f"{start} has {count(missing, 'commit')} that {end} lacks, whose changes show here as undone. "
        f"For the branch's own changes, use --diff {start}...{end}."
    )
    return warning if missing else ""


def lacking_files(git: Git, old: str, new: str | None) -> InputError | None:
    """The cause of a failed diff in a partial clone, which fetches files only when git is let."""
    if not git.works("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        return None
    ends = " ".join(end[:12] for end in (old, new) if end)
    return InputError(
        "This is a partial (blobless) clone that lacks files of this diff, and allheard never fetches. "
        f"Run `git diff --stat {ends}`, which fetches them, and try again."
    )


def _why_unknown(git: Git, revision: str) -> InputError:
    for side in filter(None, re.split(r"\.{2,3}", revision)):
        name = re.split(r"[~^]|@\{", side)[0]
        if not name or name.startswith("-") or ":" in name or git.works("rev-parse", "--verify", name):
            continue
        remotes = git.text("remote").split()
        for remote in remotes:
            if git.works("rev-parse", "--verify", f"refs/remotes/{remote}/{name}"):
                mended = revision.replace(side, f"{remote}/{side}", 1)
                return InputError(
                    f"There is no local branch {name}, only {remote}/{name}. Use --diff {mended}."
                )
        remote, _, branch = name.partition("/")
        if remote not in remotes and "origin" in remotes and _is_shallow(git):
            remote, branch = "origin", name
        if remote in remotes and branch and not re.fullmatch("[0-9a-f]{7,}", branch):
            shallow = _is_shallow(git)
            fetch = f"git fetch {'--unshallow ' * shallow}{remote} {branch}:refs/remotes/{remote}/{branch}"
            return InputError(
                f"This {'shallow ' * shallow}clone has no branch {name}. Check the name, or run `{fetch}` "
                f"and use --diff {revision.replace(name, f'{remote}/{branch}', 1)}."
            )
    return _shallow(one_line(revision, 80)) if _is_shallow(git) else _unknown(revision)


def _unknown(revision: str) -> InputError:
    return InputError(
        f"Unknown revision {one_line(revision, 80)!r}. "
        "Name a commit, a branch or a range, such as HEAD~1 or main...HEAD."
    )


def _shallow(lacking: str) -> InputError:
    return InputError(
        f"This clone is shallow, and lacks {lacking}. Deepen it with `git fetch --unshallow`, "
        "or in GitHub Actions check out with `fetch-depth: 0`."
    )


def _is_shallow(git: Git) -> bool:
    return git.text("rev-parse", "--is-shallow-repository") == "true"


def _commit(git: Git, name: str) -> str:
    return git.text("rev-parse", "--verify", f"{name}^{{commit}}")


def _empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")
