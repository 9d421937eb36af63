"""What git knows about a change beside its lines: the repository, the branch and the commit messages."""

import os
import re
from contextlib import suppress

from allheard.core.changes.change import Change
from allheard.core.evidence.git import Git, GitError

_COMMITS = 50
_MESSAGE_LENGTH = 4000
_SIGNATURES = re.compile(r"^[\w-]+-by: .*\n?", re.IGNORECASE | re.MULTILINE)
# CI checks out a commit, and says in these which branch it is from.
_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME")


def change_of(git: Git, revision: str, old: str, new: str | None) -> Change:
    history = (git.folder / git.text("rev-parse", "--git-common-dir")).resolve()
    home = history.parent if history.name == ".git" else git.folder  # All worktrees are one repository.
    return Change(home.name, _branch(git, revision, new), old, new or "", str(git.folder))


def messages(git: Git, revision: str, old: str, new: str | None, *scope: str) -> str:
    """The latest commits' messages, oldest first, and indented so that none can pass for a diff."""
    if not revision:
        return ""
    which = (
        ("--no-walk", new or "HEAD") if revision.endswith("^!") else ("--no-merges", new or "HEAD", f"^{old}")
    )
    form = ("--reverse", "--encoding=UTF-8", "--format=%B%x00", "--abbrev-commit")
    try:
        entries = git.names("rev-list", f"--max-count={_COMMITS}", *form, *which, *scope)
    except GitError:  # This branch has no commit yet.
        return ""
    texts = []
    for entry in entries:
        heading, _, message = entry.lstrip().partition("\n")
        message = _SIGNATURES.sub("", message).strip()
        if len(message) > _MESSAGE_LENGTH:  # A cut within a word could leave half a key, which no mask knows.
            message = re.sub(r"\S{0,500}\Z", "", message[:_MESSAGE_LENGTH], count=1) + "…"
        texts.append(f"{heading}\n{re.sub('(?m)^(?=.)', '    ', message)}\n\n")
    return "".join(texts).encode(errors="replace").decode()


def _branch(git: Git, revision: str, new: str | None) -> str:
    if new:
        with suppress(GitError):
            end = re.split(r"\.{2,3}", revision.removesuffix("^!"))[-1] or "HEAD"
            name = git.text("rev-parse", "--symbolic-full-name", end)
            if named := re.fullmatch(r"refs/(?:heads|remotes/[^/]+)/(.+)", name):
                return named[1]
        if not git.works("merge-base", "--is-ancestor", new, "HEAD"):
            return ""
    with suppress(GitError):
        return git.text("symbolic-ref", "HEAD").removeprefix("refs/heads/")
    return next(filter(None, map(os.environ.get, _BRANCH_VARIABLES)), "")
