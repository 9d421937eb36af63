"""A discussion in brief, for lists. It is stored, so it holds no prose."""

from typing import Literal

from msgspec import Struct

from allheard.core.discussion.events import StopReason
from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.setup import Mode, Origin
from allheard.core.discussion.state import Discussion, State
from allheard.core.discussion.wording import decision_word
from allheard.core.text import count


class Summary(Struct, frozen=True):
    id: str
    title: str
    state: State
    stopped_by: StopReason | None
    mode: Mode
    origin: Origin
    verdict: Verdict
    round: int
    rounds_allowed: int
    open_questions: int
    needs_you: bool
    """An open question is past automatic recovery, or a finding is unsettled."""
    cost: float
    started: float
    updated: float
    decided: Literal["accept", "reject"] | None = None
    """The user's own decision."""
    substitutes: int = 0
    """How many turns of the last vote a stand-in or the user answered."""
    unsettled: int = 0
    """So many findings wait for the user to dismiss or confirm them."""
    by_hand: int = 0
    """So many of the substitutes were the user."""

    @property
    def word(self) -> str:
        """What a list says of it. The user's decision comes first, since a column may cut the rest."""
        word = decision_word(self.verdict) if self.state == "finished" else self.state
        if self.decided:
            word = f"You {self.decided}ed ({word.lower()})"
        stand_ins = self.substitutes - self.by_hand
        notes = [count(stand_ins, "stand-in")] * bool(stand_ins) + [f"{self.by_hand} by hand"] * bool(
            self.by_hand
        )
        return ", ".join([word, *notes])


def summary_of(discussion: Discussion, verdict: Verdict) -> Summary:
    still_open = [task for task in discussion.tasks.values() if task.standing == "open"]
    unsettled = 0 if discussion.state == "running" or discussion.decision else len(verdict.unsettled)
    return Summary(
        discussion.id,
        discussion.setup.title,
        discussion.state,
        discussion.stopped_by,
        discussion.setup.mode,
        discussion.setup.origin,
        verdict,
        len(discussion.rounds),
        discussion.rounds_allowed,
        len(still_open),
        bool(unsettled) or any(task.escalated for task in still_open),
        discussion.spent,
        discussion.started,
        discussion.updated,
        discussion.decision.choice if discussion.decision else None,
        sum(turn.source != "expert" for turn in voted.turns) if (voted := discussion.voted_round) else 0,
        unsettled,
        sum(turn.source == "manual" for turn in voted.turns) if voted else 0,
    )
