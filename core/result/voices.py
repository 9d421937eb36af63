"""Who said what: dissent, the minority, changed votes, and both sides of a conflict."""

from itertools import pairwise
from typing import NamedTuple

from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.replies.citations import cited_sources
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.state import Discussion, Source
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import supports
from allheard.core.discussion.wording import latest_votes, opposing, source_note
from allheard.core.result.limitations import ended_in_conflict
from allheard.core.result.proposal import recommendation
from allheard.core.result.prose import reason_of, whole_sentences


class Voice(NamedTuple):
    expert: str
    round: int
    position: Position
    reason: str
    """It has whole sentences on one line, and is empty if the expert gave none."""
    note: str
    """It labels an answer by hand or by a stand-in, and is otherwise empty."""
    task: str
    """The key of its turn."""

    @property
    def who(self) -> str:
        return f"{self.expert} ({self.note})" if self.note else self.expert


class VoteChange(NamedTuple):
    before: Voice
    after: Voice
    """Its reason says why."""


class Conflict(NamedTuple):
    in_favour: list[Voice]
    against: list[Voice]
    sources_in_favour: list[Source]
    """What that side cites. A source's `grade` is a model's judgement, or None."""
    sources_against: list[Source]


class Votes(NamedTuple):
    all: list[Voice]
    """The votes of every round."""
    in_favour: list[Voice]
    against: list[Voice]
    """The last vote's opponents, the strongest first. Conditions count only in a strict review."""
    conflict: Conflict | None
    """Both sides, where the discussion ended with E204. The lead speaks for its proposal."""

    @property
    def minority(self) -> list[Voice]:
        return self.in_favour if len(self.in_favour) < len(self.against) else self.against

    @property
    def changes(self) -> list[VoteChange]:
        by_expert: dict[str, list[Voice]] = {}
        for voice in self.all:
            by_expert.setdefault(voice.expert, []).append(voice)
        pairs = (VoteChange(*pair) for voices in by_expert.values() for pair in pairwise(voices))
        changed = [pair for pair in pairs if pair.before.position != pair.after.position]
        return sorted(changed, key=lambda change: change.after.round)


def voices_of(turns: list[Task]) -> list[Voice]:
    """A turn without a position has no voice."""
    return [
        Voice(turn.expert, turn.round, turn.position, reason_of(turn), source_note(turn), turn.key)
        for turn in turns
        if turn.position
    ]


def is_vote(discussion: Discussion, turn: Task) -> bool:
    """What was said in a round before it had a proposal is no vote. Only an import has such turns."""
    if discussion.setup.origin != "import" or discussion.setup.mode == "review":
        return True
    lead = discussion.rounds[turn.round - 1].lead
    return bool(lead and lead.answered_at is not None and lead.answered_at <= (turn.answered_at or 0))


def votes_of(discussion: Discussion, verdict: Verdict) -> Votes:
    turns = (turn for round_ in discussion.rounds for turn in round_.votes.values())
    voices = voices_of([each for each in turns if is_vote(discussion, each)])
    round_, strict = discussion.voted_round, discussion.setup.strict
    last = latest_votes(round_) if round_ else []
    voices += voices_of([task for task in last if not task.is_turn])
    in_favour = [turn for turn in last if supports(turn.position, strict)]
    against = opposing(discussion, round_) if round_ else []
    conflict = None
    if round_ and ended_in_conflict(discussion, verdict):
        lead = [round_.lead] if round_.lead else []
        proposes = whole_sentences(recommendation(discussion), 2000)
        conflict = Conflict(
            [*(voice._replace(reason=proposes) for voice in voices_of(lead)), *voices_of(in_favour)],
            voices_of(against),
            _cited(discussion, lead + in_favour),
            _cited(discussion, against),
        )
    return Votes(voices, voices_of(in_favour), voices_of(against), conflict)


def _cited(discussion: Discussion, turns: list[Task]) -> list[Source]:
    if not discussion.sources:
        return []
    numbers = {number for turn in turns if turn.answer for number in cited_sources(turn.answer.text)}
    return [source for number, source in discussion.sources.items() if number in numbers]
