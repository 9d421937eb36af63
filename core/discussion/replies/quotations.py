"""A quotation is found in its source, whatever became of its spacing, quote marks and letter case."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

_CHUNK = 1 << 20
_SEARCHABLE = 16 << 30
"""Characters that one answer may have us search, so that thousands of false quotations cannot stall us."""

_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…|\. \. \.)\]?")
_SAME_AS = {**dict.fromkeys("\"'`‘’‚‛“”„‟«»‹›*\\\xad\u200b\ufeff", ""), **dict.fromkeys("‐‑‒–—−", "-")}
_BETWEEN_DIGITS = re.compile(r"(?<=\d)\s++(?=\d)")
_HYPHEN = re.compile(r"-(?<=[^\W\d]-)(?=[^\W\d])")  # also a word that was broken at the end of a line
_SAFE_CUT = re.compile(r"[a-z](?=[a-z])")
_NOT_INSIDE_NUMBER = re.compile(r"(?!(?<=\d)[.,]?\d|(?<=\d[.,])\d)")


class Quotations:
    """Searches sources. Each is normalised at most once, and only if an exact search fails."""

    def __init__(self, sources: Mapping[int, str]) -> None:
        self._sources = sources
        self._plain: dict[int, list[str]] = {}
        self._known: dict[tuple[int, str], bool] = {}
        self._left = _SEARCHABLE

    def is_in(self, number: int, quotation: str) -> bool | None:
        """It is None if there were too many to check."""
        if (number, quotation) not in self._known:
            found = self._left >= 0 and self._search(number, quotation)
            if not found and self._left < 0:
                return None
            self._known[number, quotation] = found
        return self._known[number, quotation]

    def _search(self, number: int, quotation: str) -> bool:
        source = self._sources[number]
        if self._holds(source, [quotation]):
            return True
        if number not in self._plain:
            self._plain[number] = [_plain(reading) for reading in _readings(source)]
        parts = [_plain(part).strip(".,;:!?") for part in _ELLIPSIS.split(quotation)]
        return any(self._holds(reading, parts) for reading in self._plain[number])

    def _holds(self, text: str, parts: list[str]) -> bool:
        """All the parts, in order. "5% of users" is not in "25% of users"."""
        self._left -= len(text)
        at = 0
        for part in filter(None, parts):
            while (at := text.find(part, at)) >= 0 and self._left >= 0:
                if _NOT_INSIDE_NUMBER.match(text, at) and _NOT_INSIDE_NUMBER.match(text, at + len(part)):
                    break
                at += 1
                self._left -= 2000 + len(part)  # what a turn of this loop is worth
            else:
                return False
            at += len(part)
        return True


def _readings(source: str) -> Iterator[str]:
    yield source
    if source.startswith("diff --git "):  # code is quoted without the signs in the margin
        yield source.replace("\n+", "\n ").replace("\n-", "\n ")


def _plain(text: str) -> str:
    """In chunks, since the words of a whole source would take ten times its memory."""
    chunks = []
    start = 0
    while start < len(text):
        cut = _SAFE_CUT.search(text, start + _CHUNK, start + 2 * _CHUNK)
        end = cut.end() if cut else start + 2 * _CHUNK
        chunk = unicodedata.normalize("NFKC", text[start:end]).casefold()
        for sign, same in _SAME_AS.items():
            chunk = chunk.replace(sign, same)
        chunks.append(_HYPHEN.sub("", "".join(_BETWEEN_DIGITS.sub("\0", chunk).split())))
        start = end
    return "".join(chunks)
