"""A change or a text as the panel reads it: with line numbers, whole, in parts, or around some places."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from allheard.core.changes.diff import FileDiff, Hunk, parse_diff
from allheard.core.text import byte_count, start_within

_DIFF_LEGEND = "Each line has its number in the new file. + marks an added line, and - a removed one.\n"
_TEXT_LEGEND = "Each line starts with its number.\n"
_GAP = "@@\n"
_MODES = {"100755": "executable", "120000": "a link"}
_SMALLEST_PART = 100
_SHORTEST_ROW = 24


class _Block(NamedTuple):
    """A file, or the text between two files, as rows that each end with a line feed."""

    title: str
    hunks: list[list[str]]


@lru_cache(maxsize=2)
def files_of(text: str, name: str = "") -> tuple[FileDiff, ...]:
    """The files of a diff. Any other text is one file, `name`, with no header and only unchanged lines."""
    if (diff := parse_diff(text)).is_patch:
        return diff.files
    body = " " + text.removesuffix("\n").replace("\n", "\n ") + "\n"
    return (FileDiff(name, name, "modified", "", (Hunk("", body, 1, 1),)),)


def legend(text: str) -> str:
    """The sentence that explains the numbered form of `text`."""
    return _DIFF_LEGEND if files_of(text)[0].header else _TEXT_LEGEND


@lru_cache(maxsize=2)
def numbered(text: str) -> str:
    """One line for each file takes the place of git's four, and ranges give way to the numbers."""
    return "".join(block.title + "".join(map("".join, block.hunks)) for block in _blocks(text))


