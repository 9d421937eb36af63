"""The text of a PDF, in the order in which it was written, with a table's columns in their places.

It guesses at no structure: converters that do so run columns of prose together, and drop text without a word.
"""

import ctypes
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from allheard.core.limits import EVIDENCE_BYTES

_POINTS_A_CHARACTER = 5


@dataclass(slots=True)
class _PdfLine:
    baseline: float
    size: float
    left: float
    text: str = ""
    has_cells: bool = False


def by_position(data: bytes) -> str:
    """PDFium is not safe in threads, so this runs in a process of its own."""
    import pypdfium2  # type: ignore[import-untyped]

    document = pypdfium2.PdfDocument(data)
    document.init_forms()

    def text_of(page: Any) -> str | None:
        lines = _lines(pypdfium2.raw, page.get_textpage())
        for height, field in _filled_fields(pypdfium2.raw, page):
            beside = (line for line in lines if abs(line.baseline + line.size / 3 - height) < line.size)
            if (line := next(beside, None)) is None:
                lines.append(line := _PdfLine(height, 0, 0))
            line.text += f" {field}"
        text = "\n".join(line.text.rstrip() for line in lines)
        return text if text.strip() or pypdfium2.raw.FPDFPage_CountObjects(page) == 0 else None

    return _paged(map(text_of, document))


def as_written(data: bytes) -> str:
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)  # Its complaints would land on the terminal.
    return _paged(page.extract_text().strip() or None for page in PdfReader(io.BytesIO(data)).pages)


def _paged(pages: Iterable[str | None]) -> str:
    """The pages in order, with a note in place of one that is only a picture."""
    texts, size = [], 0
    for number, page in enumerate(pages, 1):
        texts.append(f"(Page {number} has no text.)" if page is None else page)
        if (size := size + len(page or "")) > EVIDENCE_BYTES:  # That is enough for the caller to refuse it.
            break
    return "\n\n".join(filter(None, texts)) if size else ""


def _lines(pdfium: Any, characters: Any) -> list[_PdfLine]:
    """A wide gap keeps its width, so that an empty cell shows. A raised mark gets a caret."""
    lines: list[_PdfLine] = []
    x, y, box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    handle, end, gap, raised = characters.raw, 0.0, "", False
    for index in range(characters.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        character = "-" if code in (2, 0xFFFE) else chr(code)  # These stand for the hyphen that ends a line.
        if character.isspace():
            gap = gap or " " * (character not in "\r\n")
            continue
        pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(handle, index, box)
        size, line = max(box.top - box.bottom, 1), lines[-1] if lines else None
        if (
            line is None
            or abs(y.value - line.baseline) > 0.7 * max(size, line.size)
            or box.right < end - 3 * size
        ):
            # A row is measured from the row above it, since its own first cell may be empty.
            in_a_table = line and line.has_cells and 0 < line.baseline - y.value < 3 * size
            left = min(line.left, x.value) if line and in_a_table else x.value
            lines.append(line := _PdfLine(y.value, size, left))
            end, gap, raised = left, "", False
        if x.value - end > 0.9 * size:
            column = round((x.value - line.left) / _POINTS_A_CHARACTER)
            gap, line.has_cells = " " * min(200, max(2, column - len(line.text))), True
        elif x.value - end > 0.3 * size and line.text:
            gap = " "
        if len(line.text) < 4 and size > 1.1 * line.size:  # The line began with a footnote's mark.
            line.baseline, line.size, gap = y.value, size, gap or " "
        was_raised, raised = raised, y.value - line.baseline > 0.2 * line.size and size < 0.95 * line.size
        line.text += gap + "^" * (raised and not was_raised) + character
        end, gap = box.right, ""
    return lines


def _filled_fields(pdfium: Any, page: Any) -> Iterator[tuple[float, str]]:
    """Each field of a form that has a value, with the height of its middle."""
    form, box = page.pdf.formenv, pdfium.FS_RECTF()

    def text(getter: Any, annotation: Any) -> str:
        buffer = ctypes.create_string_buffer(getter(form, annotation, None, 0))
        getter(form, annotation, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
        return buffer.raw[:-2].decode("utf-16-le", errors="replace")

    for index in range(pdfium.FPDFPage_GetAnnotCount(page) if form else 0):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        if value := text(pdfium.FPDFAnnot_GetFormFieldValue, annotation):
            kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
            if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
                value = f"ticked ({value})" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "not ticked"
            pdfium.FPDFAnnot_GetRect(annotation, box)
            name = text(pdfium.FPDFAnnot_GetFormFieldAlternateName, annotation)
            yield (
                (box.top + box.bottom) / 2,
                f"[{name or text(pdfium.FPDFAnnot_GetFormFieldName, annotation)}: {value}]",
            )
        pdfium.FPDFPage_CloseAnnot(annotation)
