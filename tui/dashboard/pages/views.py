"""Which page each view shows."""

from typing import Literal, get_args

from allheard.tui.dashboard.pages.course import diff_page, timeline_page
from allheard.tui.dashboard.pages.question import question_page
from allheard.tui.dashboard.pages.result import result_page, votes_page
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.tasks import answer_page, attempts_page, prompt_page, source_page
from allheard.tui.dashboard.reading.page import Page, note

View = Literal["answer", "attempts", "prompt", "question", "result", "diff", "votes", "timeline"]
VIEWS: tuple[View, ...] = get_args(View)
OF_A_TASK: tuple[View, ...] = ("answer", "attempts", "prompt")


def page_for(scene: Scene, view: View, place: str | None) -> Page:
    task = scene.discussion.tasks.get(place or "")
    match view:
        case "question":
            return question_page(scene)
        case "result":
            return result_page(scene.result)
        case "votes":
            return votes_page(scene.result)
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
