"""A decision record in the form of MADR 4, to be committed as it is."""

import re
from collections.abc import Sequence
from datetime import datetime

from allheard.core.discussion.setup import IMPORTED
from allheard.core.reports.render import appendix, gaps, top, votes
from allheard.core.reports.render import document as d
from allheard.core.result.record import DecisionRecord, WeighedOption, record_of
from allheard.core.result.result import Result
from allheard.core.result.sections import remark_on
from allheard.core.text import count

# These limitations are about the evidence. The others tell how the run went, which a record can do without.
_ON_THE_EVIDENCE = ("E201", "E202", "E203", "E401", "E402")
_SEARCHED = 20_000
_CAPITALIZED = re.compile(r"(?:A|[A-Z][a-z]+)(?=[ ,'’-])")
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_ORDINARY_OPENING = re.compile(
    r"(?:It|Its|The|This|That|These|There|They|An?|We|Our|You|No|Each|Every|All|One|Too|Not|Most|Only)\b"
)


def decision_record(result: Result, full: bool) -> d.ReportDocument:
    """The panel only advises, so the record stays proposed until the user decides."""
    discussion, record = result.discussion, record_of(result)
    decided = discussion.decision
    seats = (
        f"{name} ({seat.expert.model.removeprefix(f'{IMPORTED}/')})"
        for name, seat in discussion.seats.items()
    )
    front_matter = {
        "status": f"{decided.choice}ed" if decided else "proposed",
        "date": _day(decided.at if decided else discussion.started),
        "consulted": ", ".join(seats),
    }
    names = _names(result, record)
    weighed = [chapter for option in record.options for chapter in _pros_and_cons(option, names)]
    blocks = [
        d.Chapter("Context and Problem Statement", _context(result, full)),
        *_chapter("Considered Options", _considered(result, record)),
        d.Chapter("Decision Outcome", _outcome(result, record)),
        *_chapter("Pros and Cons of the Options", [*weighed, *_passage(record.alternatives)]),
        d.Chapter("More Information", _more(result)),
        *(appendix.sections(result) if full else []),
    ]
    title = f"Rejected: {record.title}" if _is_rejected(result, record) else record.title
    return d.ReportDocument(title, blocks, front_matter)


def _is_rejected(result: Result, record: DecisionRecord) -> bool:
    decided = result.discussion.decision
    return bool(record.chosen and decided and decided.choice == "reject")


def _context(result: Result, full: bool) -> list[d.Element]:
    if result.discussion.setup.mode == "review":
        return [d.Paragraph("The panel reviewed this, as it stood."), *top.subject(result).blocks]
    shown, rest = top.question_in_brief(result.discussion, full)
    return [*_passage(shown), *rest]


def _considered(result: Result, record: DecisionRecord) -> list[d.Element]:
    names: list[d.Element] = [d.Bullets([option.name for option in record.options])] if record.options else []
    return [*names, *([d.Paragraph(f"{result.choices.line}, each made alone.")] if result.choices else [])]


def _outcome(result: Result, record: DecisionRecord) -> list[d.Element]:
    decided, blocks = result.discussion.decision, list[d.Element]()
    if record.chosen:
        is_chosen = decided.choice == "accept" if decided else result.verdict.decision == "approved"
        fate = "Chosen" if is_chosen else "Rejected" if decided else "Proposed"
        because = _because(",", decided.reason) if decided and decided.reason else (".",)
        blocks.append(d.Paragraph((f'{fate} option: "{record.chosen}"', *because)))
    elif result.discussion.lead:
        blocks.append(d.Paragraph("There is no outcome yet: the lead has not written a proposal."))
    # The line above has said what the user decided, and which option it is.
    said = result.caveats[bool(decided and record.chosen) :]
    tie = result.choices.broken_tie if result.choices else ""
    said = [each for each in said if each not in (f"The lead proposes {record.chosen}.", tie)]
    conditions = [
        point for point in result.points if point.kind == "condition" and point.standing != "not raised again"
    ]
    consequences = [*_passage(record.risks), *_bullets([d.phrase_of(remark_on(each)) for each in conditions])]
    for key, title, items in result.sections:
        consequences += d.bullets(title, [*map(d.phrase_of, items)]) if key == "findings" else []
    dissent = _bullets([*map(votes.voice_line, result.votes.against)])
    proposal = _passage(record.outcome)
    if tie:
        blocks.append(d.Paragraph(f"{tie}{' Its reasons follow.' if proposal else ''}"))
    if _is_rejected(result, record):
        proposal = [d.Paragraph("The lead had proposed this:"), d.Quote(record.outcome)] if proposal else []
        foreseen = " Had it been accepted, these would have applied:" if consequences else ""
        consequences.insert(0, d.Paragraph(f"None, since the proposal was rejected.{foreseen}"))
    return [
        *blocks,
        *proposal,
        d.Paragraph((d.Strong("The panel's verdict."), " ", " ".join([result.headline, *said]))),
        d.Chapter(
            "Consequences", consequences or [d.Paragraph("The panel named no risk and set no condition.")]
        ),
        d.Chapter("Dissent", dissent or [d.Paragraph("No voter who was heard opposed it.")]),
    ]


