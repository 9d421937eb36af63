"""Reading what an expert asks to see in place of an answer: `[NEED: path:120-180]` or `[NEED: word]`."""

import re
from typing import NamedTuple

from allheard.core.discussion.replies.own_words import Spoken
from allheard.core.discussion.replies.positions import closing_marker
from allheard.core.patterns import lazy_pattern
from allheard.core.text import one_line

MOST_NEEDS = 8
_LONGEST_ASIDE = 300
"""With more words than this and a position, a reply is an answer that also wishes it had seen more."""
_MARKER = lazy_pattern(
    r"[\[【][*_ ]{0,3}+(?i:need)[*_ ]{0,3}+[:：](?:\*\*)?"
    r"(?P<inside>(?>(?:[^\[\]【】\n]|\[[^\[\]\n]{0,80}\]){1,300}))[\]】]"
    r"|NEED(?:\*\*)?:(?:\*\*)?(?P<bare>[^\n]{1,300})$",
    re.MULTILINE,
)
_LINES = lazy_pattern(
    r"(?:: ?L?|#L|,? \(?lines? )(?P<first>\d{1,9})(?: ?(?:[-–—]|\.\.|to) ?L?(?P<last>\d{1,9}))?\)?$",
    re.IGNORECASE,
)


class Need(NamedTuple):
    what: str
    """A path or a word. Only the repository can tell which."""
    first: int | None = None
    last: int | None = None


def read_needs(text: str) -> tuple[Need, ...]:
    """It is empty where the reply is an answer."""
    spoken, aside = Spoken(text), len(text)
    needs: dict[Need, None] = {}
    for match in _MARKER.finditer(text, spoken.start, spoken.end):
        setting = spoken.setting(match.start())
        follows_another = spoken.before(match.start()).rstrip(" ,").endswith("]") and needs
        if (setting.opens or follows_another) and setting.wrapping != "quotation" and (need := _need(match)):
            needs[need], aside = None, aside - len(match[0])
        if len(needs) == MOST_NEEDS:
            break
    if needs and (marker := closing_marker(text)):
        aside -= spoken.start + len(text) - marker.start
        return () if aside > _LONGEST_ASIDE else tuple(needs)
    return tuple(needs)


def _need(match: re.Match[str]) -> Need | None:
    words = _unwrapped(one_line(match["inside"] or match["bare"], 400))
    lines = _LINES.search(words)
    if lines is None:
        return Need(words) if words else None
    first, last = sorted(max(1, int(number)) for number in (lines["first"], lines["last"] or lines["first"]))
    path = _unwrapped(words[: lines.start()])
    return Need(path, first, last) if path else None


def _unwrapped(words: str) -> str:
    return words.strip(" `\"'“”").removeprefix("**").removesuffix("**")
