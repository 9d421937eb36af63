"""A word may be a variable, a placeholder, a name, or something that nobody would have chosen as a name."""

import re
from collections.abc import Iterator

Extent = tuple[int, int]

_NOT_A_LITERAL = (
    r"\$[({]|\{\w*\}|\{[{%]|#\{|%\(|^[$%][\w:]+%?$|^<.*>$|^[*x.•:]+$|^\[redacted\]$|://|^[.~]*/[a-z0-9_./-]*$"
    r"|^(?:true|false|null|none|string|bytes|boolean|required|optional|undefined|hidden|text)$"
)


def matches(start: str, rest: str, text: str) -> Iterator[re.Match[str]]:
    """A pattern is compiled only if it could match, which keeps the start quick."""
    return re.finditer(re.escape(start) + rest, text, re.ASCII | re.MULTILINE) if start in text else iter(())


def has(text: str, *patterns: str) -> bool:
    return all(re.search(pattern, text) for pattern in patterns)


def is_literal(value: str) -> bool:
    """It is no variable, command, placeholder, path or address."""
    return bool(value) and not re.search(_NOT_A_LITERAL, value, re.IGNORECASE)


def is_token(value: str, shortest: int) -> bool:
    if len(value) < shortest or not re.fullmatch(r"[\w+/=.~!@#$%^&*:()-]+", value):
        return False
    return has(value, "[A-Za-z]", r"\d") or is_random(value)


def is_random(word: str) -> bool:
    """It has fewer vowels than a name, or changes between letter case and digits far more often."""
    syllables = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", word)
    length, letters = sum(map(len, syllables)), sum(map(str.isalpha, word))
    shortest = 10 if has(word, r"\d", "[A-Z]", "[a-z]") else 16
    if length < shortest or not letters or not has(word, r"[A-Za-z0-9]{8}|[!#%^*$]"):
        return False
    has_few_vowels = len(re.findall("(?i)[aeiouy]", word)) < 0.3 * letters
    return length / len(syllables) < (3.6 if has_few_vowels else 2.6 if length >= 16 else 2)
