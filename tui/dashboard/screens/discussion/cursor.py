"""What is in view, and what the keys act on. Until the user moves, it follows what is worth seeing."""

from dataclasses import dataclass, field

from allheard.core.surface import Finding, Task
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.views import OF_A_TASK, View
from allheard.tui.dashboard.routes import UNSETTLED


@dataclass
class Cursor:
    view: View = "question"
    place: str | None = None
    following: bool = True
    picked: bool = False
    """The user chose the place, so the keys act on it."""
    in_inbox: bool = False
    """The place was reached through the list of failed questions, which then keeps the keys."""
    undoable: list[str] = field(default_factory=list)
    """Each skipped task and each finding that was ruled on is here, in order, undone or not."""
    pinned: dict[str, int] = field(default_factory=dict)
    """A finding that the user rules on keeps its line, or the list would move under the cursor."""

    def pick(self, place: str | None) -> None:
        self.place, self.following, self.picked = place, False, True
        if self.view not in (*OF_A_TASK, "diff"):
            self.view = "answer"

    def select(self, place: str, scene: Scene) -> None:
        """In a review the view follows the kind of place."""
        if place in scene.findings or (scene.is_review and self.view == "diff"):
            self.view = "answer"
        if scene.is_review and (place in scene.change.files or place in scene.left_out):
            self.view = "diff"
        self.pick(place)

    def look_at(self, view: View, scene: Scene) -> None:
        self.view, self.following = view, False
        if view == "diff" or self.place in scene.discussion.tasks or self.place in scene.sources:
            return
        finding = scene.findings.get(self.place or "")
        if view not in OF_A_TASK:
            self.place = finding.id if finding else None
        elif view == "answer" and scene.findings:
            self.place = (finding or self._first_finding(scene)).id
        else:
            last = scene.discussion.voted_round
            raiser = (
                scene.discussion.latest_turn(finding.reports[0].expert)
                if finding and finding.reports
                else None
            )
            task = raiser or self.target(scene) or (last.turns[0] if last and last.turns else None)
            self.place = task.key if task else next(iter(scene.discussion.tasks), None)

    def finding(self, scene: Scene) -> Finding | None:
        """The selected finding counts only in a view that shows it."""
        return scene.findings.get(self.place or "") if self.view in ("answer", "diff") else None

    def order(self, scene: Scene) -> list[str]:
        order = [name for name in scene.findings if name not in self.pinned]
        for name, line in sorted(self.pinned.items(), key=lambda each: each[1]):
            order.insert(line, name)
        return order

    def step(self, scene: Scene, by: int) -> None:
        """The next finding follows the last. In the view of the change they come by file and line."""
        order = self.order(scene)
        if self.view == "diff" and scene.findings_in:
            by_file = (scene.findings_in.get(place, []) for place in scene.change.files)
            order = [
                each.id for found in by_file for each in sorted(found, key=lambda one: one.best.line or 0)
            ]
        else:
            self.view = "answer"
        if self.place in order:
            self.pick(order[(order.index(self.place) + by) % len(order)])
        else:
            here = {each.id for each in scene.findings_in.get(self.place or "", [])}
            self.pick(next((name for name in order[::by] if name in here), order[::by][0]))

    def _first_finding(self, scene: Scene) -> Finding:
        return next(iter(scene.findings_in.get(self.place or "") or scene.findings.values()))

    def follow(self, scene: Scene) -> None:
        if self.place == UNSETTLED:
            self.place = next(iter(scene.result.verdict.unsettled), None)
            self.following = self.place is None
        if not self.following:
            return
        first = scene.result.causes[0].tasks[0] if scene.inbox else None
        if first and first.kind.asks == "user" and scene.result.verdict.round is None:
            self.view, self.place = "answer", first.key  # Nothing starts until it is answered.
        elif scene.findings:
            self.view, self.place = "answer", self.order(scene)[0]
        elif scene.discussion.state != "running":
            self.view, self.place = "result", None
        elif place := self._worth_seeing(scene):
            self.view, self.place = "answer", place
        else:
            self.view, self.place = "question", None

    def _worth_seeing(self, scene: Scene) -> str | None:
        tasks = scene.discussion.tasks
        arriving = [key for key, live in scene.streams.items() if live.text or live.thinking]
        if arriving:
            return self.place if self.place in arriving else arriving[0]
        if scene.inbox and not any(task.running for task in tasks.values()):
            return scene.causes[0][0]
        # Some programs give their answer in one piece, and it is never seen arriving.
        said = [task for task in tasks.values() if task.answer and task.kind.is_speech]
        latest = max(reversed(said), key=lambda task: task.answered_at or 0, default=None)
        return latest.key if latest else None

    def target(self, scene: Scene) -> Task | None:
        """Keys act on the unanswered question picked, else the first failed one, else the one in view."""
        tasks = scene.discussion.tasks
        selected = tasks.get(self.place or "")
        if selected and (selected.answer or selected.withdrawn):
            selected = None
        if selected and self.picked:
            return selected
        return scene.discussion.task(scene.inbox[0].id) if scene.inbox else selected

    def to_undo(self, scene: Scene) -> Task | Finding | None:
        """An undo takes the selected skip or ruling, else the latest."""
        for place in (self.place or "", *reversed(self.undoable)):
            if (task := scene.discussion.tasks.get(place)) and task.skipped:
                return task
            if (finding := scene.findings.get(place)) and finding.ruling:
                return finding
        return None
