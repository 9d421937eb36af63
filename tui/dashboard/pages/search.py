"""Searching the pages of a discussion, a slice at a time, so that keys and answers go on meanwhile."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from allheard.core.text import one_line
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.views import View, page_for
from allheard.tui.dashboard.reading.page import Page

MOST_HITS = 500
SLICE = 250_000
"""So many characters take about a millisecond. A thread would not help: a search holds the GIL."""
_AROUND = 24


class Searched(NamedTuple):
    view: View
    place: str | None
    page: Page


class Hit(NamedTuple):
    view: View
    place: str | None
    title: str
    block: int
    offset: int
    before: str
    after: str


def searchable(scene: Scene) -> list[Searched]:
    """These pages have text of their own. The others repeat what these hold."""
    places: list[tuple[View, str | None]] = [("question", None)]
    for task in scene.discussion.tasks.values():
        views: tuple[View, ...] = ("answer", "attempts") if task.failures else ("answer",)
        places += ((view, task.key) for view in views)
    if scene.is_review:
        places += (("diff", place) for place in scene.change.files)
    places += (("answer", place) for place, source in scene.sources.items() if not source.task)
    return [Searched(view, place, page_for(scene, view, place)) for view, place in places]


async def hits(pages: Sequence[Searched], words: str) -> list[Hit]:
    """The search ends at `MOST_HITS`. Letter case does not matter."""
    pattern, found, unbroken = re.compile(re.escape(words), re.IGNORECASE), list[Hit](), 0
    for searched, number, text, start in _slices(pages) if words else ():
        # A match belongs to the slice that it starts in.
        for match in pattern.finditer(text, start, start + SLICE + len(words) - 1):
            found.append(_hit(searched, number, text, match.start()))
            if len(found) == MOST_HITS:
                return found
        if (unbroken := unbroken + min(SLICE, len(text) - start)) >= SLICE:
            unbroken = 0
            await asyncio.sleep(0)
    return found


def _slices(pages: Sequence[Searched]) -> Iterator[tuple[Searched, int, str, int]]:
    for searched in pages:
        for number, block in enumerate(searched.page.blocks):
            for start in range(0, len(block.text), SLICE):
                yield searched, number, block.text, start


def _hit(searched: Searched, block: int, text: str, start: int) -> Hit:
    view, place, page = searched
    before = text[max(0, start - _AROUND) : start].rpartition("\n")[2]
    if len(before) == _AROUND:
        before = f"…{before.partition(' ')[2] or before}"
    title = one_line(page.title.partition(" · ")[0] + " (attempts)" * (view == "attempts"))
    return Hit(view, place, title, block, start, before, text[start : start + 200])
