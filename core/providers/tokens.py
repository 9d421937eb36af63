"""How many tokens a text has, guessed without a tokenizer. Dense text has four times those of prose."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase, digits, punctuation

from allheard.core.text import byte_count

_SAMPLES, _SAMPLE_LENGTH = 16, 256
_SHORT = _SAMPLES * _SAMPLE_LENGTH
_CLASSES = bytes.maketrans(
    (ascii_lowercase + ascii_uppercase + digits + punctuation).encode() + bytes(range(128, 256)),
    b"a" * 26 + b"A" * 26 + b"0" * 10 + b"." * len(punctuation) + b"u" * 128,
)
# A token ends where the class of character changes, and long runs of letters are not words.
_WEIGHTS = {
    b"a": 0.15,
    b"A": 0.45,
    b"0": 0.42,
    b".": 0.7,
    b"u": 0.63,
    b"\n": 0.6,
    b" ": 0.12,
    b" a": 0.42,
    b" 0": 1.4,
    b"aA": 1.1,
    b"a0": 0.7,
    b"0a": 0.7,
    b"A0": 0.7,
    b"0A": 0.7,
    b"a" * 16: 7,
}


def likely_tokens(texts: Sequence[str]) -> int:
    # A prompt has many short parts, and one look at them all is several times quicker than one at each.
    short = "".join(text for text in texts if len(text) <= _SHORT)
    judged = (short, *(text for text in texts if len(text) > _SHORT))
    return sum(round(byte_count(text) * _density(text)) for text in judged if text)


def fewest_tokens(texts: Sequence[str]) -> int:
    """A tokenizer that knows a language well needs fewer than we guess, above all outside ASCII."""
    return round(min(likely_tokens(texts), sum(map(byte_count, texts)) / 4) * 0.7)


def most_tokens(texts: Sequence[str]) -> int:
    size = sum(map(byte_count, texts))
    return min(size, max(size // 2, round(likely_tokens(texts) * 1.6)))


def tokens_of_length(characters: int) -> int:
    """The tokens in this much prose."""
    return -(-characters // 4)


def _density(text: str) -> float:
    """Tokens for each byte, judged from pieces spread over the text."""
    if len(text) > _SHORT:
        text = "".join(text[at : at + _SAMPLE_LENGTH] for at in range(0, len(text), len(text) // _SAMPLES))
    classes = text.encode(errors="replace").translate(_CLASSES)
    return min(1.0, sum(classes.count(run) * weight for run, weight in _WEIGHTS.items()) / len(classes))
