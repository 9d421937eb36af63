"""A voter may give its findings as a headed list, a table or JSON. This rewrites them in our form."""

import re
from typing import Any

import msgspec

from allheard.core.patterns import lazy_pattern

_RANK = r"blockers?|blocking|critical|major|minor"
_PLACE_FIRST = lazy_pattern(
    r"(?im)^([^\w\n>]{0,8}[\w./-]{1,200}:\d[\d-]{0,20}[`*:]{0,3}) (\[finding:[^\]\n]{1,30}\])"
)
_TABLE_ROW = lazy_pattern(rf"(?im)^\|(?:[^|\n]{{0,200}}\|){{0,3}}?[ *`]*({_RANK})[ *`]*\|.*")
_HEADED_LIST = lazy_pattern(
    rf"(?im)^(?:#{{1,6}} |\*\*)?({_RANK})(?: issues| findings)?[*:]{{0,3}}\n+"
    r"((?:(?:[-*+]|\d{1,3}[.)]| ) .*\n?)+)"
)
_PLACE = lazy_pattern(r"[`*]*[\w./-]+:\d[\d-]*[`*]*")
_JSON = lazy_pattern(r'(?s)(?:```\w*\n)?(\{\s*".*\}|\[\s*\{.*\])(?:\n```)?')


def in_our_form(text: str) -> str:
    """Beside findings that are in the form already, a table or a list only sums them up."""
    text = _PLACE_FIRST.sub(r"\2 \1", text.replace("【", "[").replace("】", "]"))
    if "[finding" in text.lower():
        return text
    if '"severity"' in text:
        text = _JSON.sub(_from_json, text, count=1)
    return _HEADED_LIST.sub(_from_list, _TABLE_ROW.sub(_from_row, text))


def _marker(rank: str) -> str:
    return f"[FINDING: {rank.lower().removesuffix('s')}]"


def _from_row(row: re.Match[str]) -> str:
    cells = [cell.strip() for cell in row[0].split("|") if re.search(r"[^\W\d]{2}", cell)]
    said = sorted(
        (cell for cell in cells if cell.strip(" *`") != row[1]), key=lambda cell: not _PLACE.fullmatch(cell)
    )
    return f"{_marker(row[1])} {' - '.join(said)}" if said else row[0]


def _from_list(found: re.Match[str]) -> str:
    return re.sub(r"(?m)^(?:[-*+]|\d{1,3}[.)]) ", f"{_marker(found[1])} ", found[2])


def _from_json(found: re.Match[str]) -> str:
    try:
        data = msgspec.json.decode(found[1])
    except (msgspec.DecodeError, RecursionError):
        return found[0]
    entries = data.get("findings", [data]) if isinstance(data, dict) else data
    rated = (
        [each for each in entries if isinstance(each, dict) and "severity" in each]
        if isinstance(entries, list)
        else []
    )
    return "\n\n".join(map(_from_entry, rated)) + "\n" if rated else found[0]


def _from_entry(entry: dict[str, Any]) -> str:
    place = ":".join(str(entry[key]) for key in ("path", "file", "location", "line") if entry.get(key))
    words = [
        value
        for key, value in entry.items()
        if isinstance(value, str) and key not in ("severity", "path", "file", "location", "line", "id")
    ]
    return f"{_marker(str(entry['severity']))} {place}{' - ' * bool(place)}" + "\n".join(words)
