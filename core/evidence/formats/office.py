"""Documents, spreadsheets and slides as Markdown."""

import io
import re
import zipfile
from typing import Any

from allheard.core.limits import EVIDENCE_BYTES, MB

_WORDS = "word/document.xml"


def as_markdown(data: bytes, *, second_method: bool) -> str:
    """Word's files go through HTML first, which keeps their exponents and merged cells."""
    if _WORDS in _parts(data) and not second_method:
        import mammoth  # type: ignore[import-untyped]

        from allheard.core.evidence.formats.pages import as_browsers_read

        def only_its_description(_: Any) -> dict[str, str]:
            return {}

        pictures = mammoth.images.img_element(only_its_description)
        converted = mammoth.convert_to_html(
            _without_hidden_text(data),
            convert_image=pictures,
            style_map="comment-reference => sup",
            external_file_access=False,
        )
        return as_browsers_read(converted.value)
    import anydoc

    return anydoc.to_markdown_bytes(data, ocr="reject")  # The other choice would send the file away.


def _without_hidden_text(data: bytes) -> io.BytesIO:
    """Mammoth would run it into the words beside it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if b"<w:vanish/>" not in (text := archive.read(_WORDS)):
            return io.BytesIO(data)
        text = re.sub(
            rb"(?s)<w:r[ >].*?</w:r>", lambda run: b"" if b"<w:vanish/>" in run[0] else run[0], text
        )
        with zipfile.ZipFile(shown := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(
                    name, text if name == _WORDS else b"" if "/media/" in name else archive.read(name)
                )
    return shown


def _parts(data: bytes) -> list[str]:
    """The names in an archive, unless its text would unpack past the limit."""
    if not data.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (
            sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename)
            > EVIDENCE_BYTES
        ):
            raise OverflowError(f"it unpacks to more than {EVIDENCE_BYTES // MB} MB")
        return archive.namelist()
