"""Reading which option an expert chose: `[CHOICE: Redis] - reason`. It is never guessed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from allheard.core.discussion.replies.own_words import Spoken, remark, stands_in, takes_back

NONE = "NONE"
"""The choice of something better than any option."""
_MOST = 200
_LABELLED = (
    r"(?:(?P<bracket>[\[【])[*_ ]{0,3}+)?(?<![^\W_])%s"
    r"(?P<label_closed>[*_ \"]{0,3}+\])?[*_ \"]{0,3}+[:：]\s*+"
)
_LABEL = re.compile(_LABELLED % "choice", re.IGNORECASE)
_ARGUMENT = re.compile(_LABELLED % "(?P<side>for|against)", re.IGNORECASE)
_WRAPPING = "[*_`\"'“” ]{0,6}"
_CLOSED = rf"{_WRAPPING}(?:[,;.，。]{_WRAPPING})?[\]】]"
_STRAY = "*_`\"'“”‘’ ,;:，、；："
_SET_OFF = r"[*_`\"'”]{0,4}(?=[ \t\r]*+(?:\n|$|[.:](?:\s|$)|[–—]|- ))"
_GOES_ON = re.compile(r"[*_` ]*+(?:[?/]|(?:or|and|is|was|would|could|might|seems|if)\b)")


class Chosen(NamedTuple):
    option: str | None
    """It is spelled as the user wrote it. None for something better than any of them."""
    reason: str


class Argument(NamedTuple):
    option: str
    is_for: bool
    sentence: str


def read_choice(text: str, options: Sequence[str], material: Iterable[str] = ()) -> Chosen | None:
    """The one option that the answer's markers name in full, or None where the expert must be asked."""
    if "\n" not in text and not _LABEL.search(text):
        text = f"CHOICE: {text}"  # One line that is an option's name, with or without a reason.
    spoken, names = Spoken(text), sorted([*options, NONE], key=len, reverse=True)
    named, given = set(), None
    labels = list(islice(_LABEL.finditer(text, spoken.start), _MOST + 1))
    for label in labels if len(labels) <= _MOST else ():
        name, end = _option_after(label, names)
        if name or (label["bracket"] and not re.match(r"\W*X\]", text[label.end() : label.end() + 9])):
            named.add(name)
        setting = spoken.setting(label.start())
        is_quoted = setting.wrapping == "quotation" or bool(setting.wrapping and setting.presented)
        if name and setting.opens and not is_quoted and not _GOES_ON.match(text, end):
            given = name, label, end
    if given is None or len(named) > 1:
        return None
    name, label, end = given
    line = text[label.start() : spoken.line_end(end)]
    if takes_back(text[end:]) or stands_in(line, "choice", material):
        return None
    return Chosen(name if name in options else None, spoken.reason(end)[0])


def read_arguments(text: str, options: Sequence[str]) -> Iterator[Argument]:
    """These are the lines `[FOR: name] - sentence` and `[AGAINST: name] - sentence` that name an option."""
    spoken, names = Spoken(text), sorted(options, key=len, reverse=True)
    for label in islice(_ARGUMENT.finditer(text, spoken.start), _MOST):
        name, end = _option_after(label, names)
        if (
            name
            and spoken.setting(label.start()).opens
            and (sentence := remark(text[end : spoken.line_end(end)]))
        ):
            yield Argument(name, label["side"].upper() == "FOR", sentence)


def without_choice(text: str) -> str:
    """A proposal loses the line that only names its option."""
    return re.sub(r"(?im)^[*_`# ]{0,6}\[CHOICE: .{1,300}\][*_` ]{0,4}$\n?", "", text).strip()


def bare_name(option: str) -> str:
    """Punctuation around a name is no part of it, unlike that of ".NET", "C++" or "C#"."""
    return option.lstrip(_STRAY).rstrip(f"{_STRAY}.!?。！？")


def _option_after(label: re.Match[str], names: list[str]) -> tuple[str | None, int]:
    ending = _CLOSED if label["bracket"] and not label["label_closed"] else _SET_OFF
    bare = [(name, short) for name in names if (short := bare_name(name)) and short != name]
    for name, spelling in [*zip(names, names, strict=True), *bare]:
        words = r"\s+".join(map(re.escape, spelling.split()))
        if found := re.compile(f"{_WRAPPING}{words}{ending}", re.IGNORECASE).match(label.string, label.end()):
            return name, found.end()
    return None, label.end()
