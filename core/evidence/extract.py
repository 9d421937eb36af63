"""The text of a page, a PDF, an office file or a notebook, by a first and a second method.

As a program, `extract FORMAT METHOD CHARSET` reads standard input and writes the text, or why there is none.
"""

import re
import sys
from contextlib import suppress
from pathlib import PurePath
from typing import Literal, cast

from allheard.core.limits import MB
from allheard.core.text import decode, is_binary

Format = Literal["text", "html", "pdf", "office", "notebook"]

UNREADABLE_EXIT = 3
SECONDS = 120
_MEMORY = 2048 * MB
_WHAT = {
    "text": "the text",
    "html": "the page",
    "pdf": "the PDF",
    "office": "the document",
    "notebook": "the notebook",
}
_WHY_EMPTY = {"html": " (it may need JavaScript)", "pdf": " (it may be a scan)"}
_OFFICE_SUFFIX = re.compile(r"\.(?:(?:doc|xls|ppt)[xm]?|od[tsp]|rtf|epub)")
_OFFICE_TYPE = re.compile(r"officedocument|opendocument|msword|ms-excel|ms-powerpoint|/rtf|epub")
_OFFICE_START = re.compile(
    rb"PK\x03\x04.{26}(?:\[Content_Types\]\.xml|_rels/|docProps/|word/|xl/|ppt/)", re.DOTALL
)


class Unreadable(Exception):
    """This method gets no text out of the data."""


def format_of(start: bytes, name: str, content_type: str | None = None) -> Format:
    """It goes by the first bytes, and then by what the server or the name says."""
    suffix = PurePath(name).suffix.lower()
    if not start:  # An empty file is empty, and not damaged.
        return "text"
    if start.startswith(b"%PDF-"):
        return "pdf"
    if _OFFICE_START.match(start):
        return "office"
    if content_type in ("text/html", "application/xhtml+xml"):
        return "html"
    if content_type == "application/pdf" or suffix == ".pdf":
        return "pdf"
    is_packed = start.startswith((b"PK", b"\xd0\xcf\x11\xe0", b"{\\rtf"))
    if is_packed and (_OFFICE_SUFFIX.fullmatch(suffix) or _OFFICE_TYPE.search(content_type or "")):
        return "office"
    if suffix == ".ipynb":
        return "notebook"
    return "html" if suffix in (".html", ".htm", ".xhtml") and content_type is None else "text"


def why_not_read(start: bytes) -> str:
    import filetype  # type: ignore[import-untyped]

    kind = filetype.guess_extension(start)
    return f"is {f'a .{kind} file' if kind else 'not text'}, which is not read"


def extract(data: bytes, form: Format, *, second_method: bool = False, charset: str | None = None) -> str:
    if form == "text" and is_binary(data):
        raise Unreadable(f"it {why_not_read(data)}")
    try:
        text = _text(data, form, second_method, charset)
    except Exception as error:  # Parsers meet damaged files with every kind of exception.
        locked = re.search("password|encrypt|decrypt", f"{type(error).__name__} {error}", re.IGNORECASE)
        cause = "it has a password: save a copy without one" if locked else str(error) or type(error).__name__
        raise Unreadable(f"{_WHAT[form]} cannot be read ({cause[:250]})") from None
    if not text or text.isspace():
        raise Unreadable(f"{_WHAT[form]} holds no words{_WHY_EMPTY.get(form, '')}")
    # A PDF's fonts can map to NULs and lone surrogates, which can be neither stored nor sent.
    text = text.replace("\0", "").replace("\r\n", "\n")
    return (
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if form == "pdf"
        else text.encode(errors="replace").decode()
    )


def program(form: Format, second_method: bool, charset: str = "") -> list[str]:
    """A damaged file can crash a parser or keep it busy for hours, and only a process can be limited."""
    return [sys.executable, "-P", "-m", __name__, form, "2" if second_method else "1", charset]


def outcome(code: int, output: bytes) -> str:
    """The text that `program` wrote, given how it ended."""
    if code == 0:
        return output.decode()
    raise Unreadable(
        output.decode() if code == UNREADABLE_EXIT else "the parser crashed, or ran out of memory"
    )


def _text(data: bytes, form: Format, second_method: bool, charset: str | None) -> str:
    if form == "pdf":
        from allheard.core.evidence.formats import pdfs

        return (pdfs.as_written if second_method else pdfs.by_position)(data)
    if form == "office":
        from allheard.core.evidence.formats import office

        return office.as_markdown(data, second_method=second_method)
    text = decode(data, None if second_method else charset)
    if form == "html":
        from allheard.core.evidence.formats import pages

        return (pages.as_written if second_method else pages.as_browsers_read)(text)
    if form == "notebook" and not second_method:
        from allheard.core.evidence.formats import notebooks

        return notebooks.as_markdown(text)
    return text


def _main(form: str, method: str, charset: str) -> int:
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_DATA, _MEMORY),
            (resource.RLIMIT_CPU, SECONDS),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError, OSError):  # A lower limit holds already, or the system has none.
                resource.setrlimit(limit, (most, most))
    data = sys.stdin.buffer.read()
    try:
        text = extract(data, cast(Format, form), second_method=method == "2", charset=charset or None)
        code = 0
    except Unreadable as error:
        text, code = str(error), UNREADABLE_EXIT
    sys.stdout.buffer.write(text.encode(errors="replace"))
    return code


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
