"""A reply without a marker must show that its model read what it was given.

Such a reply may later stand for the material: as notes, or as all that the second ask shows.
"""

import re

from allheard.core.discussion.replies.own_words import outside_reasoning
from allheard.core.patterns import lazy_pattern

_SHORT = 400
_NO_PROSE = lazy_pattern(r"<(?!answer|p>)[\w|]|\{|\[[^\]]*\]$")
_YET_TO_START = lazy_pattern(
    r"(?:^|[.!?]\s+|\n)(?:(?:ok(?:ay)?|sure|first|now|next),? )*"
    r"(?:I(?: will|'ll| am going to|'m going to| need to)|let me|let's)(?: now| first)? "
    r"(?:review|read|open|look|check|start|begin|examine|analy[sz]e|inspect|take|run|see|think)\b"
    r"[^.!?]*[.!…:]*$|^[^.!?]{0,40}[.!?]?\s*(?:please|could you|can you) (?:provide|share|paste|send)\b"
    r"|how (?:can|may) I (?:help|assist)",
    re.IGNORECASE,
)
_ABOUT_THE_SERVICE = lazy_pattern(
    r"\b(?:model|upstream|service|server|provider|gateway|request|api|response|quota|account|backend)\b"
    r".{0,60}\b(?:unavailable|busy|down|maintenance|failed|error|timed out|exceeded|limit|blocked|lost)\b"
    r"|\b(?:try again|something went wrong|an error occurred)\b",
    re.IGNORECASE,
)
_JUDGES = lazy_pattern(
    r"\b(?:fine|good|lgtm|sound|safe|unsafe|correct|wrong|bad|bug|risk|risky|agreed?|disagree|approved?|should"
    r"|must|support|concern|objection)\b",
    re.IGNORECASE,
)
_MATERIAL = "(?:diff|code|changes?|submission|proposal|text|file|attachment|content)"
# Each starts with plain letters, which the search can skip to.
_BLIND = (
    lazy_pattern(
        r"i (?<!\wi )(?:can ?not|can't|could ?not|couldn't|d(?:o|id)(?: not|n't)|(?:was|am) unable to) (?:"
        rf"(?:see|find|access|receive) (?:any|the|a|your) {_MATERIAL}"
        r"(?=[.,]| in your| attached| here| to review)"
        rf"|(?:review|read|open) (?:it|this|(?:the|your) {_MATERIAL})[.,])"
    ),
    lazy_pattern(
        rf"no(?:thing to review| {_MATERIAL} (?:was|has been|is) (?:provided|attached|given|included))"
    ),
)
_OPEN_CLAUSE = lazy_pattern(r"[.!?]\s+[A-Z]|\b(?:that|which|because|however|although|but)\b")


def saw_nothing(text: str) -> bool:
    """It tells whether the model says that it was not given, or did not read, what it was to judge."""
    opening = text[: 5 * _SHORT].replace("’", "'").lower()
    return any(pattern.search(opening) for pattern in _BLIND)


def lack_in_notes(text: str) -> str:
    """It says why the reply is no account of the material, and is empty where it is one."""
    said = text[slice(*outside_reasoning(text))].strip().replace("’", "'")
    last = said[-_SHORT:].rpartition("\n")[2]
    if re.search(r" [a-z]+$", last) and last[0].isalpha() and _OPEN_CLAUSE.search(last):
        return "It stops inside a sentence."
    if _YET_TO_START.search(said[-_SHORT:]) or saw_nothing(said):
        return "It stops before the work has begun."
    if len(said) <= _SHORT and not _JUDGES.search(said):
        if _NO_PROSE.match(said):
            return "It is a program's output, and no answer."
        if _ABOUT_THE_SERVICE.search(said) and len(re.findall(r"[.!?](?:\s|$)", said)) <= 3:
            return "It reads as the provider's own message."
    return ""


def lack_in_a_vote(text: str) -> str:
    """It says why the reply judges nothing, so that to ask for its position alone would invent a vote."""
    said = text[slice(*outside_reasoning(text))].strip()
    says_nothing = len(said) < 12 and not _JUDGES.search(said)
    return lack_in_notes(text) or ("It has neither a position nor a judgement." if says_nothing else "")
