"""The top of a report: the verdict, the recommendation, the facts, and what was voted on."""

from datetime import datetime

from allheard.core.changes.material import files_of
from allheard.core.discussion.setup import IMPORTED
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.wording import source_note
from allheard.core.reports.render import document as d
from allheard.core.result.result import Result
from allheard.core.text import count, duration, one_line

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


def opening(result: Result) -> list[d.Element]:
    running = ["It is still running, so this may change."] * (result.discussion.state == "running")
    caveats = " ".join([*result.caveats, *running])
    blocks: list[d.Element] = [d.Paragraph(d.Strong(result.choices.line))] if result.choices else []
    blocks.append(d.Callout(result.headline, result.tone, [caveats] if caveats else []))
    for key, label, items in result.sections:
        if key == "recommendation":
            blocks.append(d.Chapter(label, [d.Quote(items[0].text)], minor=True))
        elif key in ("changes", "dissent"):
            blocks += d.bullets(label, [*map(d.phrase_of, items)])
    return blocks


def facts(result: Result) -> d.Chapter:
    discussion, setup, cost = result.discussion, result.discussion.setup, result.cost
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
            *[("Rounds", f"{len(discussion.rounds)} of at most {discussion.rounds_allowed}")]
            * (setup.mode == "ask"),
            ("Duration", duration(discussion.elapsed(discussion.updated))),
            ("Cost", f"{cost.with_saving}{tokens}".removeprefix("cost ")),
            ("Discussion", (d.Code(discussion.id), f" in allheard ({', '.join(kind)}){follows}")),
        ]
    )
    return d.Chapter("Details", [table], minor=True)


def question(discussion: Discussion, full: bool) -> list[d.Element]:
    """The question is left out where the title says it all."""
    if discussion.setup.mode == "review" or discussion.question == title(discussion):
        return []
    shown, rest = question_in_brief(discussion, full)
    return [d.Chapter("Question", [d.Quote(shown), *rest], minor=True)]


def question_in_brief(discussion: Discussion, full: bool) -> tuple[str, list[d.Element]]:
    """A long question is cut, and followed by the way to the rest."""
    text = discussion.question
    if len(text) <= _QUESTION_SHOWN or full:
        return text, []
    start = text[:_QUESTION_SHOWN].rpartition("\n")[0] or text[:_QUESTION_SHOWN]
    rest = f"{count(len(text) - len(start), 'more character')}: "
    return start, [d.Paragraph((rest, d.Code(f"allheard show {discussion.id} --full")))]


def subject(result: Result) -> d.Chapter:
    discussion = result.discussion
    if discussion.setup.mode == "review":
        return d.Chapter("Reviewed Text", _outline(discussion.question))
    round_ = discussion.voted_round
    if round_ is None or round_.lead is None:
        return d.Chapter("Final Proposal", [d.Paragraph("There is none: the lead has not written one.")])
    note = source_note(round_.lead)
    byline = d.Paragraph(f"By {round_.lead.expert}{f' ({note})' if note else ''}, in round {round_.number}.")
    return d.Chapter("Final Proposal", [byline, d.Quote(result.proposal)])


def _outline(text: str) -> list[d.Element]:
    """Its reader has the text already, and a diff would bury the result."""
    lines = count(text.rstrip("\n").count("\n") + 1, "line")
    if files := [file.path for file in files_of(text) if file.header]:
        more = [f"and {len(files) - _FILES_NAMED:,} more"] if len(files) > _FILES_NAMED else []
        named: list[d.Phrase] = [*map(d.Code, files[:_FILES_NAMED]), *more]
        return [d.Paragraph(f"A diff of {count(len(files), 'file')}, {lines}:"), d.Bullets(named)]
    start = "\n".join(text.strip("\n")[:600].split("\n")[:_LINES_SHOWN])
    is_whole = start == text.strip("\n")
    return [d.Paragraph(f"{lines}:" if is_whole else f"{lines}, beginning:"), d.Verbatim(start)]
