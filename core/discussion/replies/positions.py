"""Reading an expert's position out of its answer, by the rule in docs/verdict.md. In doubt there is none."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from allheard.core.discussion.replies.namings import Naming, json_as_prose, namings_in
from allheard.core.discussion.replies.namings import Position as Position
from allheard.core.discussion.replies.own_words import Spoken, stands_in, takes_back
from allheard.core.errors import unknown
from allheard.core.patterns import lazy_pattern

Vote = Literal["SUPPORT", "SUPPORT_WITH_CONDITIONS", "CONCERN", "OBJECTION"]
VOTES: tuple[Vote, ...] = get_args(Vote)
"""They run from the mildest to the hardest."""
SUPPORTING, OPPOSING = VOTES[:2], VOTES[2:]

_BY_LETTERS: dict[str, Position] = {name.replace("_", ""): name for name in get_args(Position)}
_CONDITIONS = lazy_pattern(
    r"(?<![a-z])(?:with|on|under)[ _](?:(?:the|these|following|a|one|two|three|some|few|minor) ){0,3}"
    r"(?:condition|reservation|caveat)s?\b"
    r"|^[^\w\n]*+condition(?:s?[*_ ]*+:(?!\W*+none)|al(?:ly)?(?! (?!on|upon)\w))",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_YET = lazy_pattern(
    r"^\W*(?:if|once|when|after|unless|provided|assuming|pending|subject to|as long as|wenn|falls|sobald)\b"
    r"|\b(?:only (?:if|once|when|after)|provided that|but (?:not|only|first))\b"
    r"|, (?:if|once|provided|assuming|as long as)\b|^(?:\(|is what\b|would\b)",
    re.IGNORECASE,
)
_OPPOSES = lazy_pattern(
    r"I(?<!\wI) (?:(?:\w+ly |must |have to )?(?:object|oppose|reject (?:this|it)|vote against)"
    r"|(?:can ?not|can['’]t|do not|don['’]t|will not|won['’]t) (?:support|approve))\b"
)
_UNKNOWN_MARKER = lazy_pattern(r"\[P(?i:osition):[\s*_`\"<]*+(?!(?i:X\b|support|proposal))")
_HOLDS_UP = lazy_pattern(r"(?:not|NOT|n['’]t|never) (?:be |safe to |ready to )?(?i:merged?|ship|approved?)\b")
_COURTESY = (
    r"[\W_]*+|<\|\w+\|>|</\w+>"
    r"|(?!.*\bbut\b)\W*+(?:(?:would you like|do you want|shall i|want me to)[^.!?]*+\?"
    r"|(?:let me know|(?:i )?hope th|happy to|feel free|thank)[^.!?]*+)\W*+"
)
_REASON_BELOW = lazy_pattern(
    r"(?>(?:\W|</\w+>)*)|\W*+(?:reason|rationale|conditions?)\W*:.*|\s*[-–—] .*", re.IGNORECASE | re.DOTALL
)
_LISTED = r"\s*+(?:[-*+•]|\d{1,3}[.)]|\[F\w+:) .*|\s{2}.*|#+ .*|.{1,60}:\W*"


class Marker(NamedTuple):
    position: Position
    reason: str
    start: int
    """It stands at this offset of the answer."""


def position_named(words: str) -> Position | None:
    return _BY_LETTERS.get(words.strip()) or _BY_LETTERS.get(re.sub(r"[\s*_\\`.-]", "", words).upper())


def vote_named(words: str) -> Vote:
    """The vote that a person typed."""
    position = "SUPPORT_WITH_CONDITIONS" if words.lower() == "conditions" else position_named(words)
    if position is None or position == "PROPOSAL":
        raise unknown("position", words, VOTES)
    return position


def read_position(text: str, material: Iterable[str] = (), *, last_word: bool = False) -> Marker | None:
    """The vote that the answer means, or None where the expert must be asked.

    `last_word` is for an expert who cannot be asked again. Its habits of form are then forgiven, such as
    prose after the marker. Whatever disputes its support still does.
    """
    prose, json = json_as_prose(text)
    spoken = Spoken(prose)
    namings = namings_in(spoken)
    last = _last_marker(spoken, namings)
    if last is None or last.position not in VOTES or not _prevails(spoken, last, namings):
        return None
    marker = Marker(last.position, spoken.reason(last.end)[0], len(text) if json else last.start)
    if last.position not in SUPPORTING:
        return marker
    if _is_disputed(spoken, last, namings) or not (last_word or _is_beyond_doubt(spoken, last)):
        return None
    if stands_in(json or prose[last.start : spoken.line_end(last.end)], last.word, material):
        return None
    if _CONDITIONS.search(marker.reason) or _CONDITIONS.search(prose, last.end):
        return marker._replace(position="SUPPORT_WITH_CONDITIONS")
    return None if last.position == "SUPPORT" and _NOT_YET.search(marker.reason) else marker


def position_asked_again(reply: str, answer: str, material: Iterable[str]) -> Marker | None:
    """The reply to "your position alone".

    After a disputed answer, support needs a reason in new words. After mere opposition it never counts.
    """
    namings = _markerlike(Spoken(json_as_prose(answer)[0]))
    opposes = bool(_OPPOSES.search(answer) or _HOLDS_UP.search(answer))
    was_disputed = (
        opposes
        or any(_hardness(each) >= len(SUPPORTING) for each in namings)
        or any(takes_back(answer[each.end :]) for each in namings[:1])
    )
    marker = read_position(reply, [*material, answer] if was_disputed else material, last_word=True)
    if marker is None or marker.position not in SUPPORTING or not was_disputed:
        return marker
    return marker if marker.reason and any(each.position in SUPPORTING for each in namings) else None


def names_a_position(text: str) -> bool:
    return bool(namings_in(Spoken(json_as_prose(text)[0])))


def closing_marker(text: str) -> Marker | None:
    """The answer's last marker, to show it or to see that it is there. A vote needs `read_position`."""
    spoken = Spoken(text)
    last = _last_marker(spoken, namings_in(spoken))
    return Marker(last.position, spoken.reason(last.end)[0], last.start) if last and last.position else None


