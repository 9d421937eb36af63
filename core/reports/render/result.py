"""The top of a report: the verdict, the recommendation, the facts, and what was voted on."""

import re
from datetime import datetime

from allheard.core.discussion.cost import cost_of
from allheard.core.discussion.outcome import Decision, Verdict
from allheard.core.discussion.replies.positions import without_marker
from allheard.core.discussion.setup import IMPORTED
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.wording import caveats, source_note, verdict_line
from allheard.core.reports import digest
from allheard.core.reports.render import document as d
from allheard.core.reports.render.votes import voice_line
from allheard.core.text import count, duration, one_line

_TONES: dict[Decision, d.Tone] = {"approved": "good", "rejected": "bad", "incomplete": "warn"}
_QUESTION_SHOWN = 3000
_LINES_SHOWN = 8
_FILES_NAMED = 12


def title(discussion: Discussion) -> str:
    """The title of a long text is its start, of which the first line reads best."""
    first_line = one_line(discussion.question.lstrip().partition("\n")[0], 160)
    given = discussion.setup.title
    if not given or given == one_line(discussion.question, 160):
        given = first_line.lstrip("# ") if any(map(str.isalpha, first_line)) else given
    return given or f"Discussion {discussion.id}"


def moment(at: float) -> str:
    return f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M %Z}"


def banner(discussion: Discussion, verdict: Verdict, more: list[d.Line]) -> d.Banner:
    sentences = caveats(discussion, verdict)
    if discussion.state == "running":
        sentences.append("It is still running, so this may change.")
    if discussion.setup.claimed:
        sentences.append(f"The imported file claims: {discussion.setup.claimed.rstrip('.')}.")
    tone = "warn" if verdict.provisional else _TONES[verdict.decision]
    return d.Banner(verdict_line(verdict), tone, [" ".join(sentences), *more] if sentences else more)


def own_decision(discussion: Discussion) -> list[d.Line]:
    if (decided := discussion.decision) is None:
        return []
    return [
        (d.Strong("The user's decision:"), f" {decided.choice}ed on {moment(decided.at)}. ", decided.reason)
    ]


def opening(discussion: Discussion, verdict: Verdict) -> list[d.Block]:
    blocks: list[d.Block] = []
    if recommendation := digest.recommendation(discussion):
        label = "Recommendation" if verdict.decision == "approved" else "Recommendation (not approved)"
        blocks.append(d.Section(label, [d.Quote(recommendation)], minor=True))
    changes = [(f"Round {change.round}: ", d.Said(change.text)) for change in digest.changes(discussion)]
    blocks += d.bullets("What the panel changed", changes)
    if dissent := digest.strongest_dissent(discussion):
        blocks.append(d.Section("Strongest dissent", [d.Paragraph(voice_line(dissent))], minor=True))
    return blocks


def facts(discussion: Discussion) -> d.Section:
    setup, cost = discussion.setup, cost_of(discussion.tasks.values())
    models = {name: seat.expert.model.removeprefix(f"{IMPORTED}/") for name, seat in discussion.seats.items()}
    participants = (
        f"{name} ({'lead, ' * (name == discussion.lead)}{model})" for name, model in models.items()
    )
    tokens = f" ({cost.input_tokens:,} tokens in, {cost.output_tokens:,} out)" if cost.input_tokens else ""
    kind = [setup.rules.name, *["review"] * (setup.mode == "review"), *["independent"] * setup.independent]
    follows = f", follows {', '.join(setup.follows)}" if setup.follows else ""
    table = d.Facts(
        [
            ("Date", moment(discussion.started)),
            ("Participants", ", ".join(participants)),
            ("Rounds", f"{len(discussion.rounds)} of at most {discussion.rounds_allowed}"),
            ("Duration", duration(discussion.elapsed(discussion.updated))),
            ("Cost", f"{cost}{tokens}".removeprefix("cost ")),
            ("Discussion", (d.Code(discussion.id), f" in allheard ({', '.join(kind)}){follows}")),
        ]
    )
    return d.Section("Details", [table], minor=True)


def question(discussion: Discussion, full: bool, *, always: bool = False) -> list[d.Block]:
    """Left out where the title says it all."""
    text = discussion.question
    if discussion.setup.mode == "review" or (text == title(discussion) and not always):
        return []
    blocks: list[d.Block] = [d.Quote(text)]
    if len(text) > _QUESTION_SHOWN and not full:
        start = text[:_QUESTION_SHOWN].rpartition("\n")[0] or text[:_QUESTION_SHOWN]
        rest = f"{count(len(text) - len(start), 'more character')}: "
        blocks = [d.Quote(start), d.Paragraph((rest, d.Code(f"allheard show {discussion.id} --full")))]
    return [d.Section("Question", blocks, minor=True)]


def subject(discussion: Discussion) -> d.Section:
    if discussion.setup.mode == "review":
        return d.Section("Reviewed Text", _outline(discussion.question))
    round_ = discussion.voted_round
    if round_ is None or round_.lead is None:
        return d.Section("Final Proposal", [d.Paragraph("There is none: the lead has not written one.")])
    note = source_note(round_.lead)
    byline = d.Paragraph(f"By {round_.lead.expert}{f' ({note})' if note else ''}, in round {round_.number}.")
    proposal = discussion.proposal(round_) or ""
    return d.Section("Final Proposal", [byline, d.Quote(without_marker(proposal) or proposal)])


def _outline(text: str) -> list[d.Block]:
    """Its reader has the text already, and a diff would bury the result."""
    lines = count(text.rstrip("\n").count("\n") + 1, "line")
    if files := re.findall(r"^diff --git [^\n]{1,1000}? \"?b/([^\n\"]{1,300})", text, re.MULTILINE):
        more = [f"and {len(files) - _FILES_NAMED:,} more"] if len(files) > _FILES_NAMED else []
        named: list[d.Line] = [*map(d.Code, files[:_FILES_NAMED]), *more]
        return [d.Paragraph(f"A diff of {count(len(files), 'file')}, {lines}:"), d.Bullets(named)]
    start = "\n".join(text.strip("\n")[:600].split("\n")[:_LINES_SHOWN])
    is_whole = start == text.strip("\n")
    return [d.Paragraph(f"{lines}:" if is_whole else f"{lines}, beginning:"), d.Verbatim(start)]
