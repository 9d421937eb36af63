"""The sections of an output file. Everything outside them, or changed inside them, is the user's.

A section stands between two comment lines that carry its name and a digest of the text as it was written.
Files pass through as bytes, a line at a time, so neither their size nor their encoding matters.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from hashlib import blake2s
from itertools import accumulate
from typing import IO, NamedTuple
from urllib.parse import quote

from allheard.core.text import printable

_MARKER = re.compile(rb"(?:\xef\xbb\xbf)?(<!-- allheard (begin|end) (\S+) ([0-9a-f]{16}) -->)\s*")
_LIKE_A_MARKER = re.compile(r"<(?=!-- allheard)")
_BLOCK = 1 << 16


class OutputSection(NamedTuple):
    """A section to write. Its bytes wait in a spool file."""

    name: str
    digest: str
    start: int
    end: int


class WrittenSection(NamedTuple):
    """A section in a file, from its first marker to the end of its last line."""

    name: str
    digest: str
    start: int
    end: int
    untouched: bool
    follows_text: bool
    """The user's text stands between it and the section before."""


class OutputLayout(NamedTuple):
    sections: list[WrittenSection]
    size: int
    newline: bytes
    ends_in_text: bool
    ends_in_newline: bool


class Edit(NamedTuple):
    """Put a section in place of these bytes. Where `start` is `end`, nothing is replaced."""

    start: int
    end: int
    section: OutputSection


class Merge(NamedTuple):
    edits: list[Edit]
    beside_edited: list[str]
    """The sections whose new text is added at the end, since the user changed the earlier one."""


def section_name(agenda: str, item: str) -> str:
    """It holds no space and no `--`, which would end the comment."""
    return f"{quote(agenda)}#{quote(item)}".replace("--", "-%2D")


def spool_section(spool: IO[bytes], name: str, report: str) -> OutputSection:
    lines = _LIKE_A_MARKER.sub("&lt;", printable(report)).strip().encode().split(b"\n")
    digest = blake2s(b"".join(map(_wording, lines)), digest_size=8).hexdigest()
    begin, end = (f"<!-- allheard {edge} {name} {digest} -->".encode() for edge in ("begin", "end"))
    start = spool.tell()
    spool.write(b"\n".join([begin, b"", *lines, b"", end, b""]))
    return OutputSection(name, digest, start, spool.tell())


def _wording(line: bytes) -> bytes:
    """Editors change line ends and trailing spaces without being asked."""
    return line + b"\n" if (line := line.rstrip()) else b""


def layout_of(file: IO[bytes]) -> OutputLayout:
    """A section that has lost a marker counts as changed."""
    sections: list[WrittenSection] = []
    position, newline, line = 0, b"", b"\n"
    inside, text, content = False, False, blake2s(digest_size=8)
    for line in file:
        start, position = position, position + len(line)
        newline = newline or (b"\r\n" if line.endswith(b"\r\n") else b"\n")
        if not (marker := _MARKER.fullmatch(line)):
            content.update(_wording(line))
            text = text or not line.isspace()
            continue
        name, digest = marker[3].decode(errors="replace"), marker[4].decode()
        if marker[2] == b"end" and inside and sections[-1][:2] == (name, digest):
            sections[-1] = sections[-1]._replace(end=position, untouched=content.hexdigest() == digest)
        else:
            sections.append(WrittenSection(name, digest, start + marker.start(1), position, False, text))
        inside, text, content = marker[2] == b"begin", False, blake2s(digest_size=8)
    return OutputLayout(sections, position, newline or b"\n", text, line.endswith(b"\n"))


def merge(layout: OutputLayout, new: Sequence[OutputSection], ranks: Mapping[str, int]) -> Merge:
    """New sections go to the end, by rank among those there that the user has put no text between."""
    current = {found.name: found for found in layout.sections}
    tail: list[WrittenSection] = []
    for each in () if layout.ends_in_text else reversed(layout.sections):
        if not each.untouched:
            break
        tail.append(each)
        if each.follows_text:
            break
    tail.reverse()
    highest = list(accumulate((ranks.get(each.name, -1) for each in tail), max))
    starts = [*(each.start for each in tail), layout.size]
    edits, beside_edited = [], []
    for section in sorted(new, key=lambda each: ranks[each.name]):
        if (found := current.get(section.name)) is None:
            place = starts[bisect_right(highest, ranks[section.name])]
            edits.append(Edit(place, place, section))
        elif found.digest != section.digest and found.untouched:
            edits.append(Edit(found.start, found.end, section))
        elif found.digest != section.digest:
            edits.append(Edit(layout.size, layout.size, section))
            beside_edited.append(section.name)
    return Merge(sorted(edits, key=lambda edit: edit[:2]), beside_edited)


def write_merged(
    old: IO[bytes], layout: OutputLayout, edits: list[Edit], spool: IO[bytes], new: IO[bytes]
) -> None:
    position, newline, line_is_open = 0, layout.newline, not layout.ends_in_newline
    for start, end, section in edits:
        _copy(old, position, start, new)
        position = end
        if start == layout.size and new.tell():
            new.write(newline * (1 + line_is_open))
        spool.seek(section.start)
        new.write(spool.read(section.end - section.start).replace(b"\n", newline))
        if start == end < layout.size:
            new.write(newline)
        line_is_open = line_is_open and end < layout.size
    _copy(old, position, layout.size, new)


def _copy(source: IO[bytes], start: int, end: int, target: IO[bytes]) -> None:
    source.seek(start)
    for position in range(start, end, _BLOCK):
        target.write(source.read(min(_BLOCK, end - position)))
