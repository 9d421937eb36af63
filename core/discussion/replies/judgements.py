"""Reading a checker's reply. One that cannot be read is a fault, and never a pass."""

import re
from collections.abc import Collection
from typing import Any

from allheard.core.discussion.outcome import Grade, Judgement
from allheard.core.discussion.replies.own_words import remark
from allheard.core.discussion.setup import Text
from allheard.core.recovery.faults import Fault, FaultError

_LINE = r"^[ \t*_#•-]{0,12}(?:\d{1,2}[.)] [*_]{0,2})?"
_COLON = r"[*_\]]{0,3} ?:(?:[*_]{1,3}(?=\s))?[ \t]{0,8}"
_EMPHASIS = "[*_]{0,3}"
_FLAGS = re.IGNORECASE | re.MULTILINE
_MOST_CLAIMS = 50


def read_brief(text: str) -> Judgement:
    scope = re.search(rf"{_LINE}scope{_COLON}{_EMPHASIS}(?:too )?(ok|broad|narrow)\b(.*)", text, _FLAGS)
    brief = re.search(rf"{_LINE}brief{_COLON}{_EMPHASIS}(complete|incomplete)\b[*_]*", text, _FLAGS)
    if not scope or not brief:
        raise _unreadable("the lines SCOPE: OK, BROAD or NARROW and BRIEF: COMPLETE or INCOMPLETE")
    refined = None
    if brief[1].lower() == "incomplete":
        refined = Text(text[brief.end() :].replace(scope[0], "").strip(" \n-:"))
        if not refined:
            raise _unreadable("the refined question after BRIEF: INCOMPLETE")
    size: Any = scope[1].lower()
    return Judgement(refined_question=refined, scope=size, note=remark(scope[2]))


def read_grades(text: str, sources: Collection[int]) -> Judgement:
    lines: list[Any] = re.findall(
        rf"{_LINE}\[?S(\d{{1,6}}){_COLON}{_EMPHASIS}([A-E])\b(?! [a-z])(.*)", text, re.MULTILINE
    )
    grades = {int(n): Grade(letter, remark(why)) for n, letter, why in lines if int(n) in sources}
    if ungraded := [number for number in sources if number not in grades]:
        raise _unreadable(f"a line such as S{ungraded[0]}: B - reason, for each source")
    return Judgement(grades=grades)


def read_claims(text: str) -> Judgement:
    quoted = [
        remark(claim).strip('"“”') for claim in re.findall(rf"{_LINE}unsupported{_COLON}(.+)", text, _FLAGS)
    ]
    claims = [
        claim for claim in quoted if any(map(str.isalnum, claim)) and claim.strip(".*_").lower() != "none"
    ]
    if not quoted and not re.search(rf"{_LINE}none[.*_ ]*$", text, _FLAGS):
        raise _unreadable("lines that start with UNSUPPORTED: or the word NONE")
    return Judgement(unsupported=tuple(dict.fromkeys(claims))[:_MOST_CLAIMS])


def read_score(text: str) -> Judgement:
    found = re.search(
        rf"{_LINE}score{_COLON}{_EMPHASIS}(\d{{1,2}}(?:[.,]\d{{1,2}})?)(?!\d)(?: ?/ ?(\d+))?", text, _FLAGS
    )
    if not found or (score := float(found[1].replace(",", "."))) > 10 or found[2] not in (None, "10"):
        raise _unreadable("a line such as SCORE: 8.5, from 0 to 10")
    return Judgement(score=score, note=remark(text[found.end() :], 2000))


def _unreadable(expected: str) -> FaultError:
    return FaultError(Fault("bad_output", f"The reply must have {expected}."))
