"""Replies that a provider reports as answers, and that are none: an error, a refusal, or half a sentence."""

import re

from allheard.core.discussion.replies.own_words import outside_reasoning
from allheard.core.discussion.replies.positions import SUPPORTING, closing_marker, without_marker
from allheard.core.fences import code_blocks
from allheard.core.patterns import lazy_pattern
from allheard.core.recovery.classify import classify
from allheard.core.recovery.error_text.output import error_in_output
from allheard.core.recovery.faults import Fault
from allheard.core.text import is_blank, one_line, printable

_SHORT = 1000
_ADVISES = lazy_pattern(r"\bI (?:recommend|suggest|propose|would|think)\b|(?<!Input )(?<![Yy]ou )\bshould\b")
_EXPLAINS = lazy_pattern(r"\b(?:I|so|because|when|means|instead|but|position)\b|`|\n\n.*\n\n", re.IGNORECASE)
_REPORTS_A_FAILURE = lazy_pattern(
    r"\W*(?:[\w.]*(?:error|exception|fehler|fatal)|the|this|your?|there|an?|we|our|over|insufficient|invalid"
    r"|incorrect|rate|quota|api|request|too|model|no|server|service|upstream|provider|sorry|\d{3})\b",
    re.IGNORECASE,
)
_FAILED = lazy_pattern(
    r"exceed|reached|too (?:low|long|large|many)|insufficient|invalid|incorrect|not (?:valid|found)|expired"
    r"|used up|\bover\b|unavailable|overloaded|try again|an error|failed|refused|timed out|exhausted"
    r"|\b[45]\d\d\b",
    re.IGNORECASE,
)
_TO_THE_CALLER = lazy_pattern(
    r"\b(?:please (?:try|retry|check|contact|wait|reduce|upgrade)|try again"
    r"|you(?: have|'ve)? (?:exceeded|reached)"
    r"|(?:your|this) (?:account|api key|credits?|quota|plan|organization)|processing your request)",
    re.IGNORECASE,
)
_REFUSAL = lazy_pattern(
    r"\W*(?:(?:(?:i'm|i am) (?:\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|(?:my )?apologies|unfortunately|no"
    r"|as an? (?:ai|\w* ?language model)[\w ]{0,30})[^.,!\n]{0,40}?[.,!]?\s+(?:but )?){0,2}"
    r"(?:i(?: can ?not| can't| won't| will not|(?: am|'m) (?:unable|not able|not allowed|not going) to)"
    r"(?: be able to)? (?:(?:help|assist|comply|fulfill?|engage|participate)\b(?! but| \w+ing\b)"
    r"|(?:provide|offer|give)(?: \w+){0,2}"
    r" (?:assistance|help|information|guidance|instructions|summary|response)"
    r"|(?:do|answer|review|summari[sz]e|process|discuss|provide|share|complete|continue(?: with)?|respond to)"
    r" (?:that|this|it|your request|the request)\b)"
    r"|i (?:must|have to) (?:\w+ly )?(?:decline|refuse)(?: to (?:answer|help|assist)| this request|\.)"
    r"|(?:es tut mir leid|entschuldigung|leider)\b[^.]{0,60}\bnicht (?:\w+ )?(?:\w*helfen|behilflich)"
    r"|ich kann (?:\w+ ){0,5}nicht (?:helfen|weiterhelfen)|(?:lo siento, (?:pero )?)?no puedo ayudar"
    r"|(?:(?:je suis )?désolée?, (?:mais )?)?je ne peux pas (?:vous |t')?aider"
    r"|(?:很|非常)?(?:抱歉|对不起)[^。]{0,20}(?:无法|不能)|申し訳[^。]{0,40}できません)",
    re.IGNORECASE,
)
_PLACEHOLDER = lazy_pattern(
    r"(?:^|\s)\[(?:(?:\w+ )?error\b|(?:no|empty) (?:response|content|output|reply)"
    r"|(?:\w+ )?truncated)[^\[\]]*\]$",
    re.IGNORECASE,
)
_DANGLING = lazy_pattern(
    r"(?:[,(\[，、]|(?<![\w'`/-])(?:the|an?|and|or|but|because|if|unless|which|whose|than|of|to|with|from|into"
    r"|your|their|its|we|they|you have|must|der|die|das|und|oder|dass|les?|et|que|el|los))$"
)
_MARKED_LINE = lazy_pattern(r"\W*[A-Z][A-Z\d]+:")
_LIST_ITEM = lazy_pattern(r"\s*(?:[-*+•]|\d{1,3}[.)])(?: |$)")
_COMPLETE_WITHOUT_A_STOP = lazy_pattern(
    r"(?:\|.*\||.*://\S+|[^.,:]{1,30}:[*_]* [^\s,]+(?: [^\s,]+){0,2}| {4}.*)$"
)


