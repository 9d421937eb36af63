"""These are the keys of the discussion screen, and the choice of them that its footer offers."""

from textual.binding import Binding, BindingType

from allheard.core.result.offers import OfferName
from allheard.tui.dashboard.keys import bind
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.views import View
from allheard.tui.dashboard.screens.discussion.cursor import Cursor

_RESCUES: tuple[OfferName, ...] = ("retry", "manual", "skip", "unskip", "another")


def _view(key: str, view: View, tooltip: str) -> Binding:
    return bind(f"view.{view}", key, f"view('{view}')", tooltip)


def _command(key: str, action: str, name: str, word: str, tooltip: str) -> Binding:
    return bind(f"discussion.{name}", key, f"{action}('{name}')", tooltip, word)


BINDINGS: list[BindingType] = [
    bind("finding.next", "right_square_bracket", "step(1)", "Go to the next finding", "next"),
    bind("finding.previous", "left_square_bracket", "step(-1)", "Go to the finding before"),
    bind("finding.dismiss", "D", "rule('dismiss')", "Dismiss the finding. Again: say why", "dismiss"),
    bind("finding.confirm", "C", "rule('confirm')", "Confirm that it blocks. Again: say why", "confirm"),
    bind("finding.open", "o", "open", "Open the line in $EDITOR", "open"),
    _command("ctrl+r", "steer", "resume", "resume", "Resume an interrupted discussion"),
    _command("r", "rescue", "retry", "retry", "Retry the selected question now"),
    _command("R", "steer", "retry_all", "retry all", "Retry all failed questions"),
    _command("c", "steer", "continue", "continue", "Continue without the missing, for this round"),
    _command("m", "rescue", "manual", "manual", "Answer the selected question by hand"),
    _command("s", "rescue", "skip", "skip", "Skip the selected question, and document the gap"),
    bind("discussion.unskip", "u", "undo", "Undo a skip, or your ruling on a finding", "undo"),
    _command("a", "rescue", "another", "ask another", "Ask another expert or model instead"),
    _command("t", "steer", "note", "note", "Tell the panel something for its next round"),
    bind("discussion.side", "i", "side", "Ask one expert a side question, or about a finding", "ask"),
    _command("x", "steer", "stop", "stop", "End the discussion with what it has"),
    _command("d", "steer", "decide", "decide", "Record your own decision"),
    _command("plus", "steer", "round", "round", "Run one more round"),
    _command("F", "steer", "follow_up", "follow-up", "Start a follow-up, or review the change again"),
    _command("p", "steer", "post", "post", "Post a review to its pull request, after a preview"),
    _view("1", "answer", "Show the selected answer, source or finding"),
    _view("2", "attempts", "Show the selected question's attempts and recovery steps"),
    _view("3", "prompt", "Show the prompt that was sent"),
    _view("4", "question", "Show the question, the panel and the sources"),
    _view("5", "result", "Show the result"),
    _view("6", "diff", "Show the change under review, or what a revision changed"),
    _view("7", "votes", "Show changed votes, conditions and the minority view"),
    _view("8", "timeline", "Show the timeline of calls, waits and failures"),
    bind("view.error", "e", "error", "Show the raw error of a failed question", "error"),
    bind("view.follow", "f", "follow", "Follow the discussion again"),
    bind("view.zoom", "z", "zoom", "Give the reader the whole screen"),
    bind("view.export", "w", "export", "Write the report to a file", "export"),
    bind("view.copy", "y", "copy", "Copy the selection, the page, or a finding as a task", "copy"),
    bind("view.search", "slash", "search", "Search this discussion", "search"),
    bind("view.next_pane", "tab", "pane(1)", "Go to the next pane"),
    bind("view.last_pane", "shift+tab", "pane(-1)", "Go to the pane before"),
    bind("view.back", "escape", "back", "Go back. The discussion keeps running"),
]


def applies(binding: Binding, scene: Scene) -> bool:
    if scene.is_review:
        return binding.id not in ("discussion.note", "discussion.round", "panes.left", "panes.right")
    return not (binding.id or "").startswith(("finding.", "discussion.post"))


def footer_keys(scene: Scene, cursor: Cursor, *, roomy: bool) -> set[str]:
    """The names are those of the keys that fit the moment. The others still act, or say why they cannot."""
    result, state, target = scene.result, scene.discussion.state, cursor.target(scene)
    finding = cursor.finding(scene)
    if finding and (cursor.picked or not scene.inbox):
        offered = (
            {"next", "side", "copy", "unskip"}
            if finding.ruling
            else {"next", "side", "copy", "dismiss", "confirm"}
        )
        offered -= {"next"} if len(scene.findings) == 1 else set()
        offered |= {"open"} if (file := scene.change.file_of(finding)) and file.path else set()
        more = {"search", "export", "follow_up", "post"} if state == "finished" else {"search", "stop"}
    elif scene.is_review and cursor.view == "diff":
        offered, more = {"search", "open", "copy"} | ({"next"} if scene.findings else set()), set()
    elif target and (target.skipped or target.failures or cursor.picked):
        offered = {name for name in _RESCUES if result.offer(name, target).allowed}
        if target.skipped:
            offered.discard("skip")
        elif result.offer("continue").allowed:
            offered.add("continue")
        if target.fault and target.fault.kind != "human" and not target.skipped and state != "interrupted":
            offered.add("error")
        more = {"search", "retry_all"} if "retry" in offered and not target.skipped else {"search"}
    elif state == "finished":
        offered, more = {"decide", "export", "copy", "follow_up"}, {"side", "search"}
        more |= {"post"} if result.offer("post").allowed else set()
        if cursor.to_undo(scene):
            offered.add("unskip")
        elif result.offer("round").allowed:
            offered.add("round")
    else:
        offered, more = {"side", "stop", "search"}, {"copy"}
        offered |= {"note"} if result.offer("note").allowed else set()
    return offered | ({"resume"} if state == "interrupted" else set()) | (more if roomy else set())
