"""Reading the findings out of an answer, in whatever form a model gave them."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from textwrap import dedent
from typing import NamedTuple

from allheard.core.fences import code_blocks
from allheard.core.findings.other_forms import in_our_form
from allheard.core.findings.report import FindingSeverity, Report
from allheard.core.patterns import lazy_pattern
from allheard.core.text import one_line

_TITLE_WIDTH = 300
_WORDS: dict[FindingSeverity, str] = {
    "blocker": "blocker|blocking|blocks?|critical|fatal|severe|show-?stopper|must[- ]fix|high|p[01]",
    "major": "major|medium|moderate|important|significant|serious|warning|should[- ]fix|p2",
    "minor": r"(?:non-?|not (?:a )?)block\w+|minor|low|nit(?:pick)?|trivial|info\w*|suggestion|optional",
}
_SEVERITY = lazy_pattern(
    "|".join(rf"(?<![^\W_])(?P<{name}>{words})(?![^\W_]|[\w/-]*\.\w)" for name, words in _WORDS.items()), re.I
)
_ANY = rf"(?:{'|'.join(_WORDS.values())})(?![^\W_])"
_NUMBER = r"(?:[ #]{0,2}F?\d{1,4})?"
_HAS_A_PLACE = r".{0,300}?\.\w{1,8}:\d"
# A marker opens its line, after list and heading marks, or follows the end of a sentence.
_MARKER = lazy_pattern(
    r"(?:^(?P<margin>[^\w\n>\"“'\[]{0,16}+(?:F?\d{1,4}[.):][^\w\n>\"“'\[]{0,8}+)?_{0,2})"
    r"|(?<=[.!?:] )\*{0,2}(?=\[f))"
    rf"(?:\[[ *_]{{0,3}}(?:finding|issue(?=:)){_NUMBER}(?![^\W_])(?P<inside>[^\[\]\n]{{0,300}}+)\]"
    rf"|\[?finding{_NUMBER}[ *_]{{0,3}}[:：(\[–—-][ *_(\[`]{{0,4}}"
    rf"(?:(?P<named>{_ANY})[)\]]?|(?={_HAS_A_PLACE}))"
    rf"|\[(?:severity: ?)?(?P<bracketed>{_ANY})\](?!\()"
    rf"|(?P<bare>blocker|critical|major|minor|nit)(?=[*_]{{0,2}}(?:[:：]| [(`–—-]){_HAS_A_PLACE})"
    rf"|(?=[\w./-]{{1,200}}:\d[\d-]{{0,20}}[ *`:–—-]{{1,6}}[\[(](?P<after>{_ANY})[\])]))",
    re.IGNORECASE | re.MULTILINE,
)
_END = lazy_pattern(
    r"^[^\w\n>]{0,8}_{0,2}(?:(?:my |final ){0,2}position[ *_]{0,3}[:：]|F\d{1,4} ?: ?\w+[ *_]{0,2}\]|need: )"
    r"|(?<![`\"'])\[position:|^(?:---+|\*\*\*+)[ \t]*$"
    r"|^(?P<level>#{1,6}) (?!\W*(?:fix|suggest|why|what|how|impact))",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED_FINDINGS = lazy_pattern(r"^> ?\**\[finding.*(?>(?:\n>.*)*)", re.IGNORECASE | re.MULTILINE)
_NOTHING = lazy_pattern(
    r"\W*(?:none|nothing|n/?a|no (?:\w+ )?(?:finding|issue|fault|blocker)s?)(?: found)?\W*", re.I
)
_LINES = (
    r"[~+-]?(?P<line>\d{1,9})(?:\+|(?:[-–]|\.\.| to | [-–] (?=\d+ [-–—] ))L?(?P<end>\d{1,9})\b|:\d{1,4})?"
    r"(?:, ?\d{1,9}(?:-\d{1,9})?\b)*"
)
_FILE = r"[\w@.~$+/\\][\w@.~$+/\\()\[\]-]{0,300}"
_PLACES = [
    lazy_pattern(rf"{form}(?![^\W_])", re.IGNORECASE)
    for form in (
        rf"(?:lines? |L|:)(?P<path>){_LINES}(?: (?:of|in) `?(?P<of>[\w./-]+\.\w+))?",
        rf"(?P<path>){_LINES}(?=[`*]*(?: [-–—] |: |$))",
        rf"(?P<path>{_FILE}?)[`*]{{0,2}}(?:[:：]L?| : |#L){_LINES}",
        rf"(?P<path>(?=\S*?[./]\w){_FILE}?)[`*]{{0,2}}[,:]? \(?(?:at )?(?:lines? |L){_LINES}",
        rf"(?P<path>[\w./-]+(?: [\w./-]+){{1,4}}\.\w{{1,8}}):{_LINES}(?=[`*]*(?: [-–—]|:|$))",
        rf"(?P<path>(?=[^\s(]*?(?:/|\.[a-z]))(?:{_FILE})?\w)(?:::?[\w./]+(?:\(\))?)?"
        r"(?=[`*)]*(?: [-–—|] |: |:?$))",
    )
]
_IN_PASSING = lazy_pattern(
    rf"(?<![\w./:-])(?P<path>[\w./-]{{1,200}}\.[a-z]\w{{0,7}}):{_LINES}", re.IGNORECASE
)
_LEAD_IN = lazy_pattern(
    r"[\s*`(\[,|–—-]*+(?::(?!\d)[\s*`]*+)?(?:(?:in|at|file|location|place|where)\**:?\** [`*]*+)?", re.I
)
_SEPARATOR = lazy_pattern(
    r"(?:\]\(\S*\))?[*`)\]]*+(?: \([^()]{0,60}\)(?= [-–—] ))?\s*+"
    r"(?:[-–—－→:|.,]{1,2}\**(?:\s+|$)|[-–—](?=[A-Z]))?"
)
_STATED_SEVERITY = lazy_pattern(r"(?im)^\W{0,6}severity\W{1,6}(.{1,30})")
_SENTENCE_END = lazy_pattern(r"(?<=[.!?。])(?<!\.\w\.)\s+")


class _Place(NamedTuple):
    path: str = ""
    line: int | None = None
    end_line: int | None = None


def read_reports(text: str) -> list[Report]:
    """The reports in the order given, none of them located yet. `text` is an answer without its reasoning."""
    text = _unwrapped(in_our_form(text.replace("\r\n", "\n")))
    if not _MARKER.search(spoken := _without_code(text)):
        text = _QUOTED_FINDINGS.sub(_unquoted, text)
        spoken = _without_code(text)
    markers = [*_MARKER.finditer(spoken)]
    # Beside findings in the form, a line that opens with a severity only sums them up.
    starts = [*([each for each in markers if "finding" in each[0].lower()] or markers), None]
    reports = []
    for marker, following in pairwise(starts):
        assert marker
        limit = following.start() if following else len(text)
        depth = (marker["margin"] or "").count("#") or 6
        ends = (end for end in _END.finditer(spoken, marker.end(), limit) if len(end["level"] or "") <= depth)
        end = next((each.start() for each in ends), limit)
        reports.append(_report(marker, text[marker.end() : end]))
    return list(dict.fromkeys(filter(None, reports)))


def _unwrapped(text: str) -> str:
    """A block that opens with a finding is the form, copied with its fence. Other code is only quoted."""
    parts, at = [], 0
    for block in code_blocks(text):
        if _MARKER.match(text, block.body_start):
            parts += [text[at : block.start], text[block.body_start : block.body_end]]
            at = block.end
    return "".join([*parts, text[at:]])


def _unquoted(run: re.Match[str]) -> str:
    """A voter may set its own findings as a quotation. After "The test holds:" they are the material's."""
    before = run.string[max(0, run.start() - 200) : run.start()].rstrip().rpartition("\n")[2]
    is_cited = before.rstrip("*_").endswith(":") and "finding" not in before.lower()
    return run[0] if is_cited else re.sub(r"(?m)^> ?", "", run[0])


