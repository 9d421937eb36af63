"""What a discussion came to, and how the votes got there."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from allheard.core.discussion.state import Discussion, Source
from allheard.core.discussion.wording import task_label, verdict_line
from allheard.core.result.caveats import caveats
from allheard.core.result.limitations import limitations_of
from allheard.core.result.points import Point
from allheard.core.result.result import Result
from allheard.core.result.voices import Voice
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.reading.page import Block, Page, item, note, quoted, section, signed, verbatim


def result_page(scene: Scene) -> Page:
    discussion, verdict, result = scene.discussion, scene.verdict, Result(scene.discussion)
    sign = signs.of_verdict(verdict)
    style = f"bold {sign.textual[1]}"
    recommended, dissent = result.recommendation, next(iter(result.votes.against), None)
    changed = [item(f"Round {each.round}: {each.text}") for each in result.changes]
    standing = [each for each in result.points if each.standing != "not raised again"]
    limitations = limitations_of(discussion, verdict)
    blocks = [
        Block(verdict_line(verdict), style=style, label=(f"{sign.symbol} ", style), hang=2),
        *(Block(each, label=("  ", ""), hang=2, tight=True) for each in caveats(discussion, verdict)),
        *section("The transcript claims", [verbatim(said)] if (said := discussion.setup.claimed) else []),
        *section(
            "Recommendation" if verdict.decision == "approved" else "Recommendation, not approved",
            [quoted(recommended)] if recommended else [],
        ),
        *section("What the panel changed", changed),
        *section("Strongest dissent", _voices([dissent] if dissent else [])),
        *section("Conditions and concerns", _findings([each for each in standing if not _is(each, dissent)])),
        *section("Your decision", _decision(discussion)),
        *section("Open questions", list(_open_questions(scene))),
        *section("Quality", list(_scores(discussion))),
        *section("Limitations", [item(f"{each.code or ''} {each.message}".strip()) for each in limitations]),
    ]
    return Page("result", "Result so far" if discussion.state == "running" else "Result", blocks)


def votes_page(scene: Scene) -> Page:
    discussion, result = scene.discussion, Result(scene.discussion)
    changes: list[Block] = []
    for before, after in result.votes.changes:
        was = f"{after.who} in round {after.round}, after {signs.of_position(before.position).word}"
        changes += [signed(signs.of_position(after.position), was), *_reason(after.reason)]
    given = [
        item(f"{datetime.fromtimestamp(each.at):%Y-%m-%d %H:%M} {verdict_line(each.verdict)}")
        for each in discussion.verdicts
    ]
    blocks = [
        *section("Who changed their vote", changes or [note("Nobody did.")]),
        *section("Conditions and concerns", _findings(result.points) or [note("None were raised.")]),
    ]
    if sides := result.votes.conflict:
        blocks += section("In favour", _voices(sides.in_favour) + _cited(sides.sources_in_favour))
        blocks += section("Against", _voices(sides.against) + _cited(sides.sources_against))
    else:
        blocks += section("The minority view", _voices(result.votes.minority) or [note("There is none.")])
    return Page("votes", "Votes", blocks + section("Verdicts on record", given if len(given) > 1 else []))


def _is(finding: Point, dissent: Voice | None) -> bool:
    return (
        dissent is not None
        and {voice.expert for voice in finding.raised} == {dissent.expert}
        and (dissent in finding.raised)
    )


def _reason(reason: str) -> list[Block]:
    return [quoted(reason)] if reason else []


def _voices(voices: Sequence[Voice]) -> list[Block]:
    return [
        block
        for voice in voices
        for block in (signed(signs.of_position(voice.position), voice.who), *_reason(voice.reason))
    ]


def _findings(findings: Sequence[Point]) -> list[Block]:
    return [
        block
        for each in findings
        for block in (
            note(f"{each.kind.capitalize()} of {each.raised_by} · {each.standing}"),
            *_reason(each.text),
        )
    ]


def _cited(sources: Sequence[Source]) -> list[Block]:
    return [
        item(
            f"S{each.number} {each.name}" + (f", graded {each.grade.letter} by a model" if each.grade else "")
        )
        for each in sources
    ]


def _decision(discussion: Discussion) -> list[Block]:
    if (decided := discussion.decision) is None:
        return []
    return [Block(f"You {decided.choice}ed it. {decided.reason}".strip())]


def _open_questions(scene: Scene) -> Iterator[Block]:
    tasks = scene.discussion.tasks
    told = {failed.id: failed for failed in scene.inbox}
    for keys in scene.causes:
        labels = ", ".join(task_label(tasks[key]) for key in keys)
        yield item(f"{labels}: {told[tasks[keys[0]].id].explain().sentence}")


def _scores(discussion: Discussion) -> Iterator[Block]:
    for task in discussion.tasks.values():
        if task.answer and (judged := task.answer.judgement) and judged.score is not None:
            yield item(f"Round {task.round}: {judged.score:g} of 10, in a model's judgement.")
