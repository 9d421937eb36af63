"""The result as titled lists, which an interface can write without knowing what each is about."""

from typing import Literal, NamedTuple

from allheard.core.discussion.outcome import Limitation
from allheard.core.findings.finding import Finding
from allheard.core.result import findings as words
from allheard.core.result.choices import FirstChoices, chooser
from allheard.core.result.points import Point
from allheard.core.result.proposal import ProposalChange
from allheard.core.result.tones import TONES, ResultTone
from allheard.core.text import listed


class Remark(NamedTuple):
    text: str
    label: str = ""
    """It goes before the text, such as "Round 2" or "Concern from coder in round 1"."""
    tone: ResultTone = "plain"
    quoted: bool = False
    """The text is an expert's own words, and so may hold Markdown."""
    detail: str = ""
    """These lines go below the text."""
    finding: Finding | None = None

    def __str__(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


class ResultSection(NamedTuple):
    key: Literal[
        "choices", "findings", "recommendation", "changes", "dissent", "points", "limitations", "reads"
    ]
    title: str
    items: list[Remark]


def remark_on(point: Point) -> Remark:
    standing = "" if point.standing == "still stands" else f" ({point.standing})"
    label = f"{point.kind.capitalize()} from {point.raised_by}{standing}"
    return Remark(point.text, label, TONES[point.kind], quoted=True)


def choices_in_sections(choices: FirstChoices | None) -> list[ResultSection]:
    if not choices or not choices.tallies[0].choosers:
        return []
    items = [
        Remark(listed([*map(chooser, each.choosers)]) or "nobody", each.name) for each in choices.tallies
    ]
    return [ResultSection("choices", "Who chose what, each alone", items)]


def findings_in_sections(findings: list[Finding]) -> list[ResultSection]:
    return [
        ResultSection("findings", words.GROUP_TITLES[group], [*map(_remark_on_a_finding, members)])
        for group, members in words.grouped(findings).items()
    ]


def _remark_on_a_finding(finding: Finding) -> Remark:
    """The place comes first, where editors and terminals look for it."""
    name = ", ".join([f"{finding.id} {finding.severity}", *words.remarks_on(finding)])
    matters = words.is_open(finding) and not words.is_slight(finding)
    return Remark(
        finding.best.title,
        ": ".join(filter(None, [words.place_of(finding), name])),
        words.tone_of(finding),
        quoted=True,
        detail=f"{finding.best.text if matters else ''}\n({words.held_by(finding)})".strip(),
        finding=finding,
    )


def sections_of(
    approved: bool,
    recommendation: str,
    changes: list[ProposalChange],
    dissent: Point | None,
    points: list[Point],
    limitations: list[Limitation],
) -> list[ResultSection]:
    others = [each for each in points if each is not dissent and each.standing != "not raised again"]
    sections = [
        ResultSection(
            "recommendation",
            "Recommendation" if approved else "Recommendation (not approved)",
            [Remark(recommendation, quoted=True)] if recommendation else [],
        ),
        ResultSection(
            "changes",
            "What the panel changed",
            [Remark(each.text, f"Round {each.round}", quoted=True) for each in changes],
        ),
        ResultSection("dissent", "Strongest dissent", [remark_on(dissent)] if dissent else []),
        ResultSection("points", "Conditions and concerns", [*map(remark_on, others)]),
        ResultSection(
            "limitations", "Limitations", [Remark(each.message, each.code or "") for each in limitations]
        ),
    ]
    return [section for section in sections if section.items]
