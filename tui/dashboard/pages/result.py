"""What a discussion came to, and how the votes got there."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from allheard.core.discussion.limitations import limitations_of
from allheard.core.discussion.state import Discussion, Source
from allheard.core.discussion.wording import caveats, task_label, verdict_line
from allheard.core.reports import digest
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.reading.page import Block, Page, item, note, quoted, section, signed, verbatim


def result_page(scene: Scene) -> Page:
    discussion, verdict = scene.discussion, scene.verdict
    sign = signs.of_verdict(verdict)
    style = f"bold {sign.textual[1]}"
    recommended, dissent = digest.recommendation(discussion), digest.strongest_dissent(discussion)
    changed = [item(f"Round {each.round}: {each.text}") for each in digest.changes(discussion)]
    standing = [each for each in digest.findings(discussion) if each.standing != "not raised again"]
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
    discussion = scene.discussion
    changes: list[Block] = []
    for before, after in digest.vote_changes(discussion):
        was = f"{after.who} in round {after.round}, after {signs.of_position(before.position).word}"
        changes += [signed(signs.of_position(after.position), was), *_reason(after.reason)]
    given = [
        item(f"{datetime.fromtimestamp(each.at):%Y-%m-%d %H:%M} {verdict_line(each.verdict)}")
        for each in discussion.verdicts
    ]
    blocks = [
        *section("Who changed their vote", changes or [note("Nobody did.")]),
        *section(
            "Conditions and concerns", _findings(digest.findings(discussion)) or [note("None were raised.")]
        ),
    ]
    if sides := digest.conflict(discussion):
        blocks += section("In favour", _voices(sides.in_favour) + _cited(sides.sources_in_favour))
        blocks += section("Against", _voices(sides.against) + _cited(sides.sources_against))
    else:
        blocks += section(
            "The minority view", _voices(digest.minority(discussion)) or [note("There is none.")]
        )
    return Page("votes", "Votes", blocks + section("Verdicts on record", given if len(given) > 1 else []))


def _is(finding: digest.Finding, dissent: digest.Voice | None) -> bool:
    return (
        dissent is not None
        and {voice.expert for voice in finding.raised} == {dissent.expert}
        and (dissent in finding.raised)
    )


def _reason(reason: str) -> list[Block]:
    return [quoted(reason)] if reason else []


def _voices(voices: Sequence[digest.Voice]) -> list[Block]:
    return [
        block
        for voice in voices
        for block in (signed(signs.of_position(voice.position), voice.who), *_reason(voice.reason))
    ]


def _findings(findings: Sequence[digest.Finding]) -> list[Block]:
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
