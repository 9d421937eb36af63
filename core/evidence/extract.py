"""The text of a page or a PDF, by a first and a second method.

As a program, `extract FORMAT METHOD CHARSET` reads standard input and writes the text, or why there is none.
"""

import io
import sys
from collections.abc import Iterable
from typing import Literal, cast

from allheard.core.limits import EVIDENCE_BYTES

Format = Literal["text", "html", "pdf"]

UNREADABLE_EXIT = 3
_WHAT = {"text": "the text", "html": "the page", "pdf": "the PDF"}
_WHY_EMPTY = {"text": "", "html": " (it may need JavaScript)", "pdf": " (it may be a scan)"}


class Unreadable(Exception):
    """This method gets no text out of the data."""


def extract(data: bytes, form: Format, *, second_method: bool = False, charset: str | None = None) -> str:
    try:
        if form == "pdf":
            text = _pdf(data, second_method)
        elif form == "html":
            from allheard.core.evidence import pages

            text = (pages.as_written if second_method else pages.as_browsers_read)(data, charset)
        else:
            text = data.decode(charset or "utf-8-sig", errors="replace")
    except Exception as error:  # parsers meet damaged files with every kind of exception
        raise Unreadable(f"{_WHAT[form]} cannot be read ({type(error).__name__}: {error})"[:300]) from None
    if form == "text" and "\0" in text:
        raise Unreadable("it is not text, HTML or PDF")
    if not text or text.isspace():
        raise Unreadable(f"{_WHAT[form]} holds no words{_WHY_EMPTY[form]}")
    # A PDF's fonts can map to NULs and lone surrogates, which can be neither stored nor sent.
    return text.replace("\0", "").replace("\r\n", "\n").encode(errors="replace").decode()


def _pdf(data: bytes, second_method: bool) -> str:
    import logging

    for library in ("pypdf", "pdfminer"):  # their complaints would land on the terminal
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    if second_method:
        from pdfminer.high_level import extract_text

        return _paged(extract_text(io.BytesIO(data)).removesuffix("\f").split("\f"))
    from pypdf import PdfReader

    return _paged(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages)


def _paged(pages: Iterable[str]) -> str:
    """The pages in order, with a note in place of one that is only a picture."""
    texts = []
    size = 0
    for number, page in enumerate(map(str.strip, pages), 1):
        texts.append(page or f"(Page {number} has no text.)")
        size += len(page)
        if size > EVIDENCE_BYTES:  # enough for the caller to refuse it
            break
    return "\n\n".join(texts) if size else ""


def _main(form: str, method: str, charset: str) -> int:
    data = sys.stdin.buffer.read()
    try:
        text, code = (
            extract(data, cast(Format, form), second_method=method == "2", charset=charset or None),
            0,
        )
    except Unreadable as error:
        text, code = str(error), UNREADABLE_EXIT
    sys.stdout.buffer.write(text.encode(errors="replace"))
    return code


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
