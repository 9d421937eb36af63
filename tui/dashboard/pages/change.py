"""These pages show what is under review, a file at a time, with the findings at their lines."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec.structs import replace

from allheard.core.surface import FileDiff, Finding, Hunk, Line, files_of
from allheard.core.text import one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.reading.listing import GutterMark, Listing, stretches
from allheard.tui.dashboard.reading.page import MUTED, Block, Page, note

_LONGEST_RANGE = 30


class ShownFile:
    """A file of the change is cut into stretches when it is first shown."""

    def __init__(self, number: int, diff: FileDiff) -> None:
        self.place, self.diff, self.path = f"file-{number}", diff, diff.path

    @cached_property
    def stretches(self) -> list[tuple[Hunk, Hunk]]:
        """Each comes with the hunk that it is part of."""
        return [(hunk, stretch) for hunk in self.diff.hunks for stretch in stretches(hunk)]

    @cached_property
    def digits(self) -> int:
        last = self.stretches[-1][1] if self.stretches else None
        return len(str(max(last.old_start, last.new_start) + last.body.count("\n"))) if last else 1

    @cached_property
    def unmarked(self) -> tuple[list[Block], list[int]]:
        """These are the blocks of its page, and the index of each stretch among them."""
        blocks, places, before = list(_about(self.diff)), [], None
        gap = f"{'⋯':>{self.digits + 1}}   "
        for hunk, stretch in self.stretches:
            if hunk is not before and (before or hunk.new_start > 1):
                blocks.append(Block(gap + hunk.heading, style=MUTED, tight=True))
            before = hunk
            places.append(len(blocks))
            blocks.append(Block(stretch.body, tight=True, listing=Listing(self.path, stretch, self.digits)))
        return blocks, places

    def stretch_at(self, line: int, removed: bool) -> int:
        starts = bisect_right(
            self.stretches, line, key=lambda each: each[1].old_start if removed else each[1].new_start
        )
        return max(0, starts - 1)

    def line_at(self, number: int, removed: bool) -> Line | None:
        lines = self.stretches[self.stretch_at(number, removed)][1].lines() if self.stretches else ()
        return next((line for line in lines if (line.old if removed else line.new) == number), None)


class ShownChange:
    def __init__(self, text: str, name: str) -> None:
        self.files = {
            file.place: file for file in (ShownFile(*each) for each in enumerate(files_of(text, name), 1))
        }
        self._by_path: dict[str, list[ShownFile]] = {}
        for file in self.files.values():
            self._by_path.setdefault(file.path, []).append(file)
        if len(self.files) == 1:  # In a text, a finding need not name the file.
            self._by_path[""] = [*self.files.values()]

    def file_of(self, finding: Finding) -> ShownFile | None:
        """A series of patches may change one path several times, and the last that has the line is meant."""
        if not finding.best.located:
            return None
        *earlier, last = self._by_path.get(finding.best.path or "", [None])
        if not earlier:
            return last
        return next(
            (
                file
                for file in (last, *earlier[::-1])
                if file and file.line_at(finding.best.line or 0, finding.best.removed)
            ),
            last,
        )


shown_change = lru_cache(maxsize=2)(ShownChange)


def mark_of(finding: Finding, selected: Finding | None = None) -> GutterMark:
    best = finding.best
    line = best.line or 0
    end = min(max(line, best.end_line or 0), line + _LONGEST_RANGE)
    sign = signs.of_finding(finding)
    return GutterMark(
        line, end, best.removed, sign, finding.id, one_line(best.title, 400), finding is selected
    )


def file_page(file: ShownFile, findings: Sequence[Finding], selected: Finding | None) -> Page:
    blocks, places = file.unmarked
    blocks, anchor = [*blocks], None
    for mark in (mark_of(finding, selected) for finding in findings):
        first, last = (file.stretch_at(line, mark.removed) for line in (mark.line, mark.end_line))
        for at in places[first : last + 1]:
            if listing := blocks[at].listing:
                blocks[at] = blocks[at]._replace(listing=listing._replace(marks=(*listing.marks, mark)))
            if mark.selected and not anchor:
                anchor = at, mark.opening
    return Page(
        file.place, file.path or "The text", blocks or [note("No line of it changed.")], anchor=anchor
    )


def code_around(file: ShownFile, finding: Finding, context: int) -> list[Block]:
    """So many lines of context stand on either side of the finding's own."""
    mark = mark_of(finding, finding)
    at = file.stretch_at(mark.line, mark.removed)
    near = [part for hunk, part in file.stretches[max(0, at - 1) : at + 2] if hunk is file.stretches[at][0]]
    if not near:
        return []
    joined = replace(near[0], body="".join(part.body for part in near))
    if not (rows := [row for row, line in enumerate(joined.lines()) if mark.covers(line)]):
        return []
    shown = slice(max(0, rows[0] - context), min(rows[-1], rows[0] + 2 * context) + 1 + (context + 1) // 2)
    return [Block("", listing=Listing(file.path, joined, file.digits, (mark,), shown))]


def _about(diff: FileDiff) -> Iterator[Block]:
    if diff.status in ("renamed", "copied"):
        yield note(f"It was {diff.status} from {diff.old_path}.")
    if diff.is_binary:
        yield note("It is a binary file.", tight=True)
