"""Reading what a voter thinks of the findings that it was asked about: `[F1: wrong] - reason`."""

import re
from collections.abc import Collection, Iterable
from itertools import islice, pairwise
from typing import Any, NamedTuple

from allheard.core.discussion.replies.own_words import Setting, Spoken, remark, stands_in, takes_back
from allheard.core.findings.finding import Opinion, OpinionWord
from allheard.core.patterns import lazy_pattern

_MOST = 5000
_REASON_WIDTH = 2000
# Any opinion below `unsure` helps to overrule a blocker, so it must be as undisputed as support.
_HARDNESS: dict[OpinionWord, int] = {
    "wrong": 0,
    "fixed": 0,
    "minor": 1,
    "major": 2,
    "unsure": 3,
    "blocker": 4,
}
_MARKER = lazy_pattern(
    r"[\[【]?[*_`]{0,3}+(?<![^\W_])(?P<ids>F\d{1,6}(?:(?:, ?| and | & )F\d{1,6}){0,20})"
    r"(?:[\]*_` ]{0,4}+[:：=|–—-]|(?P<in_a_sentence> (?:is|are|remains)"
    r"(?: (?:an?|still|indeed|really)){0,3} ))"
    r"[\[*_` ]{0,5}+(?:(?P<blocker>blocker|blocking|critical)|(?P<major>major)|(?P<minor>minor|nit)"
    r"|(?P<wrong>wrong|invalid|incorrect|refuted|false positive)|(?P<unsure>unsure|uncertain|not sure)"
    r"|(?P<fixed>fixed|resolved)|(?P<real>real|valid|right|correct|confirmed|open|not (?:wrong|fixed)))"
    r"(?![^\W_])(?P<closing>[*_` ]{0,4}[\]】])?",
    re.IGNORECASE,
)
_CALLS_IT_A_BLOCKER = lazy_pattern(
    r"(?i)\b(?:this|it|that)(?: is|'s|’s) (?:\w+ly |still )?a blocker"
    r"|\bmust be \w+ (?:first|before (?:merg|ship|releas))"
)
_SET_OFF = lazy_pattern(r"[*_`]*+[^\S\n]*+(?:[\n.:|‐-―]|-(?!\w)|$)")
_GOES_ON = lazy_pattern(r"[*_` ]*+(?:[?/]|(?:or|is|was|would|could|might|seems|if)\b)")
_REASON_END = lazy_pattern(r"\n[^\w\n]*+(?:FINDING[:*]|POSITION[:*])|\n(?:\W|\d[.)]){0,12}$", re.IGNORECASE)


class _Naming(NamedTuple):
    match: re.Match[str]
    numbers: set[int]
    word: str
    opinion: OpinionWord | None
    """None where it only says that the finding is real."""
    setting: Setting
    is_marker: bool


def read_opinions(text: str, asked: Collection[int], material: Collection[str] = ()) -> dict[int, Opinion]:
    """The opinions come by the number of their finding. One that is missing or in doubt is left out."""
    spoken = Spoken(text)
    namings = list(_namings(spoken))
    starts = [each.match.start() for each in namings if each.is_marker] + [len(text)]
    until = dict(pairwise(starts))
    about: dict[int, list[_Naming]] = {number: [] for number in asked}
    for naming in namings:
        for number in naming.numbers & about.keys():
            about[number].append(naming)
    for naming in _namings(Spoken(spoken.unopened_reasoning)):
        for number in naming.numbers & about.keys() if naming.is_marker else ():
            about[number].append(naming._replace(is_marker=False))
    opinions = {}
    for number, named in about.items():
        last = next((each for each in reversed(named) if each.is_marker and each.opinion), None)
        if last is None or last.opinion is None:
            continue
        below = text[last.match.end() : until[last.match.start()]]
        if _HARDNESS[last.opinion] >= _HARDNESS["unsure"] or _is_undisputed(
            spoken, last, named, below, material
        ):
            reason = _REASON_END.split(below[: 2 * _REASON_WIDTH])[0]
            opinions[number] = Opinion(last.opinion, remark(reason, _REASON_WIDTH))
    return opinions


def _is_undisputed(
    spoken: Spoken, last: _Naming, named: list[_Naming], below: str, material: Iterable[str]
) -> bool:
    hardness = _HARDNESS[last.opinion or "blocker"]
    # To call a finding real disputes `wrong` and `fixed`, and no severity.
    if any(_HARDNESS[each.opinion or "minor"] > hardness for each in named):
        return False
    if last.setting.wrapping == "quotation" or (last.setting.wrapping and last.setting.presented):
        return False
    if _CALLS_IT_A_BLOCKER.search(below):
        return False
    # Further down, a change of mind is about this finding only where it names it.
    later = spoken.text[last.match.end() + len(below) :].split("\n")
    names_it = re.compile(rf"\bF(?:{'|'.join(map(str, last.numbers))})\b")
    if takes_back(below) or any(names_it.search(line) and takes_back(line) for line in later):
        return False
    return not stands_in(
        spoken.text[last.match.start() : spoken.line_end(last.match.end())], last.word, material
    )


def _namings(spoken: Spoken) -> Iterable[_Naming]:
    above: _Naming | None = None
    matches = list(islice(_MARKER.finditer(spoken.text, spoken.start), _MOST + 1))
    for match in matches if len(matches) <= _MOST else ():
        opinion: Any = next((name for name in _HARDNESS if match[name]), None)
        setting = spoken.setting(match.start())
        if above and above.is_marker and "```" not in spoken.text[above.match.end() : match.start()]:
            # The lines of one list stand as its first does.
            is_same_list = above.setting.wrapping == setting.wrapping
            setting = setting._replace(presented=above.setting.presented) if is_same_list else setting
        is_whole = match["closing"] or _SET_OFF.match(spoken.text, match.end())
        is_marker = is_whole and not match["in_a_sentence"] and not _GOES_ON.match(spoken.text, match.end())
        numbers = set(map(int, re.findall(r"\d+", match["ids"])))
        above = _Naming(
            match, numbers, match[opinion or "real"], opinion, setting, bool(is_marker and setting.opens)
        )
        yield above
