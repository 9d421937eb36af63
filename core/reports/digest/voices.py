"""Who said what: dissent, the minority, changed votes, and both sides of a conflict."""

from itertools import pairwise
from typing import NamedTuple

from allheard.core.discussion.limitations import limitations_of
from allheard.core.discussion.replies.citations import cited_sources
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.state import Discussion, Source
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import supports, verdict_of
from allheard.core.discussion.wording import opposing, source_note
from allheard.core.reports.digest.opening import recommendation
from allheard.core.reports.digest.prose import reason_of, whole_sentences


class Voice(NamedTuple):
    expert: str
    round: int
    position: Position
    reason: str
    """Whole sentences on one line. Empty if the expert gave none."""
    note: str
    """The label of an answer by hand or by a stand-in, else empty."""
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


def voices_of(turns: list[Task]) -> list[Voice]:
    """Of the turns that have a position."""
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


def all_votes(discussion: Discussion) -> list[Voice]:
    turns = (turn for round_ in discussion.rounds for turn in round_.votes.values())
    return voices_of([turn for turn in turns if is_vote(discussion, turn)])


def strongest_dissent(discussion: Discussion) -> Voice | None:
    """The strongest vote against the last proposal. Conditions count only in a strict review."""
    return next(iter(voices_of(_sides(discussion)[1][:1])), None)


def minority(discussion: Discussion) -> list[Voice]:
    """The smaller side of the last vote: those against, unless they outnumber those in favour."""
    in_favour, against = _sides(discussion)
    return voices_of(in_favour if len(in_favour) < len(against) else against)


def vote_changes(discussion: Discussion) -> list[VoteChange]:
    by_expert: dict[str, list[Voice]] = {}
    for voice in all_votes(discussion):
        by_expert.setdefault(voice.expert, []).append(voice)
    pairs = (VoteChange(*pair) for voices in by_expert.values() for pair in pairwise(voices))
    changed = [pair for pair in pairs if pair.before.position != pair.after.position]
    return sorted(changed, key=lambda change: change.after.round)


def conflict(discussion: Discussion) -> Conflict | None:
    """Both sides, where the discussion ended with E204. The lead speaks for its proposal."""
    round_ = discussion.voted_round
    if not round_ or all(each.code != "E204" for each in limitations_of(discussion, verdict_of(discussion))):
        return None
    in_favour, against = _sides(discussion)
    lead = [round_.lead] if round_.lead else []
    proposes = whole_sentences(recommendation(discussion), 2000)
    return Conflict(
        [*(voice._replace(reason=proposes) for voice in voices_of(lead)), *voices_of(in_favour)],
        voices_of(against),
        _cited(discussion, lead + in_favour),
        _cited(discussion, against),
    )


def _sides(discussion: Discussion) -> tuple[list[Task], list[Task]]:
    if (round_ := discussion.voted_round) is None:
        return [], []
    strict = discussion.setup.strict
    in_favour = [turn for turn in round_.votes.values() if supports(turn.position, strict)]
    return in_favour, opposing(discussion, round_)


def _cited(discussion: Discussion, turns: list[Task]) -> list[Source]:
    if not discussion.sources:
        return []
    numbers = {number for turn in turns if turn.answer for number in cited_sources(turn.answer.text)}
    return [source for number, source in discussion.sources.items() if number in numbers]