def _without_code(text: str) -> str:
    """The text at its old length, so that offsets hold. A fence that is never closed hides nothing."""
    parts, at = [], 0
    for block in code_blocks(text):
        if block.is_closed:
            parts += [text[at : block.start], ">" * (block.end - block.start - 1), "\n"]
            at = block.end
    return re.sub(r"(?m)^[ \t]*>.*", lambda quoted: ">" * len(quoted[0]), "".join([*parts, text[at:]]))


def _report(marker: re.Match[str], said: str) -> Report | None:
    label = (
        marker["inside"] or marker["named"] or marker["bracketed"] or marker["bare"] or marker["after"] or ""
    )
    heading, _, body = said.partition("\n")
    if not (rated := _SEVERITY.search(label)) and (rated := _SEVERITY.match(heading.lstrip(" *_:-(["))):
        heading = heading.lstrip(" *_:-([")[rated.end() :]
    if not rated and (stated := _STATED_SEVERITY.search(body)):
        rated = _SEVERITY.search(stated[1])
    # One that has no severity is neither waved through as minor nor made a blocker on a guess.
    severity: FindingSeverity = next((name for name in _WORDS if rated and rated[name]), "major")
    place, title = _place_before(heading)
    if not any(place) and marker["inside"]:
        place, rest = _place_before(_SEVERITY.sub("", label, count=1).lstrip(" :"))
        title = title or (rest if any(place) or rated else label.lstrip(" :"))
    first, _, below = body.lstrip("\n").partition("\n")
    if not any(place) and not (found := _place_before(first))[1] and any(found[0]):
        place, body = found[0], below
    if not any(place) and (named := _IN_PASSING.search(title)):
        place = _place(named)
    if not title and not body.lstrip().startswith((">", "```", "~~~")):
        title, _, body = body.lstrip().partition("\n")
    quote, body = _quotation_in(body)
    if not title:
        title, _, body = body.partition("\n")
    if len(title) > _TITLE_WIDTH:
        sentence, *more = _SENTENCE_END.split(title, maxsplit=1)
        body = "\n\n".join([title] if len(sentence) > _TITLE_WIDTH else more) + f"\n\n{body}"
        title = sentence
    title = one_line(_unstyled(title), _TITLE_WIDTH)
    if _NOTHING.fullmatch(label) or _NOTHING.fullmatch(title) or not (title or quote or any(place)):
        return None
    return Report(severity, title or "No words were given.", body.strip(), *place, quote)


