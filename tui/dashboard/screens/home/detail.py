"""What home says about the row that has the cursor."""

from collections.abc import Iterator, Mapping

from textual.content import Content

from allheard.core.discussion.state import Discussion
from allheard.core.discussion.verdict import verdict_of
from allheard.core.discussion.wording import POSITION_WORDS, verdict_line
from allheard.core.result.caveats import caveats
from allheard.core.result.summary import Summary
from allheard.core.text import count, one_line
from allheard.tui.dashboard import signs
from allheard.tui.dashboard.screens.home.inbox import Line, label_of


def of_summary(summary: Summary, whole: Discussion | None, roomy: bool) -> Content:
    """`whole` is there once it has been read."""
    tone = signs.TEXTUAL_STYLES[signs.of_verdict(summary.verdict).tone]
    verdict = Content.styled(verdict_line(summary.verdict), tone)
    if summary.state == "running":
        so_far = f"So far: {verdict.plain}" if summary.verdict.round else "There is no proposal yet."
        verdict = Content(f"It is running. {so_far}")
    if whole:
        verdict += Content("".join(f" {one_line(each, 400)}" for each in caveats(whole, verdict_of(whole))))
    if not roomy:
        return verdict
    title = Content.styled(
        one_line(whole.question if whole and summary.mode == "ask" else summary.title, 400), "bold"
    )
    return Content("\n\n").join([title, verdict, *(_findings(whole) if whole else ())])


def of_line(line: Line, keys: Mapping[str, str], roomy: bool) -> Content:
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


def _findings(discussion: Discussion) -> Iterator[Content]:
    from allheard.core.result.result import Result

    if recommendation := Result(discussion).recommendation:
        yield _section("Recommendation", Content(one_line(recommendation.replace("**", ""), 600)))
    if dissent := next(iter(Result(discussion).votes.against), None):
        words = f"{dissent.who}, {POSITION_WORDS[dissent.position]}: {dissent.reason}"
        yield _section("Strongest dissent", Content(one_line(words, 500)))
    if (round_ := discussion.voted_round) and round_.votes:
        width = max(len(one_line(name, 24)) for name in round_.votes)
        votes = (
            Content.assemble(
                f"{one_line(name, 24):<{width}}  ", signs.of_task(turn, discussion.updated).textual
            )
            for name, turn in round_.votes.items()
        )
        yield _section(f"Votes in round {round_.number}", Content("\n").join(votes))
    if decision := discussion.decision:
        yield _section(
            "Your decision", Content(one_line(f"{decision.choice.capitalize()}ed. {decision.reason}", 400))
        )


def _section(heading: str, body: Content) -> Content:
    return Content.assemble((heading, "$text-muted"), "\n", body)