def without_marker(text: str) -> str:
    """An answer as prose: without its marker, where that is its last line."""
    marker = closing_marker(text)
    if marker is None or "\n" in text[marker.start :].strip():
        return text.strip()
    prose = text[: marker.start].rstrip(" \t\n*_#-+•\\")
    return prose.removesuffix("\n`").removesuffix("\n>").strip()


def _hardness(naming: Naming) -> int:
    return -1 if naming.position == "PROPOSAL" else VOTES.index(naming.position or "OBJECTION")


def _markerlike(spoken: Spoken) -> list[Naming]:
    return [each for each in namings_in(spoken) if each.is_marker or each.labelled]


def _last_marker(spoken: Spoken, namings: list[Naming]) -> Naming | None:
    """One that is bare, wrapped or inside a sentence counts only where it ends the answer."""
    markers = [each for each in namings if each.is_marker]
    if markers and _ends_the_answer(spoken, markers[-1]):
        return markers[-1]
    return next((each for each in reversed(markers) if each.is_plain and not each.setting.presented), None)


def _prevails(spoken: Spoken, last: Naming, namings: list[Naming]) -> bool:
    """Nothing below it says otherwise, and any other marker above it is a milder one that it corrects."""
    others = [each for each in namings if each.position not in (last.position, "PROPOSAL")]
    below = spoken.line_end(last.end)
    if any(each.start > below for each in others) or takes_back(spoken.text[below:]):
        return False
    rivals = [
        each
        for each in others
        if each.is_marker and each.start < last.start and each.labelled >= last.labelled
    ]
    if not rivals:
        return not (last.setting.presented and last.setting.wrapping)
    between = spoken.text[rivals[-1].end : last.start].split("\n")[1:-1]
    has_prose_between = any(re.match(r" ?\S.{5}", line) for line in between)
    return (
        all(_hardness(each) < _hardness(last) and each.is_plain <= last.is_plain for each in rivals)
        and (has_prose_between or rivals[-1].setting.wrapping != last.setting.wrapping)
        and (last.setting.opens and not last.setting.presented and _ends_the_answer(spoken, last))
    )


def _is_disputed(spoken: Spoken, support: Naming, namings: list[Naming]) -> bool:
    return bool(
        any(_hardness(each) > _hardness(support) for each in namings)
        or (support.setting.presented or not support.setting.opens)
        or takes_back(spoken.text[support.end :])
        or _OPPOSES.search(spoken.text, spoken.start)
        or _UNKNOWN_MARKER.search(spoken.text, spoken.start)
    )


def _is_beyond_doubt(spoken: Spoken, support: Naming) -> bool:
    """Words that we cannot read might take support back, so it must be the last thing said, unquoted."""
    line_end = spoken.line_end(support.end)
    below = spoken.text[line_end : spoken.reason(support.end)[1]] if line_end < len(spoken.text) else ""
    maybe_reasoning = _markerlike(Spoken(spoken.unopened_reasoning)) if spoken.start else []
    return (
        _ends_the_answer(spoken, support)
        and _REASON_BELOW.fullmatch(below) is not None
        and support.setting.wrapping != "quotation"
        and not re.match(r"[*_` ]*+(?!with )[a-z]", spoken.text[support.end : support.end + 20])
        and not _HOLDS_UP.search(spoken.text, spoken.start)
        and not any(_hardness(each) > _hardness(support) for each in maybe_reasoning)
    )


def _ends_the_answer(spoken: Spoken, marker: Naming) -> bool:
    """Only its reason follows, or a courtesy, or the list of what it asks for."""
    if spoken.line_end(marker.end) == len(spoken.text):
        return True
    reason, end = spoken.reason(marker.end)
    reason_is_below = reason and not re.search(r"\w", spoken.text[marker.end : spoken.line_end(marker.end)])
    if reason_is_below and not marker.is_plain:
        # It is a heading or a quotation with words about it, unless the answer opens with it.
        return (
            not spoken.text[spoken.start : marker.start].strip(" \n*_#") and marker.word.upper() != "CONCERNS"
        )
    has_list = marker.is_plain and (marker.position != "SUPPORT" or _CONDITIONS.search(reason))
    harmless = re.compile(f"{_COURTESY}|{_LISTED}" if has_list else _COURTESY, re.IGNORECASE)
    return all(map(harmless.fullmatch, spoken.text[end:].splitlines()))
