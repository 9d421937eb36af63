"""The difference between two versions of a text, in time that grows with their length."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from allheard.core.discussion.replies.positions import without_marker
from allheard.core.discussion.state import Discussion

_DEPTH = 4
_MARKED_CHARACTERS = 200_000


class VersionLine(NamedTuple):
    kind: Literal["same", "removed", "added", "gap"]
    text: str
    """For a gap, how many lines it leaves out."""
    changed: tuple[tuple[int, int], ...] = ()
    """The start and end of each changed run of words, in a line that was edited rather than replaced."""


def proposal_diff(discussion: Discussion, round_: int, *, context: int | None = 2) -> list[VersionLine]:
    """It compares this round's version with the one before. Equal or missing versions give nothing."""
    versions = [discussion.proposal(each) for each in discussion.rounds[:round_]]
    earlier = [text for text in versions[:-1] if text is not None]
    if not earlier or len(versions) < round_ or versions[-1] is None:
        return []
    return text_diff(without_marker(earlier[-1]), without_marker(versions[-1]), context=context)


def text_diff(old: str, new: str, *, context: int | None = 2) -> list[VersionLine]:
    """`context` is the number of unchanged lines kept around a change. None keeps all."""
    if old == new:
        return []
    before, after = old.split("\n"), new.split("\n")
    mark = len(old) + len(new) <= _MARKED_CHARACTERS
    lines: list[VersionLine] = []
    done_before = done_after = 0
    for at_before, at_after in [*_matches(before, after), (len(before), len(after))]:
        if (at_before, at_after) != (done_before, done_after):
            lines += _replacement(before[done_before:at_before], after[done_after:at_after], mark)
        if at_before < len(before):
            lines.append(VersionLine("same", before[at_before]))
        done_before, done_after = at_before + 1, at_after + 1
    return lines if context is None else list(_with_gaps(lines, context))


def _matches(old: list[str], new: list[str], depth: int = _DEPTH) -> Iterator[tuple[int, int]]:
    """Patience diff, since difflib's time is quadratic or worse: anchor on what is unique to both sides."""
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    yield from ((at, at) for at in range(head))
    old_end, new_end = len(old) - tail, len(new) - tail
    if depth and head + tail < shorter and (anchors := _anchors(old[head:old_end], new[head:new_end])):
        left = right = head
        for a, b in [*((head + a, head + b) for a, b in anchors), (old_end, new_end)]:
            if a > left and b > right:
                yield from ((left + x, right + y) for x, y in _matches(old[left:a], new[right:b], depth - 1))
            if a < old_end:
                yield a, b
            left, right = a + 1, b + 1
    yield from ((old_end + at, new_end + at) for at in range(tail))


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run of items that occur once in each, in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {item: at for at, item in enumerate(new) if in_new[item] == 1 == in_old[item] and item.strip()}
    pairs = [(at, places[item]) for at, item in enumerate(old) if item in places]
    tops: list[int] = []
    heights = []
    for _, place in pairs:
        height = bisect_left(tops, place)
        tops[height : height + 1] = [place]
        heights.append(height)
    run: list[tuple[int, int]] = []
    for pair, height in zip(reversed(pairs), reversed(heights), strict=True):
        if height == len(tops) - 1 - len(run):
            run.append(pair)
    return run[::-1]


def _replacement(old: list[str], new: list[str], mark: bool) -> list[VersionLine]:
    removed = [VersionLine("removed", line) for line in old]
    added = [VersionLine("added", line) for line in new]
    for at in range(min(len(old), len(new)) if mark else 0):
        before, after = re.findall(r"\w+|\W", old[at]), re.findall(r"\w+|\W", new[at])
        kept = list(_matches(before, after))
        if len(kept) * 2 > min(len(before), len(after)):
            removed[at] = removed[at]._replace(changed=_runs(before, {a for a, _ in kept}))
            added[at] = added[at]._replace(changed=_runs(after, {b for _, b in kept}))
    return removed + added


def _runs(words: list[str], kept: set[int]) -> tuple[tuple[int, int], ...]:
    offsets = [0, *accumulate(map(len, words))]
    runs = (list(run) for same, run in groupby(range(len(words)), kept.__contains__) if not same)
    return tuple((offsets[run[0]], offsets[run[-1] + 1]) for run in runs)


def _with_gaps(lines: list[VersionLine], context: int) -> Iterator[VersionLine]:
    runs = [list(run) for _, run in groupby(lines, lambda line: line.kind == "same")]
    for run in runs:
        head, tail = context * (run is not runs[0]), context * (run is not runs[-1])
        left_out = len(run) - head - tail
        if run[0].kind == "same" and left_out > 1:
            run = [*run[:head], VersionLine("gap", f"{left_out:,} unchanged lines"), *run[len(run) - tail :]]
        yield from run
