"""Serving what an expert asks to see: a file, some of its lines, a folder, or the places of a word."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from allheard.core.discussion.look_ups import Served
from allheard.core.discussion.outcome import Read
from allheard.core.discussion.replies.needs import Need
from allheard.core.discussion.setup import Repository
from allheard.core.errors import InputError
from allheard.core.evidence import exclusions
from allheard.core.evidence.repository import searching
from allheard.core.evidence.repository.outline import outline
from allheard.core.evidence.repository.snapshot import Snapshot
from allheard.core.redact import Redactor
from allheard.core.text import byte_count, count, one_line, some_of

_AROUND_A_LINE = 20
_LONGEST_LINE = 500
_CUT = "(Cut here. Ask for the lines that you still need.)\n"


class _Row(NamedTuple):
    text: str
    path: str | None = None
    number: int | None = None


class _Found(NamedTuple):
    """It is a refusal if it has no rows."""

    outcome: str
    rows: Sequence[_Row] | None = None
    lines: int | None = None
    """Where the rows are one file's lines, it has so many in all."""


def serve(
    repository: Repository,
    needs: Sequence[Need],
    redactor: Redactor,
    limit: int,
    left_out: Collection[str] = (),
) -> Served:
    """What came of each need, and the text for the expert, in at most `limit` bytes. It never raises."""
    try:
        found = _find(Snapshot(repository, redactor, left_out), needs, limit)
    except (InputError, OSError):
        found = [_Found(f"the repository can no longer be read {repository.state}")] * len(needs)
    room, served = limit, {}
    # The small ones go first, and leave what they do not use to the large ones.
    by_size = sorted(range(len(needs)), key=lambda at: sum(len(row.text) for row in found[at].rows or ()))
    for done, at in enumerate(by_size):
        served[at] = _fitted(redactor.content(_name(needs[at]))[0], found[at], room // (len(needs) - done))
        room -= byte_count(served[at][1])
    reads, texts = zip(*(served[at] for at in range(len(needs))), strict=True)
    return Served(reads, "".join(texts))


def _name(need: Need) -> str:
    if need.first is None:
        return need.what
    return f"{need.what}:{need.first}" + f"-{need.last}" * (need.last != need.first)


def _fitted(name: str, found: _Found, limit: int) -> tuple[Read, str]:
    if found.rows is None:
        text = f"[NEED: {name}] Refused: {found.outcome}.\n"
        return Read(name, found.outcome, refused=True), text if byte_count(text) <= limit else ""
    room, rows = limit - byte_count(f"[NEED: {name}] {found.outcome}{_CUT}") - 50, []
    for row in found.rows:
        if (room := room - byte_count(row.text)) < 0:
            break
        rows.append(row)
    outcome = found.outcome
    if found.lines is not None:
        outcome += f", lines {rows[0].number}-{rows[-1].number} of {found.lines}" if rows else ", no lines"
    text = "".join(
        (f"[NEED: {name}] {outcome}\n", *(row.text for row in rows), _CUT * (len(rows) < len(found.rows)))
    )
    paths = tuple(dict.fromkeys(_shown(row.path) for row in rows if row.path))
    return Read(name, outcome, paths=paths), text if byte_count(text) <= limit else ""


def _find(snapshot: Snapshot, needs: Sequence[Need], limit: int) -> list[_Found]:
    meant = [_meaning(snapshot, need, limit) for need in needs]
    holders = searching.files_with(snapshot, [each for each in meant if isinstance(each, searching.Word)])
    named = [each for each in meant if isinstance(each, str)]
    texts, refused = snapshot.read(
        named + [path for each in holders.values() for path in searching.first_files(each)]
    )
    found = []
    for need, each in zip(needs, meant, strict=True):
        if isinstance(each, searching.Word):
            each = _uses(each, holders[each.text], texts)
        elif isinstance(each, str):
            each = _Found(refused[each]) if each in refused else _lines(each, texts[each], need, limit)
        found.append(each)
    return found


def _meaning(snapshot: Snapshot, need: Need, limit: int) -> str | searching.Word | _Found:
    """The path of a tracked file, a word to search for, or what can be answered at once."""
    entries, path = snapshot.entries, posixpath.normpath(need.what)
    if path in entries:
        return path
    parts = path.split("/")
    if parts[0] in ("", "..", "~"):
        return _Found("it leads outside the repository, whose paths start at its top")
    if not exclusions.VERSION_CONTROL_FOLDERS.isdisjoint(map(str.lower, parts)):
        return _Found(exclusions.VERSION_CONTROL)
    if above := next((each for end in range(len(parts)) if (each := "/".join(parts[:end])) in entries), None):
        return _Found(f"it leads through {snapshot.barred(above) or 'a file'}")
    if path.isidentifier() and need.first is None and not need.what.endswith("/"):
        return searching.Word(need.what)
    folder = "" if path == "." else f"{path}/"
    if inside := [each for each in entries if each.startswith(folder)]:
        rows = outline(snapshot, inside, limit // 3).splitlines(keepends=True)
        return _Found(f"a folder of {count(len(inside), 'file')}", [_Row(row) for row in rows])
    if alike := [each for each in entries if each.endswith(f"/{path}")]:
        return _Found(f"it could be {_shown(some_of(alike, 6))}") if alike[1:] else alike[0]
    in_scope = path.startswith(snapshot.repository.scope)
    if need.first is not None or (in_scope and os.path.lexists(snapshot.git.folder / path)):
        return _Found(f"no such file is tracked {snapshot.repository.state}")
    return searching.Word(need.what)


def _lines(path: str, lines: list[str], need: Need, limit: int) -> _Found:
    first, last = need.first or 1, need.last or len(lines)
    if need.first and first == last:
        first, last = max(1, first - _AROUND_A_LINE), last + _AROUND_A_LINE
    if first > max(1, len(lines)):
        return _Found(f"{_shown(path)} has only {count(len(lines), 'line')}")
    numbers = islice(range(first, min(last, len(lines)) + 1), limit)
    return _Found(_shown(path), list(_numbered(path, lines, numbers)), len(lines))


def _uses(word: searching.Word, holders: list[str], texts: dict[str, list[str]]) -> _Found:
    first = searching.first_files(holders)
    rows, files = [], 0
    for path, numbers in searching.excerpts(word, {path: texts[path] for path in first if path in texts}):
        rows += [_Row(f"## {_shown(path)}\n"), *_numbered(path, texts[path], numbers)]
        files += 1
    if not rows:
        return _Found("no tracked file that may be read has this path or holds this text", ())
    return _Found(f"found in {'over ' * (len(holders) > len(first))}{count(files, 'file')}", rows)


def _numbered(path: str, lines: list[str], numbers: Iterable[int]) -> Iterator[_Row]:
    for number in numbers:
        line = lines[number - 1]
        yield _Row(
            f"{number}  {line[:_LONGEST_LINE]}{'…' * (len(line) > _LONGEST_LINE)}".rstrip() + "\n",
            path,
            number,
        )


def _shown(path: str) -> str:
    return one_line(path, 400)
