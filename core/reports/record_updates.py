"""Bringing a saved decision record up to date, around whatever the user has written in it.

A comment at its end names the discussion, and holds a checksum of each section as it was generated.
"""

import re
from hashlib import sha256

from allheard.core.discussion.state import Discussion

_STAMP = re.compile(r"^<!-- allheard (\S+)((?: [0-9a-f]{6})*) -->$\n?", re.MULTILINE)


def stamped(record: str, discussion: Discussion) -> str:
    return f"{record.rstrip()}\n\n{_stamp(record, discussion)}"


def is_record_of(saved: str, discussion: Discussion) -> bool:
    if stamps := _STAMP.findall(saved):
        return bool(stamps[-1][0] == _identity(discussion))
    return f", as `{discussion.id}` in allheard." in saved


def updated(saved: str, record: str, discussion: Discussion) -> str | None:
    """It is None where a section that the user edited would have to change."""
    stamps = _STAMP.findall(saved)
    sections, new = _sections(_STAMP.sub("", saved)), _sections(record)
    before, now = stamps[-1][1].split() if stamps else [], [*map(_checksum, sections)]
    if now in (before, [*map(_checksum, new)]):
        return stamped(record, discussion)
    if len(before) != len(new):
        return None
    for old, section in zip(before, new, strict=True):
        if _checksum(section) not in (old, *now):
            if old not in now:
                return None
            sections[now.index(old)] = section
    return "\n\n".join([*sections, _stamp(record, discussion)])


def _identity(discussion: Discussion) -> str:
    """An id alone could be that of a colleague's discussion."""
    return f"{discussion.id}@{int(discussion.started)}"


def _stamp(record: str, discussion: Discussion) -> str:
    return f"<!-- allheard {_identity(discussion)} {' '.join(map(_checksum, _sections(record)))} -->\n"


def _sections(record: str) -> list[str]:
    return re.split(r"\n\n(?=#{1,3} )", record.strip())


def _checksum(section: str) -> str:
    """Wrapping the lines anew is no edit."""
    return sha256(" ".join(section.split()).encode(errors="replace")).hexdigest()[:6]
