"""What a change is called in lists."""

import re
from pathlib import PurePosixPath

from allheard.core.changes.diff import parse_diff
from allheard.core.text import count, some_of

# As `git log` and `git format-patch` write it.
_SUBJECT = re.compile(r"^commit \w+.*\n(?:\w+: .*\n)*\n? {4}(.+)|^Subject: (?:\[.*?\] )?(.+(?:\n .+)*)", re.M)


def title_of(text: str) -> str:
    """The first commit's subject, or else the most changed files. A text that is no diff has none."""
    diff = parse_diff(text)
    if not diff.is_patch:
        return ""
    if subjects := [a or b for file in diff.files for a, b in _SUBJECT.findall(file.before)]:
        more = f" (and {count(len(subjects) - 1, 'more commit')})" if subjects[1:] else ""
        return " ".join(subjects[0].split()) + more
    files = sorted(diff.files, key=lambda file: -file.added - file.removed)
    paths = dict.fromkeys(file.path for file in files)
    return f"Changes to {some_of([PurePosixPath(path).name for path in paths], 2)}"
