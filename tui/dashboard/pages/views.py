"""Which page each view shows."""

from typing import Literal, get_args

from allheard.tui.dashboard.pages.change import file_page
from allheard.tui.dashboard.pages.course import diff_page, timeline_page
from allheard.tui.dashboard.pages.finding import finding_page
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
        case "diff" if scene.is_review:
            return _change_page(scene, place)
        case "diff":
            return diff_page(scene.discussion, task.round if task else None)
        case "timeline":
            return timeline_page(scene.discussion)
    if finding := scene.findings.get(place or ""):
        return finding_page(scene, finding)
    source = scene.sources.get(place or "")
    if source and source.text is not None and (view == "answer" or not task):
        return source_page(source)
    if task is None:
        return Page(None, view.capitalize(), [note("Nobody has been asked yet.")])
    if view == "answer":
        return answer_page(scene, task)
    return attempts_page(scene, task) if view == "attempts" else prompt_page(task)


def _change_page(scene: Scene, place: str | None) -> Page:
    shown = scene.file_at(place) or ""
    if left_out := scene.left_out.get(shown):
        return Page(shown, left_out.path, [note(f"The panel got only its name: {left_out.why}")])
    if not (file := scene.change.files.get(shown)):
        return Page(None, "Change", [note("There is no text.")])
    return file_page(file, scene.findings_in.get(shown, []), scene.findings.get(place or ""))
