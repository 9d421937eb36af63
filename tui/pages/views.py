"""Which page each view shows, and searching all of them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from allheard.core.text import one_line
from allheard.tui.pages.course import diff_page, timeline_page
from allheard.tui.pages.question import question_page
from allheard.tui.pages.result import result_page, votes_page
from allheard.tui.pages.scene import Scene
from allheard.tui.pages.tasks import answer_page, attempts_page, prompt_page, source_page
from allheard.tui.reading.page import Page, note

View = Literal["answer", "attempts", "prompt", "question", "result", "diff", "votes", "timeline"]
VIEWS: tuple[View, ...] = get_args(View)
OF_A_TASK: tuple[View, ...] = ("answer", "attempts", "prompt")
_AROUND = 24


class Hit(NamedTuple):
    view: View
    place: str | None
    title: str
    block: int
    offset: int
    before: str
    after: str


def page_for(scene: Scene, view: View, place: str | None) -> Page:
    task = scene.discussion.tasks.get(place or "")
    match view:
        case "question":
            return question_page(scene)
        case "result":
            return result_page(scene)
        case "votes":
            return votes_page(scene)
        case "diff":
            return diff_page(scene.discussion, task.round if task else None)
        case "timeline":
            return timeline_page(scene.discussion)
    source = scene.sources.get(place or "")
    if source and source.text is not None and (view == "answer" or not task):
        return source_page(source)
    if task is None:
        return Page(None, view.capitalize(), [note("Nobody has been asked yet.")])
    if view == "answer":
        return answer_page(scene, task)
    return attempts_page(scene, task) if view == "attempts" else prompt_page(task)


def searchable(scene: Scene) -> list[tuple[View, str | None, Page]]:
    """The pages with text of their own. The others repeat what these hold."""
    discussion = scene.discussion
    places: list[tuple[View, str | None]] = [("question", None)]
    for task in discussion.tasks.values():
        views: tuple[View, ...] = ("answer", "attempts") if task.failures else ("answer",)
        places += ((view, task.key) for view in views)
    places += (("answer", place) for place, source in scene.sources.items() if not source.task)
    return [(view, place, page_for(scene, view, place)) for view, place in places]


def hits(pages: list[tuple[View, str | None, Page]], words: str) -> Iterator[Hit]:
    """Letter case does not matter."""
    pattern = re.compile(re.escape(words), re.IGNORECASE)
    for view, place, page in pages:
        for number, block in enumerate(page.blocks):
            for found in pattern.finditer(block.text):
                start, text = found.start(), block.text
                before = text[max(0, start - _AROUND) : start].rpartition("\n")[2]
                if len(before) == _AROUND:
                    before = f"…{before.partition(' ')[2] or before}"
                title = one_line(page.title.partition(" · ")[0] + " (attempts)" * (view == "attempts"))
                yield Hit(view, place, title, number, start, before, text[start : start + 200])
