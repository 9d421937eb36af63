"""What a discussion came to, and how the votes got there."""

import re
from collections.abc import Sequence
from datetime import datetime

from allheard.core.result.choices import FirstChoices, chooser
from allheard.core.result.result import Result
from allheard.core.result.sections import Remark, remark_on
from allheard.core.result.voices import Voice
from allheard.core.surface import Source, verdict_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.reading.page import MUTED, Block, Page, item, note, prose, quoted, section, signed


def result_page(result: Result) -> Page:
    symbol, style = signs.of_verdict(result.verdict).symbol, f"bold {signs.TEXTUAL_STYLES[result.tone]}"
    scores = [
        item(f"Round {task.round}: {score:g} of 10, in a model's judgement.") for task, score in result.scores
    ]
    choices = result.choices
    blocks = [
        *([Block(choices.line, style="bold", label=("◇ ", "bold"), hang=2)] if choices else []),
        Block(result.headline, style=style, label=(f"{symbol} ", style), hang=2, tight=bool(choices)),
        *(Block(each, label=("  ", ""), hang=2, tight=True) for each in result.caveats),
        *(
            block
            for key, title, items in result.sections
            for block in section(title, [_grid(choices)] if choices and key == "choices" else _remarks(items))
        ),
        *section("Open questions", [item(f"{cause.labels}: {cause.sentence}") for cause in result.causes]),
        *section("Quality", scores),
    ]
    return Page("result", "Result so far" if result.discussion.state == "running" else "Result", blocks)


def votes_page(result: Result) -> Page:
    changes: list[Block] = []
    for before, after in result.votes.changes:
        was = f"{after.who} in round {after.round}, after {signs.of_position(before.position).word}"
        changes += [signed(signs.of_position(after.position), was), *_reason(after.reason)]
    given = [
        item(f"{datetime.fromtimestamp(each.at):%Y-%m-%d %H:%M} {verdict_line(each.verdict)}")
        for each in result.discussion.verdicts
    ]
    points = _remarks([remark_on(point) for point in result.points])
    chosen = [
        block
        for task in (result.choices.asked if result.choices else ())
        if task.answer
        for block in (signed(signs.of_task(task, 0), chooser(task)), *_reason(task.answer.reason))
    ]
    blocks = [
        *section("First choices", chosen),
        *section("Who changed their vote", changes or [note("Nobody did.")]),
        *section("Conditions and concerns", points or [note("None were raised.")]),
    ]
    if result.discussion.setup.mode == "review":  # It has one vote, and its concerns are findings.
        blocks = section("Against", _voices(result.votes.against))
        blocks += section("In favour", _voices(result.votes.in_favour))
        blocks = blocks or [note("Nobody has voted.")]
    elif sides := result.votes.conflict:
        blocks += section("In favour", _voices(sides.in_favour) + _cited(sides.sources_in_favour))
        blocks += section("Against", _voices(sides.against) + _cited(sides.sources_against))
    else:
        blocks += section("The minority view", _voices(result.votes.minority) or [note("There is none.")])
    return Page("votes", "Votes", blocks + section("Verdicts on record", given if len(given) > 1 else []))


def _grid(choices: FirstChoices) -> Block:
    head, *rows = (" | ".join(re.sub(r"([^\w\s●])", r"\\\1", cell) for cell in row) for row in choices.grid)
    return prose("\n".join(f"| {row} |" for row in (head, " | ".join("-" * len(choices.grid[0])), *rows)))


def _remarks(remarks: Sequence[Remark]) -> list[Block]:
    blocks = []
    for each in remarks:
        label = [Block(each.label, style=signs.TEXTUAL_STYLES[each.tone] or MUTED)] if each.label else []
        blocks += [*label, quoted(each.text)] if each.quoted else [item(str(each))]
        blocks += [quoted(each.detail)] if each.detail else []
    return blocks


def _reason(reason: str) -> list[Block]:
    return [quoted(reason)] if reason else []


def _voices(voices: Sequence[Voice]) -> list[Block]:
    return [
        block
        for voice in voices
        for block in (signed(signs.of_position(voice.position), voice.who), *_reason(voice.reason))
    ]


def _cited(sources: Sequence[Source]) -> list[Block]:
    return [
        item(
            f"S{each.number} {each.name}" + (f", graded {each.grade.letter} by a model" if each.grade else "")
        )
        for each in sources
    ]
