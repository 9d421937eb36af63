"""What home says about the row that has the cursor."""

from collections.abc import Iterator, Mapping

from textual.content import Content

from allheard.core.result.findings import is_open
from allheard.core.result.result import Result
from allheard.core.result.summary import Summary
from allheard.core.surface import verdict_line
from allheard.core.text import count, one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.screens.home.inbox import InboxLine, label_of

_FINDINGS = 8


def of_summary(summary: Summary, whole: Result | None, roomy: bool) -> Content:
    """`whole` is there once it has been read."""
    tone = signs.TEXTUAL_STYLES[signs.of_verdict(summary.verdict).tone]
    verdict = Content.styled(verdict_line(summary.verdict), tone)
    if summary.state == "running":
        so_far = f"So far: {verdict.plain}" if summary.verdict.round else "There is no proposal yet."
        verdict = Content(f"It is running. {so_far}")
    if whole:
        verdict += Content("".join(f" {one_line(each, 400)}" for each in whole.caveats))
    if not roomy:
        return verdict
    title = Content.styled(
        one_line(whole.discussion.question if whole and summary.mode == "ask" else summary.title, 400), "bold"
    )
    return Content("\n\n").join([title, verdict, *(_gist(whole) if whole else ())])


def of_line(line: InboxLine, keys: Mapping[str, str], roomy: bool) -> Content:
    first, told = line.first, line.first.explain(keys=keys)
    advice = Content.assemble(
        one_line(told.sentence, 400), " ", (one_line(told.next_step, 400), "$text-primary")
    )
    if not roomy:
        return advice
    if line.is_group:
        parts = [Content.styled(f"{count(len(line.questions), 'question')} with one cause", "bold"), advice]
    else:
        asked = f"{label_of(first)} · {one_line(first.model)} · {count(first.attempts, 'attempt')}"
        parts = [Content.assemble((one_line(first.title), "bold"), "\n", (asked, "$text-muted")), advice]
    if first.fault.detail:
        parts.append(_section("The error as it came", Content(one_line(first.fault.detail, 800))))
    return Content("\n\n").join(parts)


def _gist(result: Result) -> Iterator[Content]:
    if result.choices:
        yield Content(one_line(result.choices.line, 600))
    for each in result.sections:
        if each.key in ("recommendation", "dissent"):
            yield _section(each.title, Content(one_line(str(each.items[0]).replace("**", ""), 600)))
    if findings := [each for each in result.findings if is_open(each)]:
        lines = [
            Content.assemble(signs.of_finding(each).textual, f" {each.id} {one_line(each.best.title, 120)}")
            for each in findings[:_FINDINGS]
        ]
        yield _section(count(len(findings), "open finding"), Content("\n").join(lines))
    discussion = result.discussion
    if (round_ := discussion.voted_round) and round_.votes:
        width = max(len(one_line(name, 24)) for name in round_.votes)
        votes = (
            Content.assemble(
                f"{one_line(name, 24):<{width}}  ", signs.of_task(turn, discussion.updated).textual
            )
            for name, turn in round_.votes.items()
        )
        yield _section(f"Votes in round {round_.number}", Content("\n").join(votes))


def _section(heading: str, body: Content) -> Content:
    return Content.assemble((heading, "$text-muted"), "\n", body)
