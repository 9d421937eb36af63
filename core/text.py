"""Text from people, models and files: how it is read, and how it is made safe to show."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from allheard.core.errors import InputError
from allheard.core.limits import too_large

# Whole escape sequences first, so that their parameters do not stay behind as litter.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-?]{0,32}[ -/]{0,4}[@-~]|\x1b\][^\x07\x1b\n]{0,256}(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x1a\x1c-\x1f]")
SNIFFED_BYTES = 8000


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey. Keeps tabs and line feeds."""
    if text.replace("\n", " ").isprintable():  # Most text is, and this is ten times as quick.
        return text
    return _UNPRINTABLE.sub("", text)


def is_blank(text: str) -> bool:
    """Nothing in it would show."""
    return not text[:1].isalnum() and not re.search(
        r"[^\s\u200b-\u200d\ufeff]", printable(text.lstrip()[:4000])
    )


def one_line(text: str, width: int = 200) -> str:
    """The start of a text as one printable line, with an ellipsis where it was cut."""
    text = text.lstrip()
    line = " ".join(printable(text[: width * 8]).split())
    if len(line) > width or len(text) > width * 8:
        return line[: width - 1].rstrip() + "…"
    return line


def decode(data: bytes, charset: str | None = None) -> str:
    """Bytes as a browser reads them, in any usual encoding. NULs are dropped, as a shell drops them."""
    if data.isascii() and b"\0" not in data:  # Every start reads settings, and the library loads slowly.
        return data.decode()
    from turbohtml.detect import Detection, detect

    # In these two encodings, a few plain bytes would hide all the code after them.
    found = detect(data, Detection(excluded=frozenset(("replacement", "iso-2022-jp"))))
    codec = f"whatwg-{charset}" if charset and not found.bom else found.codec
    return data.decode(codec or "utf-8", errors="replace").replace("\0", "").removeprefix("\ufeff")


def is_binary(data: bytes) -> bool:
    """Git says so of any file with a NUL near its start, but a script with a NUL still runs."""
    start = data[:SNIFFED_BYTES]
    if start.startswith((b"%PDF-", b"\x89PNG")) or b"\0" * 8 in start:
        return True
    if b"\0" not in start:
        return False
    text = decode(start)
    return len(_CONTROL.findall(text)) * 50 >= len(text.strip())


def read_stream(stream: BinaryIO, name: str, limit: int, advice: str) -> str:
    """The text in at most `limit` bytes, without a BOM and with plain line feeds."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise too_large(name, limit, advice)
    if is_binary(data):
        raise InputError(f"{name} is not text. Save it as plain text.")
    text = decode(data).replace("\r\n", "\n")
    # Among line feeds, a lone carriage return ends no line: git does not count it, and nor may we.
    return text if "\n" in text.rstrip("\n") else text.replace("\r", "\n")


def read_file(path: Path, limit: int, advice: str) -> str:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path), limit, advice)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str] | tuple[str, ...], joiner: str = "and") -> str:
    """Names as a person would say them: "a, b and c"."""
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if len(names) > 1 else "".join(names)


def some_of(names: Sequence[str], most: int = 4) -> str:
    """The first few names, and how many more there are."""
    return listed([*names[:most], f"{len(names) - most:,} more"] if len(names) > most else [*names])


def pages_without_text(text: str) -> str:
    """A few words on the pages of a PDF that the panel cannot read, if it has any."""
    pages = re.findall(r"\(Page (\d+) has no text\.\)$", text, re.MULTILINE)
    return f"{count(len(pages), 'page')} with no text, perhaps scanned: {some_of(pages)}" if pages else ""


def byte_count(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def start_within(text: str, limit: int) -> str:
    """The text, or as much of its start as `limit` bytes hold, with an ellipsis and a line feed."""
    if byte_count(text) <= limit:
        return text
    return (
        text[:limit].encode(errors="replace")[: limit - 4].decode(errors="ignore") + "…\n"
        if limit >= 4
        else ""
    )


def size(byte_total: int) -> str:
    if byte_total < 1024:
        return f"{byte_total} B"
    if byte_total < 1024**2:
        return f"{byte_total / 1024:.1f} KB"
    return f"{byte_total / 1024**2:.1f} MB"


def duration(seconds: float) -> str:
    """A span as a clock shows it: 0:07, 41:07, 2:05:00."""
    minutes, rest = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"
