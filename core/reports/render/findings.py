"""A review's findings in a report: what blocks first, and the refuted folded away."""

from collections.abc import Collection, Iterator

from allheard.core.discussion.state import Discussion
from allheard.core.findings.finding import Finding
from allheard.core.reports.render import document as d
from allheard.core.result import findings as words
from allheard.core.result.result import Result

_WIDEST = 400


def sections(result: Result, in_brief: Collection[str] = ()) -> Iterator[d.Element]:
    """The findings whose ids are `in_brief` get one line each."""
    for group, members in words.grouped(result.findings).items():
        slight = [each for each in members if group == "single" and words.is_slight(each)]
        weighty = [each for each in members if group != "single" or not words.is_slight(each)]
        blocks = _listing(result.discussion, weighty, in_brief)
        if group == "unsettled":
            name = f"{result.discussion.id}.{members[0].id}"
            how = d.Code(f"allheard dismiss {name}"), " or ", d.Code(f"allheard confirm {name}")
            blocks.insert(
                0,
                d.Paragraph(
                    ("Called a blocker, and neither confirmed nor overruled. Settle with ", *how, ".")
                ),
            )
        folded = group in ("refuted", "dismissed")
        yield d.Chapter(f"{words.GROUP_TITLES[group]} ({len(weighty):,})", blocks, folded=folded)
        yield d.Chapter(
            f"Minor ({len(slight):,})", _listing(result.discussion, slight, in_brief), folded=True
        )


def _listing(discussion: Discussion, findings: list[Finding], in_brief: Collection[str]) -> list[d.Element]:
    brief = {each.id: _line(each) for each in findings if each.id in in_brief or each.since == "fixed"}
    cards = (card(discussion, each) for each in findings if each.id not in brief)
    return [*([d.Bullets([*brief.values()])] if brief else []), *cards]


def card(discussion: Discussion, finding: Finding, *, with_code: bool = True) -> d.Card:
    report = finding.best
    blocks: list[d.Element] = []
    if with_code and (code := words.code_of(discussion, report)):
        marked = [words.is_about(report, line) for line in code]
        blocks.append(d.Excerpt([line._replace(text=line.text[:_WIDEST]) for line in code], marked))
    elif with_code and report.quote:
        blocks.append(d.Verbatim(report.quote))
    if report.text:
        blocks.append(d.Quote(report.text))
    checks: list[d.Phrase] = [
        (f"{who}, ", d.Strong(held.opinion), ": ", d.Prose(held.reason))
        for who, held in finding.opinions.items()
        if held.checked and held.reason
    ]
    others = [each for each in finding.reports if each.report is not report]
    said = [
        (
            f"{each.expert}, ",
            d.Strong(each.report.severity),
            ": ",
            d.Prose(_whole(each.report.title, each.report.text)),
        )
        for each in others
    ]
    # A doubt stays in sight. More of the same is folded.
    doubted = finding.standing == "unsettled" or any(
        held.opinion == "wrong" for held in finding.opinions.values()
    )
    held_by = words.held_by(finding)
    if checks or said:
        blocks.append(d.Chapter(held_by, [d.Bullets([*checks, *said])], minor=True, folded=not doubted))
    else:
        blocks.append(d.Aside(held_by))
    return d.Card(_line(finding), words.tone_of(finding), blocks)


def _whole(title: str, text: str) -> str:
    return f"{title} {text}".strip()


def _line(finding: Finding) -> d.Phrase:
    place = (" ", d.Code(words.place_of(finding))) if finding.best.place else ()
    remarks = f" ({', '.join(said)})" if (said := words.remarks_on(finding)) else ""
    name = d.Badge(f"{finding.id} {finding.severity}", words.tone_of(finding))
    return (name, *place, f"{remarks}: ", d.Prose(finding.best.title))
