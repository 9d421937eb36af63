"""The one place where secrets are taken out of text."""

import os
import re
from collections.abc import Callable, Iterable

from allheard.core.text import printable

MASK = "[redacted]"
ERROR_LENGTH = 2000
_ECHO = 8  # this many characters of a key in a row count as an echo of it
_PLACEHOLDER_KEYS = frozenset({"ollama", "lm-studio", "lmstudio", "empty", "none", "local", "not-needed"})

# Each pattern opens with plain text, which `re` finds far faster than it tries alternatives.
_KEY_SHAPES = {
    "sk-": r"[\w-]{20,}",
    "sk_": r"(?:live|test)_\w{16,}",
    "rk_live_": r"\w{16,}",
    "gsk_": r"\w{20,}",
    "xai-": r"[A-Za-z0-9]{32,}",
    "pplx-": r"[A-Za-z0-9]{32,}",
    "AIza": r"[\w-]{30,}",
    r"ya29\.": r"[\w-]{30,}",
    "gh[pousr]_": r"[A-Za-z0-9]{30,}",
    "github_pat_": r"\w{30,}",
    "glpat-": r"[\w-]{20,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "npm_": r"[A-Za-z0-9]{36,}",
    "pypi-AgE": r"[\w-]{40,}",
    "xox[abeprs]-": r"[\w-]{20,}",
    "A[KS]IA": r"[A-Z0-9]{16}\b",
    "eyJ": r"[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}",
}
_KEYS = [
    rf"{start}(?:(?<![\w-]{start})|(?<=\\n{start})|(?<=^-{start})){rest}"
    for start, rest in _KEY_SHAPES.items()
]
_URL_PASSWORD = r"(://[^\s/:@\"'<>]{0,128}+:)([^\s/?#\"'<>]{1,256})(?=@)"
_PRIVATE_KEY = r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?>(?:[^-]|-(?!----)){0,20000}))"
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
    def __init__(self, keys: Iterable[str] = ()) -> None:
        real = {key for key in map(str.strip, keys) if len(key) >= 4 and key.lower() not in _PLACEHOLDER_KEYS}
        self._keys = sorted(real, key=len, reverse=True)
        # A short plain word is too likely to be meant as a word.
        self._distinctive = [key for key in self._keys if len(key) >= (12 if key.isalpha() else 8)]

    def known(self, text: str) -> str:
        """Without the configured keys."""
        for key in self._distinctive:
            text = text.replace(key, MASK)
        return text

    def content(self, text: str) -> tuple[str, int]:
        """A question or evidence without what is clearly a secret, and how many were masked."""
        masked = 0

        def counting(mask: Callable[[re.Match[str]], str]) -> Callable[[re.Match[str]], str]:
            def replace(match: re.Match[str]) -> str:
                nonlocal masked
                result = mask(match)
                masked += result != match[0]
                return result

            return replace

        for key in self._distinctive:
            masked += text.count(key)
            text = text.replace(key, MASK)
        for pattern, mask in _CONTENT_SECRETS:
            text = re.sub(pattern, counting(mask), text, flags=re.ASCII | re.MULTILINE)
        return text, masked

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


def _mask_key(match: re.Match[str]) -> str:
    """Names such as `sk-fading-circle-wrapper` have a key's prefix, but are words."""
    token = match[0]
    mixed = all(re.search(kind, token) for kind in ("[A-Z]", "[a-z]", "[0-9]"))
    return MASK if mixed or re.search("[A-Za-z0-9]{16}", token) else token


def _mask_password(match: re.Match[str]) -> str:
    is_variable = re.fullmatch(r"[$#]?\{.*\}|\$\(.*\)|\$[A-Z_]+|%(?:\(\w+\))?s|\*+|\[redacted\]", match[2])
    return match[0] if is_variable else match[1] + MASK


def _mask_private_key(match: re.Match[str]) -> str:
    """Line breaks stay, so that line numbers still hold. Code that only names the header stays too."""
    header, body = match.groups()
    closed = match.string.startswith(("-----END", "------END"), match.end())
    if closed and re.fullmatch(r"[\w+/=\s\\\"',:.#>-]*", body) and re.search("[A-Za-z0-9+/]{12}", body):
        return header + MASK + "\n" * body.count("\n")
    return header + re.sub("[A-Za-z0-9+/=]{60,}", MASK, body)


_CONTENT_SECRETS: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (_PRIVATE_KEY, _mask_private_key),
    *((pattern, _mask_key) for pattern in _KEYS),
    (_URL_PASSWORD, _mask_password),
]