def fault_in(text: str, now: float, *, is_proposal: bool = False) -> Fault | None:
    """The fault that a model's whole reply is. An expert who writes about an error is answering."""
    start, end = outside_reasoning(text)
    said = text[start:end].strip()
    if is_blank(said):
        return Fault("bad_output", "The answer is empty." if is_blank(text) else "It has only reasoning.")
    if "\x1b" in said:
        said = printable(said).strip()
    prose = without_marker(said) if len(said) <= _SHORT else said
    is_unmarked = prose == said and "[POSITION: " not in said[-_SHORT:]
    if (is_unmarked or (is_proposal and prose != said)) and (
        error := _error(prose, now, is_proposal and is_unmarked)
    ):
        return error
    if len(said) <= _SHORT and _REFUSAL.match(said.replace("’", "'")) and not _opposes(said):
        return Fault("refused", one_line(prose))
    if (placeholder := _PLACEHOLDER.search(said[-300:])) and not _opposes(said):
        return classify(now=now, body=placeholder[0].strip(" \n[]"), default="bad_output")
    if _breaks_off(said, is_proposal) and not _is_closed(said):
        return Fault("bad_output", f"It was cut off, at “…{one_line(said[-60:])}”.")
    return None


def _error(text: str, now: float, is_suspect: bool) -> Fault | None:
    """A known message is an error. Other words must report a known failure, and advise nothing."""
    found = error_in_output(text)
    if (found is None and len(text) > _SHORT) or _ADVISES.search(text):
        return None
    if found and found.certain:
        return classify(now=now, body=found.text)
    if not (found or is_suspect or _TO_THE_CALLER.search(text)) or _EXPLAINS.search(text):
        return None
    if not (_REPORTS_A_FAILURE.match(text) and _FAILED.search(text)):
        return None
    fault = classify(now=now, body=text)
    return None if fault.kind == "unknown" and not _TO_THE_CALLER.search(text) else fault


def _opposes(text: str) -> bool:
    marker = closing_marker(text)
    return marker is not None and marker.position not in (*SUPPORTING, "PROPOSAL")


def _is_closed(text: str) -> bool:
    marker = closing_marker(text)
    return marker is not None and (marker.position != "PROPOSAL" or "\n\n" not in text[marker.start :])


def _breaks_off(text: str, is_proposal: bool) -> bool:
    """A proposal goes to the vote as it is, so a doubt is enough. Elsewhere it takes a dangling word."""
    *above, last = text[-4000:].split("\n")
    if not is_proposal and _MARKED_LINE.match(last):
        return False  # A reason after a marker is seldom a whole sentence.
    if (dangles := _DANGLING.search(last[-20:]) is not None) or not is_proposal:
        return dangles
    if any(not block.is_closed for block in code_blocks(text)):
        return True
    if last.startswith("#") or last.rstrip("*_").endswith((":", "：")) or _LIST_ITEM.fullmatch(last):
        return True
    if last.count("[") > last.count("]") or (last.startswith("|") and not last.endswith("|")):
        return True
    if not last[-1].isalnum() or _COMPLETE_WITHOUT_A_STOP.match(last):
        return False
    if last.count("(") > last.count(")") or last.count("**") % 2 or last.count("`") % 2:
        return True
    if _LIST_ITEM.match(last):  # Many write their lists without full stops.
        items = [line for line in above if _LIST_ITEM.match(line)]
        return bool(items) and items[-1].rstrip().endswith((".", "。"))
    return re.search(r"[.,;!?](?:\s|$)|[。，]", text[-4000:]) is not None
