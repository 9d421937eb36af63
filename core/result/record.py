"""A decision record needs a short title, the options as they were weighed, and the proposal in its parts."""

import re
from itertools import chain
from typing import NamedTuple

from allheard.core.discussion.replies.choices import NONE, read_arguments
from allheard.core.discussion.replies.own_words import outside_reasoning, remark
from allheard.core.fences import marked_lines
from allheard.core.result.choices import FirstChoices
from allheard.core.result.prose import paragraphs, whole_sentences
from allheard.core.result.result import Result
from allheard.core.text import one_line

_TITLE_WIDTH = 72
_ARGUMENTS_SHOWN = 3
_HEADING = re.compile(r"#{1,6} +(.{1,200}?)[ #]*|\*\*([^*.!?]{1,60})\*\*:?")
_LABEL = re.compile(
    r"^(?:(?:my |the |final |revised |updated )*(?:recommendation|proposal|decision|summary|answer|vorschlag)"
    r"(?: \(?\w+ ?\d\)?| \(\w+\))?\s*(?:[:–—-]\s*|$))+",
    re.IGNORECASE,
)
_ALTERNATIVES = re.compile(r"\W*(?:\w+ ){0,2}alternativ", re.IGNORECASE)
_RISKS = re.compile(
    r"\W*(?:\w+ ){0,2}(?:risk|risik|riesgo|risque|consequence|trade-?off|downside)", re.IGNORECASE
)
_TO_THE_REVIEWERS = re.compile(r"respon|answer|repl|reviewer|feedback|address|objection", re.IGNORECASE)
_NAMED_ITEM = re.compile(
    r"^(?:[-*+]|\d{1,2}[.)]) +\*\*([^*\n]{1,200}?)[:.]?\*\*(.*(?:\n +\S.*)*)\n?", re.MULTILINE
)
_SENTENCE_GAP = re.compile(r"(?<=[.!?])\s+")
_BUT = re.compile(r"^(?:but|however)[:,]? +", re.IGNORECASE)
_LOOSE_END = re.compile(
    r"(?:[\s,;:(–—-]+(?:a|an|the|and|or|of|to|for|in|on|at|by|with|from|that|which|our|is|are|as|if|but)?)+$"
)


class WeighedOption(NamedTuple):
    name: str
    good: list[str]
    bad: list[str]
    account: str = ""
    """The lead's own words on an alternative weigh both sides."""


class DecisionRecord(NamedTuple):
    title: str
    chosen: str
    """The proposal goes by this name. It is empty for a review, and without a proposal."""
    options: list[WeighedOption]
    outcome: str
    """This is the proposal as Markdown, without the parts that stand elsewhere."""
    alternatives: str
    """The lead said this of alternatives that it did not list by name."""
    risks: str


def record_of(result: Result) -> DecisionRecord:
    start, end = outside_reasoning(result.proposal)
    parts = _parts(result.proposal[start:end])
    heading = "" if not parts or _ALTERNATIVES.match(parts[0][0]) else _plain(parts[0][0])
    if result.changes and len(parts) > 1 and _TO_THE_REVIEWERS.search(parts[-1][0]):
        parts.pop()  # The record says what the panel changed, and leaves the exchange to the report.
    kept: dict[str, list[str]] = {"outcome": [], "alternatives": [], "risks": []}
    for number, (name, body) in enumerate(parts):
        if number and (_ALTERNATIVES.match(name) or _RISKS.match(name)):
            kept["alternatives" if _ALTERNATIVES.match(name) else "risks"].append(body)
        else:
            is_said_above = not name or (not number and len(heading) <= _TITLE_WIDTH and body)
            kept["outcome"].append(body if is_said_above else f"### {name}\n\n{body}")
    outcome, alternatives, risks = ("\n\n".join(each).strip() for each in kept.values())
    own_name = _name_of_the_proposal(result, heading)
    options, chosen = _weighed(result, own_name)
    said_above = "\n".join([risks, *(voice.reason for voice in result.votes.against)])
    options = [
        each._replace(bad=_first_few(_unsaid(each.bad, said_above if each.name == chosen else "")))
        for each in options
    ]
    by_name = {each.name.casefold(): each for each in options}
    for name, account in _NAMED_ITEM.findall(alternatives):
        weighed = by_name.get(name.casefold()) or WeighedOption(one_line(name), [], [])
        sentences = _SENTENCE_GAP.split(whole_sentences(remark(account, 2000), 2000))
        new = " ".join(_unsaid(sentences, "\n".join([*weighed.good, *weighed.bad])))
        by_name[name.casefold()] = weighed._replace(account=_BUT.sub("", new))
    options = list(by_name.values())
    title = _title(result, own_name, chosen)
    return DecisionRecord(title, chosen, options, outcome, _NAMED_ITEM.sub("", alternatives).strip(), risks)


