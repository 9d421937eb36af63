"""The sections about the vote: positions, conditions and confidence."""

from datetime import datetime

from allheard.core.discussion.outcome import Verdict
from allheard.core.discussion.replies.positions import Position
from allheard.core.discussion.state import Discussion, Round, Source
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.wording import POSITION_WORDS, heard, source_note, verdict_line
from allheard.core.recovery.catalog import explain
from allheard.core.reports import digest
from allheard.core.reports.digest.voices import all_votes, is_vote
from allheard.core.reports.render import document as d
from allheard.core.text import listed

_TONES: dict[str, d.Tone] = {
    "support": "good",
    "conditions": "fair",
    "condition": "fair",
    "concern": "warn",
    "objection": "bad",
}
_GROUPS = {
    "not heard since": "From an earlier version; whoever raised it has not been heard since",
    "not raised again": "From an earlier version, and not raised again",
}
_COMPLETENESS = {
    "complete": "complete, every turn was answered",
    "partial": "partial, some turns have no answer",
    "degraded": "degraded, over half of the turns have no answer",
}


def badge(position: Position) -> d.Badge:
    word = POSITION_WORDS[position]
    return d.Badge("support with conditions" if word == "conditions" else word, _TONES.get(word, "plain"))


def voice_line(voice: digest.Voice) -> d.Line:
    return (f"{voice.who}, ", badge(voice.position), ": ", d.Said(voice.reason or "No reason was given."))


def standing_of(discussion: Discussion, turn: Task) -> tuple[str, ...]:
    """A turn's position with its label, or why it has none."""
    if turn.position and not (turn.is_lead or is_vote(discussion, turn)):
        return (d.Badge("not a vote", "plain"), " (there was no proposal)")
    if turn.position:
        return (badge(turn.position), f" ({note})" if (note := source_note(turn)) else "")
    if turn.status == "failed" and (failure := turn.own_failure) and failure.fault:
        return (d.Badge("not heard", "plain"), f" ({explain(failure.fault, failure.model).label})")
    return (d.Badge("skipped" if turn.status == "skipped" else "not heard yet", "plain"),)


def positions(discussion: Discussion) -> d.Section:
    rounds = [round_ for round_ in discussion.rounds if round_.turns]
    if not rounds:
        return d.Section("Expert Positions", [d.Paragraph("Nobody has been asked yet.")])
    head = ["Expert", *(f"Round {round_.number}" for round_ in rounds)]
    rows = [
        [_seat(discussion, name), *(_cell(discussion, each, name) for each in rounds)]
        for name in discussion.seats
    ]
    changes = digest.vote_changes(discussion)
    blocks = [d.Table(head, rows), *d.bullets("Changed votes", [*map(_change_line, changes)])]
    if minority := digest.minority(discussion):
        names = listed([f"{voice.who} ({badge(voice.position)})" for voice in minority])
        blocks.append(d.Paragraph((d.Strong("Minority view:"), f" {names}.")))
    if conflict := digest.conflict(discussion):
        blocks.append(_both_sides(conflict))
    elif voted := discussion.voted_round:
        told = [change.after for change in changes]
        last = [voice for voice in all_votes(discussion) if voice.round == voted.number and voice not in told]
        reasons = [(f"{v.who}: ", d.Said(v.reason)) for v in last if v.position == "SUPPORT" and v.reason]
        blocks += d.bullets("Reasons for support", reasons)
    return d.Section("Expert Positions", blocks)


def conditions(discussion: Discussion) -> d.Section:
    groups: dict[str, list[d.Line]] = {}
    for finding in digest.findings(discussion):
        kind = d.Badge(finding.kind.capitalize(), _TONES[finding.kind])
        line = (kind, f" from {finding.raised_by}: ", d.Said(finding.text))
        groups.setdefault(finding.standing, []).append(line)
    blocks = d.bullets("Still standing", groups.get("still stands", []))
    if not blocks:
        blocks = [d.Paragraph("None were raised on the last version." if groups else "None were raised.")]
    for standing, label in _GROUPS.items():
        blocks += d.bullets(label, groups.get(standing, []))
    return d.Section("Conditions & Concerns", blocks)


def confidence(discussion: Discussion, verdict: Verdict) -> d.Section:
    rules = discussion.setup.rules
    threshold = f"{verdict.needs} of {verdict.voters} ({verdict.threshold:.0%}"
    if verdict.threshold > rules.threshold:
        threshold += f", raised from {rules.threshold:.0%} since a critical voter objects or is missing"
    strict = "; conditions count against" if discussion.setup.strict else ""
    rows: list[tuple[str, d.Line]] = [
        ("Confidence", f"{verdict.confidence:.0%}, {heard(verdict)}"),
        ("Votes", f"{verdict.support} for, {verdict.oppose} against, {len(verdict.missing)} missing{strict}"),
        ("Needed to pass", f"{threshold})"),
        ("Reliability", verdict.reliability),
        ("Completeness", _COMPLETENESS[verdict.completeness]),
    ]
    for task in discussion.tasks.values():
        judgement = task.answer.judgement if task.answer else None
        if judgement and judgement.score is not None and task.round == verdict.round:
            judge = f"a model's judgement ({task.model})" if task.model else "given by hand"
            rows.append(("Quality score", f"{judgement.score:g} of 10, {judge}"))
    given = [(each.at, verdict_line(each.verdict)) for each in discussion.verdicts]
    while given and given[-1][1] == verdict_line(verdict):
        given.pop()
    earlier = [(f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}", f": {line}") for at, line in given]
    return d.Section("Consensus Confidence", [d.Facts(rows), *d.bullets("Earlier verdicts", earlier)])


def _seat(discussion: Discussion, name: str) -> d.Line:
    role = discussion.seats[name].expert.role
    return (d.Strong(name), "" if role == name else f" ({role})")


def _cell(discussion: Discussion, round_: Round, name: str) -> d.Line:
    turn = next((turn for turn in round_.turns if turn.expert == name), None)
    return standing_of(discussion, turn) if turn else "not asked"


def _change_line(change: digest.VoteChange) -> d.Line:
    before, after = change
    moved = (f"{after.who}, from ", badge(before.position), " to ", badge(after.position))
    return (*moved, f" in round {after.round}: ", d.Said(after.reason or "No reason was given."))


def _both_sides(conflict: digest.Conflict) -> d.Section:
    blocks = [
        *d.bullets("For", [*map(voice_line, conflict.in_favour), *_cites(conflict.sources_in_favour)]),
        *d.bullets("Against", [*map(voice_line, conflict.against), *_cites(conflict.sources_against)]),
    ]
    return d.Section("Unresolved Conflict (E204)", blocks)


def _cites(sources: list[Source]) -> list[d.Line]:
    named = [
        f"S{each.number} ({f'grade {each.grade.letter}' if each.grade else 'not graded'})" for each in sources
    ]
    note = " Grades are a model's judgement." if any(each.grade for each in sources) else ""
    return [f"This side cites {listed(named)}.{note}"] if sources else []
