"""What git's diff of the work tree does not show: edits in submodules, and staged lines that were undone."""

import os

from allheard.core.changes.diff import LineSign, parse_diff
from allheard.core.evidence.git import Git, GitError, literal

_COMPARED = 200


def edited_submodules(git: Git, *scope: str) -> list[str]:
    """Git would look for itself, but with the filters that each submodule's config names."""
    entries = git.names("ls-files", "-z", "--stage", *scope)
    paths = dict.fromkeys(entry.partition("\t")[2] for entry in entries if entry.startswith("160000"))
    return [path for path in paths if _is_edited(Git(git.folder / path))]


def _is_edited(git: Git) -> bool:
    if os.path.islink(git.folder) or not os.path.lexists(git.folder / ".git"):
        return False
    try:
        git.switch_off_filters()
        status = git.text("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")
        return bool(status or edited_submodules(git))
    except GitError:
        return True


def undone(git: Git, head: str, touched: set[str], *scope: str) -> list[str]:
    """The files in which the work tree takes back something that is staged, and that a commit would hold."""
    staged = git.names("diff-index", "--cached", "-z", "--name-only", "--diff-filter=AM", head, *scope)
    both = [path for path in staged if path in touched]
    if not both or len(both) > _COMPARED:
        return both

    def changes(*command: str) -> dict[str, set[tuple[LineSign, str]]]:
        patch = git.text(*command, "-U0", "--text", "--no-ext-diff", "--no-textconv", *literal(both))
        return {
            file.path: {(line.sign, line.text) for hunk in file.hunks for line in hunk.lines()}
            for file in parse_diff(patch).files
        }

    in_index, taken_back = changes("diff-index", "--cached", head), changes("diff-files", "-R")
    return [path for path in both if in_index.get(path, set()) & taken_back.get(path, set())]