def _parts(proposal: str) -> list[tuple[str, str]]:
    """Each heading comes with the text below it. Text before the first one has an empty heading."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    for line, is_code in marked_lines(proposal):
        if not is_code and (heading := _HEADING.fullmatch(line.rstrip())):
            parts.append(((heading[1] or heading[2]).strip("*: "), []))
        else:
            parts[-1][1].append(line)
    joined = ((name, "\n".join(lines).strip("\n")) for name, lines in parts)
    return [(name, body) for name, body in joined if name or body.strip()]


def _weighed(result: Result, own_name: str) -> tuple[list[WeighedOption], str]:
    """The user's options come in the user's order. A proposal that is none of them is one more."""
    choices = result.choices
    options = [_argued(option, result, choices) for option in result.discussion.setup.options if choices]
    if choices and choices.proposed not in (None, NONE):
        return options, choices.proposal_name
    if not result.proposal or (choices and choices.proposed is None):
        return options, own_name
    good = [voice.reason for voice in result.votes.in_favour if voice.position == "SUPPORT"]
    return [*options, WeighedOption(own_name, _first_few(good), [])], own_name


def _argued(option: str, result: Result, choices: FirstChoices) -> WeighedOption:
    """Those who chose an option speak for it first, and those who did not speak against it first."""
    answers = sorted(
        (task.answer for task in choices.asked if task.answer), key=lambda each: each.choice != option
    )
    said = (read_arguments(answer.text, result.discussion.setup.options) for answer in answers)
    arguments = [each for each in chain.from_iterable(said) if each.option == option]
    reasons = [answer.reason for answer in answers if answer.choice == option]
    return WeighedOption(
        option,
        _first_few([*reasons, *(each.sentence for each in arguments if each.is_for)]),
        [each.sentence for each in reversed(arguments) if not each.is_for],
    )


def _unsaid(sentences: list[str], said: str) -> list[str]:
    """Only a whole sentence in the same words is a repeat, since one "not" makes it another."""
    known = {_words(part) for line in said.split("\n") for part in (line, *_SENTENCE_GAP.split(line))}
    return [each for each in sentences if _words(each) not in known]


def _words(sentence: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+|[<>]", _BUT.sub("", sentence).casefold()))


def _first_few(sentences: list[str]) -> list[str]:
    distinct = {each.casefold().rstrip("."): whole_sentences(each, 600) for each in sentences if each}
    return list(distinct.values())[:_ARGUMENTS_SHOWN]


def _name_of_the_proposal(result: Result, heading: str) -> str:
    return _shortened(heading if 0 < len(heading) <= _TITLE_WIDTH else _plain(result.recommendation))


def _title(result: Result, own_name: str, chosen: str) -> str:
    """A title that the user gave comes first, then the lead's words for the decision, then the question."""
    setup = result.discussion.setup
    if setup.title and not one_line(setup.question.lstrip("# \n"), 400).startswith(
        setup.title.lstrip("# ")[:40]
    ):
        return _shortened(setup.title)
    if " " in own_name or not own_name.isascii():  # A bare "Yes" says nothing without its question.
        return own_name
    topic = _topic(setup.question, result.discussion.id)
    return f"{topic.rstrip('?')}: {chosen}" if result.choices and chosen else topic


def _topic(question: str, name: str) -> str:
    """It is a text's heading, else the first sentence that asks something, else the first of all."""
    if heading := _HEADING.fullmatch(question.lstrip().partition("\n")[0].rstrip()):
        return _shortened(_plain(heading[1] or heading[2]))
    sentences = _SENTENCE_GAP.split(" ".join(paragraphs(question)))
    asking = next((each for each in sentences if each.endswith("?")), sentences[0])
    return _shortened(_plain(asking)) or f"Decision {name}"


def _plain(markdown: str) -> str:
    words = one_line(markdown, 400).replace("**", "").replace("`", "")
    return _LABEL.sub("", re.sub(r" ?\[S\d[^\]]*\]", "", words)).strip()


def _shortened(words: str) -> str:
    """It ends where a sentence or a clause does, and failing that after a word."""
    words = re.split(r"(?<!\.\w)[.!](?:\s|$)|。|,? because |, since ", words)[0]
    words = re.sub(r"^(?:I|We) (?:recommend|propose|suggest) (?:that )?(?:we |you )?", "", words)
    if len(words) > _TITLE_WIDTH:
        start = words[: _TITLE_WIDTH + 1]
        clauses = [each.start() for each in re.finditer(r"[,;:] | [(–—-]| (?:and|so) ", start)]
        end = next((at for at in reversed(clauses) if at > _TITLE_WIDTH // 4), start.rfind(" "))
        words = _LOOSE_END.sub("", start[: end if end > 0 else _TITLE_WIDTH])
    return words[:1].upper() + words[1:] if words.partition(" ")[0].isalpha() else words