def in_parts(text: str, limit: int) -> list[str]:
    """The numbered form in parts of at most `limit` bytes, split between files, else hunks, else lines."""
    limit = max(limit, _SMALLEST_PART)
    parts: list[list[str]] = []
    room = 0
    for block in _blocks(text):
        title = start_within(block.title, limit // 2)
        opening = title
        for piece in _pieces(block.hunks, limit - byte_count(title)):
            if not parts or byte_count(opening) + byte_count(piece) > room:
                parts.append([])
                opening, room = title, limit
            parts[-1] += opening, piece
            opening, room = "", room - byte_count(opening) - byte_count(piece)
    return ["".join(part) for part in parts]


def around(text: str, places: Iterable[tuple[str | None, int | None]], limit: int) -> str:
    """The numbered hunks that hold `places`, each a path and a line, narrowed evenly to `limit` bytes."""
    wanted: dict[str | None, set[int | None]] = {}
    for path, line in places:
        wanted.setdefault(path, set()).add(line)
    found = []
    for file in files_of(text):
        lines = wanted.get(file.path, set()) if file.header else set().union(*wanted.values())
        if lines:
            spots = _spots(file, lines)
            found.append((_title(file), [(_rows(file.hunks[at]), spots[at]) for at in sorted(spots)]))

    def within(reach: int) -> str:
        return "".join(
            title + "".join(_near(rows, centres, reach) for rows, centres in hunks) for title, hunks in found
        )

    longest = max((len(rows) for _, hunks in found for rows, _ in hunks), default=0)
    if byte_count(whole := within(longest)) <= limit:
        return whole
    # One overlong line must not push the other places out.
    share = max(
        _SHORTEST_ROW, limit // (2 * sum(len(centres) for _, hunks in found for _, centres in hunks) or 1)
    )
    for rows, _ in (hunk for _, hunks in found for hunk in hunks):
        rows[:] = (start_within(row, share) for row in rows)
    reach = bisect_right(range(1, longest), limit, key=lambda reach: byte_count(within(reach)))
    return start_within(within(reach), limit)


def _blocks(text: str) -> Iterator[_Block]:
    files = files_of(text)
    for file in files:
        yield from _plain(file.before)
        yield _Block(_title(file), [_rows(hunk) for hunk in file.hunks])
    if files[0].header:
        yield from _plain(text[sum(len(file.before) + len(str(file)) for file in files) :])


def _plain(text: str) -> Iterator[_Block]:
    if text.strip():
        yield _Block("", [[f"{row}\n" for row in text.removesuffix("\n").split("\n")]])


def _title(file: FileDiff) -> str:
    if not file.header:
        return ""
    notes = {"added": ["new"], "deleted": ["deleted"], "modified": []}.get(
        file.status, [f"{file.status} from {file.old_path}"]
    )
    if "\nnew mode " in file.header:
        notes.append(f"now {_MODES.get(file.mode, 'not executable')}")
    elif file.mode in _MODES and (file.status == "added" or file.mode == "120000"):
        notes.append(_MODES[file.mode])
    notes += ["binary, and not shown"] * file.is_binary
    title = f"{file.path} ({', '.join(notes)})" if notes else file.path
    return f"\n## {title if title.isprintable() else ascii(title)}\n"


def _rows(hunk: Hunk) -> list[str]:
    """The hunk's opening, which is empty for a text that is no diff, and then a row for each line."""
    rows = [f"@@ {hunk.heading}".rstrip() + "\n" if hunk.header else ""]
    # Carriage returns cost tokens, and say something only where the lines differ in them.
    ending = "\r" if hunk.body.count("\r\n") >= hunk.body.count("\n") - hunk.body.count("\n\\") else ""
    number = hunk.new_start
    for sign, _, new, text in hunk.lines():
        number = new or number
        start = f"{new}{sign}" if new is not None else " " * len(str(number)) + sign
        rows.append(f"{start} {text}\n" if (text := text.removesuffix(ending)) else f"{start.rstrip()}\n")
    if "\n\\" in hunk.body and hunk.sound:
        for sign in re.findall(r"^([+-]).*\n\\", hunk.body, re.MULTILINE):
            rows.append(f"\\ The {'new' if sign == '+' else 'old'} file ends without a line feed.\n")
    return rows


def _pieces(hunks: list[list[str]], limit: int) -> Iterator[str]:
    """A file in the largest pieces that fit: whole, or else its hunks, their rows, or runs of one row."""
    texts = ["".join(rows) for rows in hunks]
    if sum(map(byte_count, texts)) <= limit:
        yield "".join(texts)
        return
    for text, rows in zip(texts, hunks, strict=True):
        if byte_count(text) <= limit:
            yield text
            continue
        for row in rows:
            yield from [row] if byte_count(row) <= limit else _runs(row, limit)


def _runs(row: str, limit: int) -> Iterator[str]:
    """A line that is longer than a part, with its number before each run."""
    start = match[0] if (match := re.match(r"\d{1,9}[ +] | {1,9}- ", row)) else ""
    data, at = row[len(start) : -1].encode(errors="replace"), 0
    while at < len(data):
        run = data[at : at + limit - len(start) - 1].decode(errors="ignore")
        at += byte_count(run)
        yield f"{start}{run}\n"


def _spots(file: FileDiff, lines: set[int | None]) -> dict[int, list[int]]:
    """For each hunk that holds one of `lines`, their rows in order. A removed line has its old number."""
    spots: dict[int, list[int]] = {}
    for at, hunk in enumerate(file.hunks):
        for row, line in enumerate(hunk.lines(), 1):
            if (line.old if line.new is None else line.new) in lines:
                spots.setdefault(at, []).append(row)
    if file.hunks and (None in lines or not spots):  # The place is the whole file.
        for at in range(len(file.hunks)):
            spots.setdefault(at, [1])
    return spots


def _near(rows: list[str], centres: list[int], reach: int) -> str:
    shown, end = [rows[0]], 1
    for centre in centres:
        start = max(end, centre - reach)
        shown += [_GAP] * (start > end > 1) + rows[start : centre + reach + 1]
        end = centre + reach + 1
    return "".join(shown)
