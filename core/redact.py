"""The one place where secrets are taken out of text."""

import os
import re
from collections.abc import Iterable

from allheard.core.secret_spans import secrets_in
from allheard.core.text import printable

MASK = "[redacted]"
ERROR_LENGTH = 2000
_ECHO = 8  # this many characters of a key in a row count as an echo of it
_PLACEHOLDER_KEYS = frozenset({"ollama", "lm-studio", "lmstudio", "empty", "none", "local", "not-needed"})

_ERROR_SECRETS = [
    (r"(?<=://)[^\s/\"'<>]{1,512}(?=@)", MASK),
    (r"(?i)([?&][\w-]{0,24}(?:key|token|secret|password|sig|signature|credential)=)[^\s&\"']+", rf"\1{MASK}"),
    (r"(?i)\b((?:bearer|basic) )(?=[\w.~+/=-]{0,64}[\d=])[\w.~+/=-]{8,}", rf"\1{MASK}"),
    (
        r"(?i)((?:api[ _-]?key(?: provided)?|token|secret|password)[\"']?\s?[:=]\s?[\"']?)"
        r"(?=[\w+/-]{0,64}\d)[\w+/=-]{12,}",
        rf"\1{MASK}",
    ),
    (r"(?<![\w-])(?:sk-|gsk_|AIza)[\w*…-]{8,}", MASK),
    (r"(?<![\w.])(?:/home|/Users|[A-Za-z]:\\{1,2}Users)[/\\]{1,2}[^\s/\\:\"']+", "~"),
]
_ELIDED = r"(?<![\w-])([\w-]*+)(?:\*{2,}+|\.{3}|…)([\w-]*)"


class Redactor:
    """It masks the keys that it was given, and whatever else has the shape of a secret."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        real = {key for key in map(str.strip, keys) if len(key) >= 4 and key.lower() not in _PLACEHOLDER_KEYS}
        self._keys = sorted(real, key=len, reverse=True)
        # A short plain word is too likely to be meant as a word.
        self._distinctive = [key for key in self._keys if len(key) >= (12 if key.isalpha() else 8)]

    def known(self, text: str) -> str:
        """The text without the configured keys."""
        for key in self._distinctive:
            text = text.replace(key, MASK)
        return text

    def content(self, text: str) -> tuple[str, int]:
        """A question or evidence without what is clearly a secret, and how many were masked. Lines stay."""
        masked = sum(map(text.count, self._distinctive))
        text = self.known(text)
        found = sorted((span, number) for number, spans in enumerate(secrets_in(text)) for span in spans)
        kept, secrets, at = [], set(), 0
        for (start, end), number in found:
            if start >= at:
                kept.append(text[at:start])
                secrets.add(number)
            at = max(at, end)
        return MASK.join([*kept, text[at:]]), masked + len(secrets)

    def error(self, text: str) -> str:
        """Error text that is safe to store and show. Here it is better to mask too much."""
        text = printable(text[: ERROR_LENGTH * 8])
        for key in self._keys:
            text = _without_echoes(text, key)
        text, _ = self.content(text)
        if len(home := os.path.expanduser("~").rstrip("/\\")) > 1:
            text = re.sub(rf"(?<![\w.]){re.escape(home)}(?![\w-])", "~", text)
        for pattern, replacement in _ERROR_SECRETS:
            text = re.sub(pattern, replacement, text)
        text = text.strip()
        return text if len(text) <= ERROR_LENGTH else text[: ERROR_LENGTH - 1] + "…"


def is_secret_name(variable: str) -> bool:
    return bool(re.search("KEY|TOKEN|SECRET|PASSWORD|AUTH", variable, re.IGNORECASE))


def _without_echoes(text: str, key: str) -> str:
    """Mask the key, any long piece of it, and its two ends around stars or dots."""
    if len(key) < _ECHO:
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", MASK, text)

    def elided(match: re.Match[str]) -> str:
        start, end = match.groups()
        return MASK if len(start + end) >= 4 and key.startswith(start) and key.endswith(end) else match[0]

    text = re.sub(_ELIDED, elided, text)
    kept, start, at = [], 0, 0
    while at + _ECHO <= len(text):
        end = at + _ECHO
        if text[at:end] in key:
            while end < len(text) and text[at : end + 1] in key:
                end += 1
            kept.append(text[start:at])
            start = at = end
        else:
            at += 1
    return MASK.join([*kept, text[start:]])