def _place_before(words: str) -> tuple[_Place, str]:
    """The place that these words open with, if any, and the words after it."""
    start = lead_in.end() if (lead_in := _LEAD_IN.match(words)) else 0
    found = next(filter(None, (form.match(words, start) for form in _PLACES)), None)
    separator = _SEPARATOR.match(words, found.end() if found else 0)
    rest = words[separator.end() if separator else 0 :].strip()
    if found and separator and not separator[0].strip(" *`)]") and rest[:1].islower():
        rest = words.lstrip(" -–—:")  # The place is the subject of the sentence.
    return _place(found) if found else _Place(), rest


def _place(found: re.Match[str]) -> _Place:
    parts = found.groupdict()
    line, end = (int(parts.get(name) or 0) for name in ("line", "end"))
    path = parts["path"] or parts.get("of") or ""
    return _Place("" if path.upper() == "N/A" else path, line or None, end if 0 < line < end else None)


def _unstyled(title: str) -> str:
    title = title.strip()
    if title.count("**") % 2:
        return title.removesuffix("**").removeprefix("**")
    return title[2:-2] if title.count("**") == 2 and title[:2] == title[-2:] == "**" else title


def _quotation_in(body: str) -> tuple[str, str]:
    """This parts the quoted code from the text. Code after some words may be the fix, and so is text."""
    body = dedent(body).strip("\n")
    lines = body.split("\n")
    if (
        (block := next(code_blocks(body), None))
        and block.start == 0
        and ">" not in lines[0]
        and block.is_closed
    ):
        return dedent(body[block.body_start : block.body_end]).strip("\n"), body[block.end :].strip()
    at = next((at for at, line in enumerate(lines) if line.lstrip().startswith(">")), None)
    if at is None:
        return "", body.strip()
    quoted = list(takewhile(lambda line: line.lstrip().startswith(">"), lines[at:]))
    text = "\n".join(lines[len(quoted) :]) if at == 0 else body
    return dedent("\n".join(_code_of(quoted))).strip("\n"), dedent(text).strip()


def _code_of(quoted: list[str]) -> Iterator[str]:
    for line in quoted:
        code = line.lstrip()[1:].removeprefix(" ").rstrip()
        if not re.fullmatch(r"\s*(?:```|~~~)\w*", code):
            yield code[1:-1] if code.count("`") == 2 and code[0] == code[-1] == "`" else code
