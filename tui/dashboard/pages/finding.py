"""This page shows one finding at its line, and who said what about it."""

from collections.abc import Iterator

from allheard.core.result.findings import held_by, place_of, remarks_on
from allheard.core.surface import Finding
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.pages.change import code_around
from allheard.tui.dashboard.pages.scene import Scene
from allheard.tui.dashboard.reading.page import (
    WARNING,
    Block,
    Page,
    note,
    prose,
    quoted,
    section,
    signed,
    verbatim,
)

_ROOMY = 4


def finding_page(scene: Scene, finding: Finding) -> Page:
    best, file = finding.best, scene.change.file_of(finding)
    blocks = code_around(file, finding, scene.context) if file else []
    if not blocks:
        blocks = [signed(signs.of_finding(finding), best.title)]
        blocks += [verbatim(best.quote)] if best.quote else []
    if scene.context < _ROOMY:  # The opinions are out of sight below.
        blocks.append(note(held_by(finding), tight=True))
    blocks += [
        *_next_step(scene, finding),
        *([prose(best.text)] if best.text else []),
        *section("Who said what", list(_opinions(finding))),
        *section("You asked", list(_asked(scene, finding))),
    ]
    title = " · ".join(filter(None, (finding.id, finding.severity, place_of(finding), *remarks_on(finding))))
    return Page(("finding", finding.id), title, blocks)


def _next_step(scene: Scene, finding: Finding) -> Iterator[Block]:
    keys = scene.keys
    if finding.ruling:
        why = f": {finding.ruling_reason}" if finding.ruling_reason else "."
        yield Block(f"You {finding.ruling} it{why} Press {keys['unskip']} to undo.", style="bold")
    elif finding.standing == "unsettled" and scene.discussion.state != "running":
        settle = f"{keys['confirm']} confirms it, and {keys['dismiss']} dismisses it."
        yield Block(f"The panel did not settle this. {settle}", style=WARNING, tight=True)


def _opinions(finding: Finding) -> Iterator[Block]:
    """Each voter's latest opinion comes with its own words, but for those that the page already has."""
    for expert, held in finding.opinions.items():
        reports = [each.report for each in finding.reports if each.expert == expert]
        how = "raised it" if reports and not held.checked else "checked it"
        yield signed(signs.of_opinion(held.opinion), f"{expert} {how} · {held.model}", tight=True)
        said = [f"{each.title}\n\n{each.text}".strip() for each in reports if each != finding.best]
        yield from (quoted(words) for words in (*said, held.reason * held.checked) if words)


def _asked(scene: Scene, finding: Finding) -> Iterator[Block]:
    for task in scene.discussion.tasks.values():
        if task.kind.shows_question and finding.number in task.findings:
            yield Block(task.question or "", label=(f"{task.expert}: ", "bold"), hang=2)
            yield quoted(task.answer.text) if task.answer else signed(scene.sign(task), tight=True)
