"""Diffs that come as text: piped, saved in a file, or pasted into something else."""

import re
from functools import partial
from pathlib import Path

from allheard.core.changes.change import LeftOut
from allheard.core.changes.diff import Diff, parse_diff
from allheard.core.evidence import attributes, exclusions
from allheard.core.evidence.documents import nothing_left
from allheard.core.evidence.git import Git
from allheard.core.evidence.screening import Screen, is_secret, without_risky_headings
from allheard.core.evidence.selection import Selection

_COLOURED = re.compile(r"\x1b\[[\d;]*m(?:diff --|@@ -)")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def diff_in(text: str) -> Diff:
    """Colours would hide the files from the parser."""
    return parse_diff(_COLOUR.sub("", text) if _COLOURED.search(text) else text)


def screened(diff: Diff, base: Path, selection: Selection) -> tuple[str, list[LeftOut]]:
    """A change passes the same table as `--diff`, with the attributes of the folder's repository."""
    screen = Screen(selection)
    if top := exclusions.repository_of(base):
        names = {name for file in diff.files for name in (file.path, file.old_path)}
        inside = [name for name in names if not re.search(r"^/|^$|(?:^|/)\.\.(?:/|$)|\0", name)]
        screen.prefix = f"{base.relative_to(top).as_posix()}/"
        screen.filtered = attributes.encrypted(Git(top), inside)  # `git diff` shows these decrypted.
        # HEAD may hold the change's own marks.
        if not any(name.endswith(".gitattributes") for name in names):
            screen.generated = attributes.generated(Git(top), "HEAD", inside)
    for file in diff.files:
        screen.add_text(file.before)
        screen.add(file, partial(str, file))
    screen.add_text(diff.after)
    text, left_out, files_read = screen.result()
    if not files_read and diff.is_patch:
        raise nothing_left("the diff", left_out)
    return text, left_out


def without_secrets(text: str) -> tuple[str, list[LeftOut]]:
    """Any other source, without what a diff in it shows of key files."""
    diff = diff_in(text)
    if not diff.files:
        return text, []
    kept = "".join(file.before + ("" if is_secret(file) else str(file)) for file in diff.files) + diff.after
    left_out = [LeftOut(file.path, exclusions.KEYS, False) for file in diff.files if is_secret(file)]
    return without_risky_headings(kept), left_out
