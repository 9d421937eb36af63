"""The sections about the vote: positions, conditions, and who was heard."""

from collections.abc import Iterator
from datetime import datetime

from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.setup import IMPORTED
from allheard.core.discussion.state import Discussion, Round, Source
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.wording import POSITION_WORDS, heard, latest_votes, source_note, verdict_line
from allheard.core.recovery.catalog import explain
from allheard.core.reports.render import document as d
from allheard.core.result.caveats import why_more_votes
from allheard.core.result.prose import reason_of
from allheard.core.result.result import Result
from allheard.core.result.sections import remark_on
from allheard.core.result.tones import TONES
from allheard.core.result.voices import Conflict, Voice, VoteChange, is_vote
from allheard.core.text import listed

_COMPLETENESS = {
    "partial": "partial, some turns have no answer",
    "degraded": "degraded, over half of the turns have no answer",
}


def badge(position: Position) -> d.Badge:
    word = POSITION_WORDS[position]
    return d.Badge("support with conditions" if word == "conditions" else word, TONES.get(word, "plain"))


def voice_line(voice: Voice) -> d.Phrase:
    return (f"{voice.who}, ", badge(voice.position), ": ", d.Prose(voice.reason or "No reason was given."))


def standing_of(discussion: Discussion, turn: Task) -> tuple[str, ...]:
    """A turn's position with its label, or why it has none."""
    if turn.position and not (turn.is_lead or is_vote(discussion, turn)):
        return (d.Badge("not a vote", "plain"), " (there was no proposal)")
    if turn.position:
        return (badge(turn.position), f" ({note})" if (note := source_note(turn)) else "")
    if turn.status == "failed" and (failure := turn.own_failure) and failure.fault:
        return (d.Badge("not heard", "plain"), f" ({explain(failure.fault, failure.model).label})")
    return (d.Badge("skipped" if turn.status == "skipped" else "not heard yet", "plain"),)


def positions(result: Result) -> d.Chapter:
    discussion, votes = result.discussion, result.votes
    rounds = [round_ for round_ in discussion.rounds if round_.turns]
    if not rounds:
        return d.Chapter("Expert Positions", [])
    if discussion.setup.mode == "review":
        return d.Chapter("Expert Positions", [d.Bullets([*_reviewers(result)])])
    head = ["Expert", *(f"Round {round_.number}" for round_ in rounds)]
    rows = [
        [_seat(discussion, name), *(_cell(discussion, each, name) for each in rounds)]
        for name in discussion.seats
    ]
    changes = votes.changes
    blocks = [d.Table(head, rows), *d.bullets("Changed votes", [*map(_change_line, changes)])]
    if minority := votes.minority:
        names = listed([f"{voice.who} ({badge(voice.position)})" for voice in minority])
        blocks.append(d.Paragraph((d.Strong("Minority view:"), f" {names}.")))
    if conflict := votes.conflict:
        blocks.append(_both_sides(conflict))
    else:
        last = [voice for voice in votes.in_favour if all(voice != change.after for change in changes)]
        reasons = [(f"{v.who}: ", d.Prose(v.reason)) for v in last if v.position == "SUPPORT" and v.reason]
        blocks += d.bullets("Reasons for support", reasons)
    return d.Chapter("Expert Positions", blocks)


def _reviewers(result: Result) -> Iterator[d.Phrase]:
    """A review has one round, in which a check or a second vote may have changed a position."""
    round_ = result.discussion.rounds[0]
    for first, latest in zip(round_.votes.values(), latest_votes(round_), strict=True):
        who = f"{first.expert} ({first.model.removeprefix(f'{IMPORTED}/')})" if first.model else first.expert
        was = first.position if first.position != latest.position else None
        reason = (": ", d.Prose(said)) if (said := reason_of(latest)) else ()
        yield (
            f"{who}, ",
            *standing_of(result.discussion, latest),
            f", at first {badge(was)}" if was else "",
            *reason,
        )


def first_choices(result: Result) -> list[d.Element]:
    if not result.choices or not result.choices.asked:
        return []
    head, *rows = result.choices.grid
    reasons = [task.answer.reason if task.answer else "No choice." for task in result.choices.asked]
    table = d.Table([*head, "Why"], [[*row, reason] for row, reason in zip(rows, reasons, strict=True)])
    return [d.Chapter("Who chose what, each alone", [table], minor=True)]


def conditions(result: Result) -> d.Chapter:
    lines = [d.phrase_of(remark_on(point)) for point in result.points]
    return d.Chapter("Conditions & Concerns", [d.Bullets(lines)] if lines else [])


def tally(result: Result) -> d.Chapter:
    discussion, verdict = result.discussion, result.verdict
    rules = discussion.setup.rules
    threshold = f"{verdict.needs} of {verdict.voters} ({verdict.threshold:.0%}"
    if verdict.threshold > rules.threshold:
        threshold += f", raised from {rules.threshold:.0%} since {why_more_votes(discussion)}"
    strict = "; conditions count against" if discussion.setup.strict else ""
    rows: list[tuple[str, d.Phrase]] = [
        ("Heard", heard(verdict).removeprefix("heard ")),
        ("Votes", f"{verdict.support} for, {verdict.oppose} against, {len(verdict.missing)} missing{strict}"),
        ("Needed to pass", f"{threshold})"),
    ]
    if verdict.completeness in _COMPLETENESS:
        rows.append(("Completeness", _COMPLETENESS[verdict.completeness]))
    for task, score in result.scores:
        if task.round == verdict.round:
            judge = f"a model's judgement ({task.model})" if task.model else "given by hand"
            rows.append(("Quality score", f"{score:g} of 10, {judge}"))
    given = [(each.at, verdict_line(each.verdict)) for each in discussion.verdicts]
    while given and given[-1][1] == verdict_line(verdict):
        given.pop()
    earlier = [(f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}", f": {line}") for at, line in given]
    return d.Chapter("Who Was Heard", [d.Facts(rows), *d.bullets("Earlier verdicts", earlier)])


def _seat(discussion: Discussion, name: str) -> d.Phrase:
    role = discussion.seats[name].expert.role
    return (d.Strong(name), "" if role == name else f" ({role})")


def _cell(discussion: Discussion, round_: Round, name: str) -> d.Phrase:
    turn = next((turn for turn in round_.turns if turn.expert == name), None)
    return standing_of(discussion, turn) if turn else "not asked"


def _change_line(change: VoteChange) -> d.Phrase:
    before, after = change
    moved = (f"{after.who}, from ", badge(before.position), " to ", badge(after.position))
    return (*moved, f" in round {after.round}: ", d.Prose(after.reason or "No reason was given."))


def _both_sides(conflict: Conflict) -> d.Chapter:
    blocks = [
        *d.bullets("For", [*map(voice_line, conflict.in_favour), *_cites(conflict.sources_in_favour)]),
        *d.bullets("Against", [*map(voice_line, conflict.against), *_cites(conflict.sources_against)]),
    ]
    return d.Chapter("Unresolved Conflict (E204)", blocks)


def _cites(sources: list[Source]) -> list[d.Phrase]:
    named = [
        f"S{each.number} ({f'grade {each.grade.letter}' if each.grade else 'not graded'})" for each in sources
    ]
    note = " Grades are a model's judgement." if any(each.grade for each in sources) else ""
    return [f"This side cites {listed(named)}.{note}"] if sources else []