def _names(result: Result, record: DecisionRecord) -> set[str]:
    """A word is a name if an option has it, or if anyone wrote it with a capital within a sentence."""
    discussion = result.discussion
    texts = [
        discussion.setup.question,
        *(task.answer.text for task in discussion.tasks.values() if task.answer),
    ]
    options = [each.name for each in record.options if each.name != record.title]
    return {
        *(name for text in texts for name in _NAME_IN_A_SENTENCE.findall(text[:_SEARCHED])),
        *re.findall(r"\w+", " ".join([*discussion.setup.options, *options])),
    }


def _pros_and_cons(option: WeighedOption, names: set[str]) -> list[d.Element]:
    sides = {"Good,": option.good, "Bad,": option.bad, "Neutral,": [option.account] if option.account else []}
    lines = [_because(side, _as_a_clause(each, names)) for side, said in sides.items() for each in said]
    return _chapter(option.name, _bullets(lines))


def _as_a_clause(sentence: str, names: set[str]) -> str:
    first = _CAPITALIZED.match(sentence)
    return sentence[0].lower() + sentence[1:] if first and first[0] not in names else sentence


def _more(result: Result) -> list[d.Element]:
    discussion, decided = result.discussion, result.discussion.decision
    rounds = count(len(discussion.rounds), "round")
    status = f" {decided.choice.capitalize()}ed by the user on {_day(decided.at)}." if decided else ""
    origin = (
        f"Proposed on {_day(discussion.started)} by a panel of AI experts in {rounds}, as ",
        d.Code(discussion.id),
    )
    changes = [d.Prose(change.text) for change in result.changes]
    limits = [
        each for each in result.limitations if each in discussion.noted or each.code in _ON_THE_EVIDENCE
    ]
    round_ = discussion.voted_round
    unheard = [
        turn for turn in (round_.votes.values() if round_ else ()) if turn.expert in result.verdict.missing
    ]
    return [
        d.Paragraph((*origin, f" in allheard.{status}")),
        *votes.first_choices(result),
        *d.bullets("What the panel changed", changes),
        *d.bullets(
            "Missing votes",
            [
                (
                    f"{turn.expert}: ",
                    *votes.standing_of(discussion, turn),
                    f": {turn.skip_reason}".rstrip(": "),
                )
                for turn in unheard
            ],
        ),
        *d.bullets("Limitations", [each.message for each in limits]),
        *gaps.sources(discussion),
    ]


def _because(opening: str, sentence: str) -> tuple[str, ...]:
    sentence = re.sub(r"(?i)^because ", "", sentence)
    if _ORDINARY_OPENING.match(sentence):
        sentence = sentence[0].lower() + sentence[1:]
    return (f"{opening} because ", d.Prose(f"{sentence}." if sentence[-1:].isalnum() else sentence))


def _chapter(title: str, blocks: list[d.Element]) -> list[d.Element]:
    return [d.Chapter(title, blocks)] if blocks else []


def _passage(markdown: str) -> list[d.Element]:
    return [d.Quote(markdown, adopted=True)] if markdown else []


def _bullets(items: Sequence[d.Phrase]) -> list[d.Element]:
    return [d.Bullets(items)] if items else []


def _day(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d}"
