"""Reading an expert's position out of its answer. When in doubt there is none."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

import msgspec

from allheard.core.errors import unknown
from allheard.core.text import one_line

Vote = Literal["SUPPORT", "SUPPORT_WITH_CONDITIONS", "CONCERN", "OBJECTION"]
Position = Literal["SUPPORT", "SUPPORT_WITH_CONDITIONS", "CONCERN", "OBJECTION", "PROPOSAL"]
VOTES: tuple[Vote, ...] = get_args(Vote)

_BY_LETTERS: dict[str, Position] = {name.replace("_", ""): name for name in get_args(Position)}
_MARKER = re.compile(r"\[[\s*_]{0,8}position[\s*_]{0,8}[:：]([^\[\]\n]{0,160})\]", re.IGNORECASE)
_FENCE = re.compile(r"[ \t]*(?:[-*+] +|\d{1,3}[.)] +)?(`{3,}|~{3,})")
_REASONING_TAG = re.compile(
    r"^[ \t]*<(?:think|thinking|reasoning)>|(?<![`\"'])</(?:think|thinking|reasoning)>", re.I | re.M
)
_QUOTATION = re.compile(r"\s*(?:[-*+] +|\d{1,3}[.)] +)?>")
# Words that make a marker in a sentence a mention: "I cannot give [...]", "[...] would be wrong".
_HEDGE_BEFORE = re.compile(
    r"n['’]t\b|\b(?:not|cannot|never|would|could|if|unless|than|instead|said|wrote|gave|like|nicht|kein\w*)\b",
    re.I,
)
_HEDGE_AFTER = re.compile(r"(?:would|could|might|is|was|means|wäre)\b")
_QUOTED = re.compile(r'`[^`]{0,2000}`|"[^"]{0,2000}"|[“„][^“”„]{0,2000}[“”]|«[^«»]{0,2000}»')
_DECORATION = " \t*_#-+•"
_SEPARATORS = "-–—:"
_REASON_WIDTH = 2000


class Marker(NamedTuple):
    position: Position
    reason: str
    start: int
    """Where in the answer it stands."""


def position_named(words: str) -> Position | None:
    return _BY_LETTERS.get(re.sub(r"[\s*_\\`.-]", "", words).upper())


def vote_named(words: str) -> Vote:
    """The vote that a person typed."""
    position = "SUPPORT_WITH_CONDITIONS" if words.lower() == "conditions" else position_named(words)
    if position is None or position == "PROPOSAL":
        raise unknown("position", words, VOTES)
    return position


def closing_marker(text: str) -> Marker | None:
    """The expert's own last marker, unless it is one of several that disagree side by side."""
    last: tuple[Position, int, re.Match[str]] | None = None
    run: set[Position | None] = set()
    for offset, line in _own_lines(text):
        matches = list(_unquoted_markers(line)) if "[" in line else []
        if not matches:
            run.clear()
            continue
        named = [position_named(match[1]) for match in matches]
        run.update(named)
        if len(run) > 1 or (position := named[-1]) is None:
            last = None
        elif _stands_alone(line, matches[0]):
            last = position, offset, matches[-1]
        elif last and last[0] != position:
            last = None  # It names another position in passing, after the one it gave.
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


def _own_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines with their offsets, but for blank ones. Code, quotations and reasoning read as empty."""
    start, end = outside_reasoning(text)
    fence = ""
    for line in text[start:end].split("\n"):
        offset, start = start, start + len(line) + 1
        if not (bare := line.strip()):
            continue
        opening = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
        elif opening and opening[1] not in line[opening.end() :]:
            fence = opening[1]
        elif not _QUOTATION.match(line) and not line.startswith(("    ", "\t")):
            yield offset, line
            continue
        yield offset, ""


def outside_reasoning(text: str) -> tuple[int, int]:
    start, end = 0, len(text)
    if "<" in text:
        for tag in _REASONING_TAG.finditer(text):
            if tag[0].startswith("</"):
                start, end = tag.end(), len(text)
            else:
                end = min(end, tag.start())
    return start, end


def _unquoted_markers(line: str) -> Iterator[re.Match[str]]:
    if not _MARKER.search(line):
        return
    blanked = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), line)
    for match in _MARKER.finditer(blanked):
        if line[match.start() - 1 : match.start()] not in ("'", "‘", '"', "“", "„", "`"):
            yield match


def _stands_alone(line: str, match: re.Match[str]) -> bool:
    """Whether the marker is given, rather than mentioned in the middle of a sentence."""
    before = line[: match.start()].rstrip(_DECORATION)
    after = line[match.end() :].lstrip(" \t*_.\r")
    if not any(map(str.isalpha, before)):
        return not _HEDGE_AFTER.match(after)
    sentence = re.split("[.!?。！？]", before[-300:])[-1]
    return (not after or after[0] in _SEPARATORS) and not _HEDGE_BEFORE.search(sentence)


def _reason(text: str, marker_end: int) -> str:
    """The rest of the marker's line, or else the paragraph after it."""
    reason, _, below = text[marker_end : marker_end + 2 * _REASON_WIDTH].partition("\n")
    if not reason.strip(" \t*_.\r" + _SEPARATORS):
        reason = below.strip().split("\n\n")[0]
    reason = reason.lstrip(" \t*_" + _SEPARATORS).rstrip()
    if reason.count("**") % 2:
        reason = reason.removesuffix("**")
    return one_line(reason, _REASON_WIDTH)
