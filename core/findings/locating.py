"""Finding the lines that a report is about. Models miscount, so its quotation outranks its line number."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from allheard.core.changes.diff import FileDiff, Line
from allheard.core.findings.report import Report

_TELLING = 8
"""A shorter piece of a quotation, such as `return`, could stand anywhere."""
_PIECES_TRIED = 8
_MARGIN = re.compile(r"^\s*(?:[+-]?\s*\d{1,9}(?:\s*[|:│]|(?![^\s+-])))?\s*[+-]?")
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_IGNORED = str.maketrans("", "", "\"'“”‘’`*")


class _Span(NamedTuple):
    file: "_File"
    first: int
    last: int
    removed: bool


class _Side:
    """A file's lines before or after the change, joined without spaces, so that one search spans lines."""

    def __init__(self, lines: list[Line], numbers: list[int]) -> None:
        self.lines, self.numbers = lines, numbers
        squeezed = [_squeezed(line.text) for line in lines]
        self.text, self.starts = "".join(squeezed), [0, *accumulate(map(len, squeezed))]
        self.first_changed = next((at for at, line in enumerate(lines) if line.sign != " "), 0)

    def find(self, piece: str, near: int | None) -> tuple[int, int] | None:
        """The indexes of the first and last line of the occurrence that is nearest to that line number."""
        aim = min(bisect_left(self.numbers, near), len(self.lines)) if near else self.first_changed
        offset = self.starts[aim]
        hits = self.text.find(piece, offset), self.text.rfind(piece, 0, offset + len(piece) - 1)
        spans = [(self._line_at(hit), self._line_at(hit + len(piece) - 1)) for hit in hits if hit >= 0]
        return min(spans, key=lambda span: max(span[0] - aim, aim - span[1], 0), default=None)

    def _line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


class _File:
    def __init__(self, diff: FileDiff) -> None:
        self.diff = diff

    @cached_property
    def sides(self) -> tuple[_Side, _Side]:
        """The side after the change comes first."""
        lines = [line for hunk in self.diff.hunks for line in hunk.lines()]
        new, old = [each for each in lines if each.new], [each for each in lines if each.old]
        after = _Side(new, [each.new or 0 for each in new])
        return after, _Side(old, [each.old or 0 for each in old]) if self.diff.removed else _Side([], [])

    def find(self, piece: str, near: int | None, removed: bool) -> _Span | None:
        side = self.sides[removed]
        if not (found := side.find(piece, near)):
            return None
        lines = side.lines[found[0] : found[1] + 1]
        gone = [line.old or 0 for line in lines if line.sign == "-"]
        if removed:
            return _Span(self, gone[0], gone[-1], True) if gone else None
        return _Span(self, side.numbers[found[0]], side.numbers[found[1]], False)

    def at(self, first: int, last: int) -> _Span | None:
        """The part of this range that the change shows. The panel sees no numbers on removed lines."""
        numbers = self.sides[0].numbers
        shown = numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]
        return _Span(self, shown[0], shown[-1], False) if shown else None


def locate(reports: Sequence[Report], material: Sequence[FileDiff]) -> list[Report]:
    """The same reports, each at its true place if it has one. Prose is one file, which may have no path."""
    files = [*map(_File, material)]
    by_name: dict[str, list[_File]] = {}
    for file in files:
        for name in {_parts(file.diff.path)[-1], _parts(file.diff.old_path)[-1]}:
            by_name.setdefault(name, []).append(file)
    is_prose = len(files) == 1 and not material[0].path
    located = []
    for report in reports:
        named = files if is_prose or not report.path else _named(report.path, by_name)
        # A line number says nothing where it is unclear which file it is in.
        is_clear = len({each.diff.path for each in named}) == 1 and not (is_prose and "." in report.path)
        span = _by_quotation(report, named, files) if named else None
        if not span and is_clear and report.line:
            spans = (file.at(report.line, report.end_line or report.line) for file in reversed(named))
            span = next(filter(None, spans), None)
        if span:
            end = span.last if span.last > span.first else None
            place = {
                "path": span.file.diff.path,
                "line": span.first,
                "end_line": end,
                "removed": span.removed,
            }
            located.append(replace(report, located=True, **place))
        else:
            located.append(
                replace(report, path=named[0].diff.path if is_clear and report.path else report.path)
            )
    return located


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path.casefold()) if part not in ("", ".")] or [""]


def _named(path: str, by_name: dict[str, list[_File]]) -> list[_File]:
    """A voter may leave folders out, or put `b/` or the root of a checkout in front."""
    given = _parts(path)
    files = by_name.get(given[-1], [])
    for name in (path, re.sub(r"^[ab.]/", "", path)):
        if exact := [file for file in files if file.diff.path == name]:
            return exact

    def fits(real: list[str]) -> bool:
        is_rooted = given[0] in ("a", "b") or path.startswith("/") or len(real) > 1
        return real[-len(given) :] == given or (is_rooted and given[-len(real) :] == real)

    return [file for file in files if fits(_parts(file.diff.path)) or fits(_parts(file.diff.old_path))]


def _squeezed(text: str) -> str:
    return "".join(text.split()).translate(_IGNORED)


def _by_quotation(report: Report, named: list[_File], everywhere: list[_File]) -> _Span | None:
    if not report.quote:
        return None
    lines = report.quote.split("\n")
    bare = [_MARGIN.sub("", line) for line in lines]
    wholes = [each for each in dict.fromkeys(_squeezed("".join(way)) for way in (lines, bare)) if each]
    pieces = [_squeezed(piece) for line in bare for piece in _ELLIPSIS.split(line)]
    telling = sorted({each: None for each in pieces if len(each) >= _TELLING}, key=len, reverse=True)
    sides = (True, False) if all(line.lstrip().startswith("-") for line in lines) else (False, True)

    def search(files: list[_File], sought: list[str]) -> Iterator[_Span]:
        for removed in sides:
            for piece in sought:
                spans = [span for file in files if (span := file.find(piece, report.line, removed))]
                near = [span for span in spans if span.first - 1 <= (report.line or -1) <= span.last + 1]
                if len(piece) < _TELLING:
                    spans = [span for span in spans if span.file.sides[removed].text.count(piece) == 1]
                if near or len({span.file.diff.path for span in spans}) == 1:
                    yield (near or spans)[-1]

    if whole := next(search(named, wholes), None):
        return whole
    if anchor := next(search(named, telling[:_PIECES_TRIED]), None):
        reach = len(lines) + 2
        others = (anchor.file.find(piece, anchor.first, anchor.removed) for piece in telling[:_PIECES_TRIED])
        close = [span for span in others if span and abs(span.first - anchor.first) <= reach]
        return anchor._replace(first=min(each.first for each in close), last=max(each.last for each in close))
    # The voter named one file of the change and quoted another.
    long = [each for each in wholes if len(each) >= 3 * _TELLING]
    return next(search(everywhere, long), None) if len(named) < len(everywhere) else None
