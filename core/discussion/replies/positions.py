"""Reading an expert's position out of its answer. When in doubt there is none."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

import msgspec

from allheard.core.discussion.replies.own_words import own_lines, without_quoted_words
from allheard.core.errors import unknown
from allheard.core.text import one_line

Vote = Literal["SUPPORT", "SUPPORT_WITH_CONDITIONS", "CONCERN", "OBJECTION"]
Position = Literal["SUPPORT", "SUPPORT_WITH_CONDITIONS", "CONCERN", "OBJECTION", "PROPOSAL"]
VOTES: tuple[Vote, ...] = get_args(Vote)

_BY_LETTERS: dict[str, Position] = {name.replace("_", ""): name for name in get_args(Position)}
_MARKER = re.compile(r"\[[\s*_]{0,8}position[\s*_]{0,8}[:：]([^\[\]\n]{0,160})\]", re.IGNORECASE)
_HEDGE = re.compile(
    r"n['’]t\b|\b(?:not?|cannot|never|would|will|if|than|said|says|wrote|gave|voted|like|nicht|kein\w*)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile("[.!?。！？]")
_DECORATION = " \t*_#-+•"
_SEPARATORS = "-–—:"
_REASON_WIDTH = 2000
_LONGEST_JOINER = 5
"""A line such as "or" between two markers leaves them side by side."""


class Marker(NamedTuple):
    position: Position
    reason: str
    start: int
    """Where in the answer it stands."""


def position_named(words: str) -> Position | None:
    return _BY_LETTERS.get(words.strip()) or _BY_LETTERS.get(re.sub(r"[\s*_\\`.-]", "", words).upper())


def vote_named(words: str) -> Vote:
    """The vote that a person typed."""
    position = "SUPPORT_WITH_CONDITIONS" if words.lower() == "conditions" else position_named(words)
    if position is None or position == "PROPOSAL":
        raise unknown("position", words, VOTES)
    return position


def closing_marker(text: str) -> Marker | None:
    """The expert's own last marker. None where there is any doubt which position it gives."""
    last: tuple[Position, int, re.Match[str]] | None = None
    side_by_side: set[Position | None] = set()
    given: set[Position] = set()
    must_close = introduced = False
    for offset, line in own_lines(text):
        if not side_by_side and not given and "[" not in line:  # Most lines, before any marker.
            introduced = ":" in line and line.rstrip(" \r*_").endswith(":")
            continue
        if matches := list(_unquoted_markers(line)) if "[" in line else []:
            named = [position_named(match[1]) for match in matches]
            side_by_side.update(named)
            if len(side_by_side) > 1 or (position := named[-1]) is None:
                last = None
            elif _is_given(position, line, matches[0]):
                given.add(position)
                # It may be quoted without quote marks, unless the answer ends with it.
                last, must_close = (position, offset, matches[-1]), introduced or len(given) > 1
            elif last and last[0] != position:
                last = None  # It names another position in passing, after the one it gave.
        elif line:
            last = None if must_close else last
            if not line.startswith("  ") and len(line.strip(_DECORATION)) > _LONGEST_JOINER:
                side_by_side.clear()
        introduced = line.rstrip(" \r*_").endswith(":")
    if last is None:
        return None
    position, offset, match = last
    return Marker(position, _reason(text, offset + match.end()), offset + match.start())


def position_alone(text: str) -> Marker | None:
    """The reply to "only your position, please": a marker, the bare word, or a JSON object."""
    if marker := closing_marker(text):
        return marker
    try:
        fields = msgspec.json.decode(text, type=dict[str, str])
    except msgspec.DecodeError:
        word, _, reason = text.strip().partition(" - ")
        fields = {"position": word, "reason": reason}
    position = position_named(fields.get("position", "")[:80])
    return Marker(position, one_line(fields.get("reason", ""), _REASON_WIDTH), 0) if position else None


def without_marker(text: str) -> str:
    """An answer as prose: without its marker, where that is its last line."""
    marker = closing_marker(text)
    if marker is None or "\n" in text[marker.start :].strip():
        return text.strip()
    return text[: marker.start].rstrip(_DECORATION + "\n").strip()


def _unquoted_markers(line: str) -> Iterator[re.Match[str]]:
    if _MARKER.search(line):
        for match in _MARKER.finditer(without_quoted_words(line)):
            if line[match.start() - 1 : match.start()] not in ("'", "‘", '"', "“", "„", "`"):
                yield match


def _is_given(position: Position, line: str, match: re.Match[str]) -> bool:
    """Whether the marker is given, rather than mentioned in a sentence."""
    sentence = _SENTENCE_END.split(line[max(0, match.start() - 300) : match.start()])[-1].strip(_DECORATION)
    after = line[match.end() :].strip(" \t*_.\r")
    if after[:1].islower() or after.upper().replace("_", " ").startswith("WITH CONDITIONS"):
        return False
    if not any(map(str.isalpha, sentence)):
        return True
    set_apart = sentence[-1] in ":：" or after.startswith(tuple(_SEPARATORS))
    # "I cannot give [POSITION: SUPPORT] - it leaks" has the form, and would do the most harm.
    return set_apart and not (position.startswith("SUPPORT") and _HEDGE.search(sentence))


def _reason(text: str, marker_end: int) -> str:
    """The rest of the marker's line, or else the paragraph after it."""
    reason, _, below = text[marker_end : marker_end + 2 * _REASON_WIDTH].partition("\n")
    if not reason.strip(" \t*_.\r" + _SEPARATORS):
        reason = below.strip().split("\n\n")[0]
    reason = reason.lstrip(" \t*_" + _SEPARATORS).rstrip()
    if reason.count("**") % 2:
        reason = reason.removesuffix("**")
    return one_line(reason, _REASON_WIDTH)
