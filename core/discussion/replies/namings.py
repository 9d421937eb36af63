"""Finding every place where an answer names a position, in any usual form. `positions` weighs them."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

import msgspec

from allheard.core.discussion.replies.own_words import Setting, Spoken

Position = Literal["SUPPORT", "SUPPORT_WITH_CONDITIONS", "CONCERN", "OBJECTION", "PROPOSAL"]

_MOST = 1000
_STEMS = b"support concern object proposal oppose reject against block request abstain".split()
_NAME = re.compile(
    r"(?<![^\W_])(?<![^\W_]_)(?:(?P<SUPPORT_WITH_CONDITIONS>support[\s\\_-]{1,3}with[\s\\_-]{1,3}conditions?)"
    r"|(?P<SUPPORT>support)|(?P<CONCERN>concerns?)|(?P<PROPOSAL>proposal)"
    r"|(?P<OBJECTION>object(?:ions?)?)"
    r"|oppose|reject(?:ed)?|against|block(?:ed)?|request[ _]changes|abstain)(?!_?[^\W_])",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:[\[【][\s*_]*+(?P<in_brackets>po[sz]i\w++|[^\W\x00-\x7f]++)"
    r"|po[sz]i[tcçz]\w++|vote|verdict|stance|decision|recommendation)"
    r"(?: is |[\s*_\]\"]*+(?:[:：=|>–—]|- ))(?:[\W_]|X\]){0,12}$|(?P<bracket>[\[【])[\s*_]*+$",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"([*_`\"' ]{0,6}\\?[\]】])?[}$)>]*+")
_SET_OFF = re.compile(r"[*_`\"”]*+[^\S\n]*+(?:[\n.,;:(|!]|-(?!\w)|<[|/]|[^\w\x00-\x7f]|$)")
_GOES_ON = re.compile(r"[*_`\"” ]*+(?:[?/]|(?:or|is|was|would|will|could|might|seems|requires|needs|if)\b)")


class Naming(NamedTuple):
    position: Position | None
    """None for a word of opposition that is not one of ours, such as REJECT."""
    word: str
    start: int
    end: int
    labelled: bool
    setting: Setting
    is_marker: bool
    """It has the form of a vote, and is not only mentioned in a sentence."""

    @property
    def is_plain(self) -> bool:
        return self.labelled and self.setting.opens and not self.setting.wrapping


def namings_in(spoken: Spoken) -> list[Naming]:
    """An answer that names positions without end has named none."""
    found = filter(None, (_naming(spoken, name) for name in _names(spoken.text, spoken.start)))
    namings = list(islice(found, _MOST + 1))
    return namings if len(namings) <= _MOST else []


def json_as_prose(text: str) -> tuple[str, str]:
    """An answer that ends in a JSON object, with that object written out, and the object as it stood."""
    body = text.rstrip("`~ \r\n")
    for start in (body.rfind("\n{") + 1, body.find("{")) if body.endswith("}") else ():
        try:
            fields = msgspec.json.decode(body[start:], type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            continue
        fields = {key.lower(): value for key, value in fields.items()}
        position = fields.pop("position", None) or fields.pop("vote", None) or fields.pop("verdict", None)
        setting = Spoken(text).setting(start)
        if isinstance(position, str) and setting.opens and not setting.presented:
            above = re.sub(r"(?:```|~~~)\w{0,9}\s{0,9}$", "", text[:start])
            reason = " ".join(str(fields.pop("reason", None) or "").split())
            rest = "".join(f"{_as_a_line(*field)}\n\n" for field in fields.items())
            return f"{above}{rest}[POSITION: {position}] - {reason}", body[start:]
    return text, ""


def _as_a_line(key: str, value: Any) -> str:
    """A field such as `"approve": false` is a verdict too."""
    if value is key.startswith(("block", "reject")) and re.match(
        "approv|accept|merge|pass|safe|ok|block|reject", key
    ):
        return "Verdict: reject"
    return f"{key}: {value}" if key in ("vote", "verdict", "decision", "recommendation") else str(value)


def _names(text: str, start: int) -> Iterator[re.Match[str]]:
    """Plain searches find the few places to look at, which keeps a long answer quick."""
    lowered, places = text.encode("ascii", "replace").lower(), []
    for stem in _STEMS:
        at = lowered.find(stem, start)
        while at >= 0:
            in_a_sentence = text[at].islower() and re.fullmatch(rb"(?!is)[a-z]{2} ", lowered[at - 3 : at])
            places += [] if in_a_sentence else [at]
            at = lowered.find(stem, at + 1)
    return filter(None, (_NAME.match(text, at) for at in sorted(places)))


def _naming(spoken: Spoken, name: re.Match[str]) -> Naming | None:
    text, before = spoken.text, spoken.before(name.start())
    position: Any = name.lastgroup
    closing = _CLOSING.match(text, name.end())
    assert closing
    end, is_closed = closing.end(), bool(closing[1])
    stands_alone = is_closed or _SET_OFF.match(text, end) is not None
    label = _LABEL.search(before[-60:])
    if label and label["bracket"]:
        is_an_index = not name[0].isupper() and before[: -len(label[0])][-1:].strip()
        label = None if is_an_index or not is_closed or text.startswith("(", end) else label
    if (position in (None, "PROPOSAL") or name[0].lower() == "object") and not (label and stands_alone):
        return None
    if not (label or name[0].isupper()):
        # An ordinary word names a position only where its line says nothing else, but for a reason.
        is_heading = name[0][-1] == "s" or (position == "CONCERN" and ":" in text[end : end + 3])
        if is_heading or not stands_alone or any(map(str.isalpha, before)):
            return None
    start = name.start() - len(label[0] if label else "")
    setting = spoken.setting(start)
    brackets_hold_more = label and label["in_brackets"] and not is_closed and "]" not in label[0]
    brackets_hold_more = brackets_hold_more and not text.startswith(" - ", end)
    is_whole = stands_alone and not brackets_hold_more and not _GOES_ON.match(text, end)
    is_set_apart = spoken.before(start).rstrip(" *").endswith(":") or text.startswith(" - ", end)
    is_given = setting.opens or bool(label and is_closed and is_set_apart)
    return Naming(position, name[0], start, end, label is not None, setting, is_whole and is_given)
