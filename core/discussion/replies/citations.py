"""Finding the citations in an answer, and checking them against the numbered sources."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct

from allheard.core.discussion.replies.quotations import Quotations
from allheard.core.fences import outside_code

CITATION_RULE = (
    'Cite a source as [S3], or with a quotation as [S3: "exact words"]. Cite only the numbered sources '
    "given, and copy each quotation word for word: citations are checked."
)

Problem = Literal["no such source", "the quotation is not in it", "too many quotations to check"]

_LONGEST_RANGE = 50
_SOURCE = r"(?:S|[Ss]ources? S?)"
_OPEN = "[\"“„«'‘`]"
_CLOSE = "[\"”“»'’`]"
# What must follow the number keeps "[S3 bucket]" and "[S3-compatible]" out.
_HEAD = rf"\[ ?{_SOURCE}\d{{1,9}}+(?= ?(?:[\],;:&(§]|{_OPEN}|[-–—] ?(?:S?\d|{_OPEN})|and |pp?\.|page|line))"
# No attempt reads past the next citation, which keeps the whole scan linear.
_QUOTED = (
    rf"{_HEAD}[^\[\]\n\"“„«'‘`]{{0,80}}+{_OPEN}"
    rf"(?>(?!{_HEAD})(?:\[[^\[\]]*+\]|[\s\S]))*?{_CLOSE}[^\[\]\n\"”]{{0,40}}+\]"
)
_SCAN = (
    r"(?P<ticks>`{1,3}+)(?!`)(?>(?:[^`\n]++|(?!(?P=ticks)(?!`))`++){1,20})(?P=ticks)|`++"
    rf"|(?P<citation>{_QUOTED}|{_HEAD}[^\[\]\n]{{0,2000}}+\])"
)
_ITEM = (
    rf"(?:\b{_SOURCE}|(?<=\d, )(?=\d{{1,2}}\b)|(?<=\d,)(?=\d{{1,2}}\b))"
    r"(?P<first>\d{1,9})(?: ?[-–] ?S?(?P<last>\d{1,9}))?"
    r"|\b(?:pp?\.|pages?|lines?) ?[\d, –-]++"
    rf"|(?<!\w){_OPEN}(?P<words>(?s:.*?))"
    rf"(?:{_CLOSE}(?=[,;] ?{_SOURCE}\d| and {_SOURCE}\d|(?:[,;]| and)? {_OPEN}|[^\"”»'’`]{{0,40}}+\Z)|\Z)"
)
_OPENER_OF = {'"': '"', "”": "“", "“": "„", "»": "«"}


class BadCitation(Struct, frozen=True):
    start: int
    end: int
    citation: str
    """`text[start:end]`, which takes in a quotation that stands before the brackets."""
    problem: Problem
    source: int


class _Citation(NamedTuple):
    start: int
    end: int
    claims: list[tuple[list[int], str | None]]
    """Source numbers, and the quotation that one of them must hold."""


def cited_sources(text: str) -> set[int]:
    return {number for citation in _citations(text) for numbers, _ in citation.claims for number in numbers}


def check_citations(text: str, sources: Mapping[int, str]) -> list[BadCitation]:
    """What is wrong with the citations of `text`, in order. One citation can have several problems."""
    quotations = Quotations(sources)
    bad = []
    for start, end, claims in _citations(text):
        citation = text[start:end]
        problems: dict[tuple[Problem, int], None] = {}
        for numbers, words in claims:
            real = [number for number in dict.fromkeys(numbers) if number in sources]
            problems |= {("no such source", number): None for number in numbers if number not in sources}
            if words and real and not any(found := [quotations.is_in(number, words) for number in real]):
                problem: Problem = (
                    "too many quotations to check" if None in found else "the quotation is not in it"
                )
                problems[problem, real[0]] = None
        bad += [BadCitation(start, end, citation, problem, number) for problem, number in problems]
    return bad


def mark_citations(text: str, bad: Iterable[BadCitation]) -> str:
    """The text with a warning after each bad citation."""
    pieces = []
    done = 0
    for entry in sorted(bad, key=lambda entry: entry.end):
        pieces += [text[done : entry.end], f" (⚠ S{entry.source}: {entry.problem})"]
        done = entry.end
    return "".join([*pieces, text[done:]])


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(_SCAN), re.compile(_ITEM)


def _citations(text: str) -> Iterator[_Citation]:
    done = 0
    for start, end, claims in _runs(text):
        if not any(words for _, words in claims) and (before := _quotation_before(text, done, start)):
            start = before[0]
            claims = [([number for numbers, _ in claims for number in numbers], before[1])]
        yield _Citation(start, end, claims)
        done = end


def _runs(text: str) -> Iterator[_Citation]:
    """The citations outside code, with neighbours such as `[S1][S2]` as one."""
    run = None
    for match in chain.from_iterable(_patterns()[0].finditer(text, *span) for span in outside_code(text)):
        if not match["citation"]:
            continue
        claims = _claims(match["citation"][1:-1])
        if run and text[run.end : match.start()] in ("", " ", ", "):
            run.claims.extend(claims)
            run = run._replace(end=match.end())
            continue
        if run:
            yield run
        run = _Citation(match.start(), match.end(), claims)
    if run:
        yield run


def _claims(inside: str) -> list[tuple[list[int], str | None]]:
    claims: list[tuple[list[int], str | None]] = []
    numbers: list[int] = []
    for item in _patterns()[1].finditer(inside):
        if item["first"]:
            if not claims or claims[-1][1] is not None or len(numbers) > _LONGEST_RANGE:
                numbers = []
                claims.append((numbers, None))
            first, last = int(item["first"]), int(item["last"] or item["first"])
            numbers += range(first, last + 1) if 0 <= last - first < _LONGEST_RANGE else (first, last)
        elif item["words"]:
            claims.append((numbers, item["words"]))
    return claims


def _quotation_before(text: str, earliest: int, bracket: int) -> tuple[int, str] | None:
    """Where it starts, and its words. A single word in quote marks is a term, not a quotation."""
    line = text[earliest:bracket].rpartition("\n")[2]
    before = line.rstrip(" .,*_(")
    opened = before.rfind(_OPENER_OF[before[-1]], 0, -1) if before[-1:] in _OPENER_OF else -1
    words = before[opened + 1 : -1]
    if opened < 0 or before[opened - 1 : opened].isalnum() or words[:1].isspace() or " " not in words:
        return None
    return bracket - len(line) + opened, words
