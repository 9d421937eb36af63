"""What is in view, and what the keys act on. Until the user moves, it follows what is worth seeing."""

from dataclasses import dataclass, field

from allheard.core.discussion.tasks import Task
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.pages.views import OF_A_TASK, View


@dataclass
class Cursor:
    view: View = "question"
    place: str | None = None
    following: bool = True
    picked: bool = False
    """The user chose the place, so the keys act on it."""
    skips: list[str] = field(default_factory=list)
    """The key of each skip is here, in order, undone or not."""

    def pick(self, place: str | None) -> None:
        self.place, self.following, self.picked = place, False, True
        if self.view not in (*OF_A_TASK, "diff"):
            self.view = "answer"

    def look_at(self, view: View, scene: Scene) -> None:
        self.view, self.following = view, False
        if view in OF_A_TASK and self.place is None:
            last = scene.discussion.voted_round
            task = self.target(scene) or (last.turns[0] if last and last.turns else None)
            self.place = task.key if task else next(iter(scene.discussion.tasks), None)

    def follow(self, scene: Scene) -> None:
        if not self.following:
            return
        first = scene.result.causes[0].tasks[0] if scene.inbox else None
        if first and first.kind.asks == "user" and scene.result.verdict.round is None:
            self.view, self.place = "answer", first.key  # Nothing starts until it is answered.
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

    def skipped(self, scene: Scene) -> Task | None:
        """An undo takes the selected skip, else the latest."""
        tasks = (scene.discussion.tasks.get(key or "") for key in (self.place, *reversed(self.skips)))
        return next((task for task in tasks if task and task.skipped), None)
