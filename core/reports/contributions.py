"""What each seat and model added to the reviews. These are counts and no ranking, since checkers err too."""

from typing import NamedTuple

from msgspec import Struct, field

from allheard.core.discussion.cost import Cost
from allheard.core.discussion.state import Discussion
from allheard.core.findings.finding import Finding

HEADS = ("reviews", "raised", "alone", "held", "refuted", "dismissed", "cost")
LEGEND = (
    "Alone: nobody else raised it. Held: of those, others or you upheld it, or it was fixed. "
    "These are counts and no ranking, since checkers err too."
)


class Contribution(Struct):
    name: str
    reviews: int = 0
    raised: int = 0
    alone: int = 0
    alone_and_held: int = 0
    refuted: int = 0
    dismissed: int = 0
    cost: Cost = field(default_factory=Cost)
    """It covers all its calls in these reviews, the checks and the failed ones too."""

    @property
    def cells(self) -> list[str]:
        """They stand under `HEADS`."""
        counts = (self.reviews, self.raised, self.alone, self.alone_and_held, self.refuted, self.dismissed)
        return [*(f"{each:,}" for each in counts), str(self.cost).removeprefix("cost ")]


class _Reviewed(NamedTuple):
    started: float
    id: str
    follows: tuple[str, ...]
    findings: list[Finding]


class Contributions:
    def __init__(self) -> None:
        self._experts: dict[str, Contribution] = {}
        self._models: dict[str, Contribution] = {}
        self._reviews: list[_Reviewed] = []

    def add(self, review: Discussion) -> None:
        """Other discussions have no findings, so they would add cost and nothing to set against it."""
        if review.setup.mode != "review" or not review.setup.answers_objections:
            return
        calls = [(task, each) for task in review.tasks.values() for each in task.attempts if each.was_call]
        calls = [(task, each) for task, each in calls if task.kind.asks == "expert"]
        for rows, named in (
            (self._experts, [(task.expert, attempt.usage) for task, attempt in calls]),
            (self._models, [(attempt.model, attempt.usage) for _, attempt in calls]),
        ):
            for name in dict(named):
                _row(rows, name).reviews += 1
            for name, usage in named:
                if usage:
                    rows[name].cost.add(usage)
        self._reviews.append(
            _Reviewed(review.started, review.id, review.setup.follows, [*review.findings.values()])
        )

    def by_expert_and_model(self) -> tuple[list[Contribution], list[Contribution]]:
        """Call it once, after the last `add`. The rows come in the order of their names."""
        for course in self._courses():
            _credit(self._experts, {raised.expert for raised in course[0].reports}, course)
            _credit(self._models, {raised.model for raised in course[0].reports}, course)
        experts, models = ([rows[name] for name in sorted(rows)] for rows in (self._experts, self._models))
        return experts, models

    def _courses(self) -> list[list[Finding]]:
        """Each is one finding as it stood in every review that it was carried through. So it counts once."""
        courses: list[list[Finding]] = []
        known: dict[tuple[str, int], list[Finding]] = {}
        for _, name, follows, findings in sorted(self._reviews, key=lambda review: review.started):
            for finding in findings:
                if finding.since == "new":
                    courses.append(course := [])
                else:
                    course = next(
                        (known[key] for each in follows if (key := (each, finding.number)) in known), []
                    )
                course.append(finding)
                known[name, finding.number] = course
        return courses


def _row(rows: dict[str, Contribution], name: str) -> Contribution:
    return rows.setdefault(name, Contribution(name))


def _credit(rows: dict[str, Contribution], names: set[str], course: list[Finding]) -> None:
    alone, fixed = len(names) == 1, any(each.since == "fixed" for each in course)
    standing = "" if fixed else course[-1].standing
    upheld = standing not in ("refuted", "dismissed") and any(
        f.standing in ("blocks", "agreed") for f in course
    )
    for row in (_row(rows, name) for name in names):
        row.raised += 1
        row.alone += alone
        row.alone_and_held += alone and (fixed or upheld)
        row.refuted += standing == "refuted"
        row.dismissed += standing == "dismissed"
