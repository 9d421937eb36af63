"""Reading the files and the diff that the user named."""

from collections.abc import Sequence
from pathlib import Path

from allheard.core.errors import InputError
from allheard.core.evidence import exclusions
from allheard.core.evidence.diff import read_diff
from allheard.core.evidence.documents import NAME_LESS, Allowance, Document, Gathered, LeftOut
from allheard.core.evidence.extract import Format, Unreadable, extract
from allheard.core.evidence.walk import Found, find
from allheard.core.limits import EVIDENCE_BYTES
from allheard.core.redact import Redactor
from allheard.core.text import one_line, read_stream

_NAME_WIDTH = 500


def gather(
    paths: Sequence[str], diff: str | None, *, base: Path, redactor: Redactor, confine_to: Path | None = None
) -> Gathered:
    """The diff, then the files, with keys masked. Raises `InputError`, also if all was left out.

    `diff` is None for no diff, "" for the uncommitted changes, or a revision or range.
    """
    base = base.resolve()
    confine_to = confine_to.resolve() if confine_to else None
    files = _Files(base)
    for typed in paths:
        for found in find(typed, base, confine_to):
            files.measure(found)

    def clean(name: str) -> str:
        return one_line(redactor.content(name)[0], _NAME_WIDTH)

    def masked(document: Document) -> Document:
        return Document(document.kind, clean(document.name), *redactor.content(document.text))

    documents: list[Document] = []
    left_out: list[LeftOut] = []
    if diff is not None:
        if confine_to and not base.is_relative_to(confine_to):
            raise InputError(f"{base} is outside {confine_to}. Ask for a diff inside that folder.")
        patch, left_out = read_diff(diff.strip(), base, confine_to, files.allowance)
        if patch is None:
            raise _nothing_left("the diff", left_out)
        documents.append(masked(patch))
    documents += (masked(document) for document in map(files.read, files.chosen) if document)
    left_out += files.left_out.values()
    if paths and not documents and not any(entry.code for entry in left_out):
        raise _nothing_left("the files named", left_out)
    # Ignored files are many and expected, so they must not bury the rest.
    left_out = sorted(dict.fromkeys(left_out), key=lambda entry: entry.reason == exclusions.IGNORED)
    return Gathered(
        tuple(documents),
        tuple(LeftOut(clean(entry.name), clean(entry.reason), entry.code) for entry in left_out),
    )


def _nothing_left(what: str, left_out: list[LeftOut]) -> InputError:
    examples = "; ".join(one_line(f"{entry.name}: {entry.reason}") for entry in left_out[:3])
    more = f"; and {len(left_out) - 3:,} more" if len(left_out) > 3 else ""
    return InputError(f"Nothing is left to read in {what} ({examples}{more}). Name other sources.")


class _Files:
    """Every file is measured before any is read, so that too much is refused at once."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._seen: set[tuple[int, int] | Path] = set()
        self.allowance = Allowance()
        self.chosen: dict[Path, tuple[Found, Format, int]] = {}
        self.left_out: dict[Path, LeftOut] = {}

    def measure(self, found: Found) -> None:
        path = found.path
        if path in self.chosen:
            if found.named:
                self.chosen[path] = (found, *self.chosen[path][1:])
            return
        if found.excluded:
            self._leave(found, found.excluded)
            return
        try:
            status = path.stat()
            with path.open("rb") as file:
                start = file.read(exclusions.SNIFFED_BYTES)
        except OSError as error:
            self._fail(found, error)
            return
        # By inode, since letter case and hard links give one file several names.
        identity = (status.st_dev, status.st_ino) if status.st_ino else path
        form = _format(found, start)
        if form == "text" and b"\0" in start:
            if found.named:
                raise InputError(f"{self._name(found)} holds NUL bytes. Save it as UTF-8 text, HTML or PDF.")
            self._leave(found, exclusions.BINARY)
        elif identity not in self._seen:
            self._seen.add(identity)
            self.allowance.spend(status.st_size)
            self.chosen[path] = (found, form, status.st_size)
            self.left_out.pop(path, None)

    def read(self, path: Path) -> Document | None:
        found, form, size = self.chosen[path]
        try:
            with path.open("rb") as file:
                if form == "text":
                    text = read_stream(file, self._name(found), EVIDENCE_BYTES, NAME_LESS)
                else:
                    text = _extract_by_either_method(file.read(size), form)
        except (OSError, InputError) as error:
            self._fail(found, error)
            return None
        except Unreadable as error:
            self._leave(found, str(error), "E104")
            return None
        if not text or text.isspace():
            self._leave(found, "empty")
            return None
        self.allowance.spend(max(0, len(text.encode()) - size))  # a PDF is compressed
        return Document("file", self._name(found), text)

    def _fail(self, found: Found, error: OSError | InputError) -> None:
        if isinstance(error, InputError):
            if found.named:
                raise error
            self._leave(found, "not UTF-8 text")
        elif found.named:
            raise InputError(f"Cannot read {self._name(found)}: {error.strerror}. Check the path.") from None
        else:
            self._leave(found, f"cannot be read: {error.strerror}")

    def _leave(self, found: Found, reason: str, code: str | None = None) -> None:
        self.left_out[found.path] = LeftOut(self._name(found) + "/" * found.folder, reason, code)

    def _name(self, found: Found) -> str:
        inside = found.path.is_relative_to(self._base)
        return one_line(
            (found.path.relative_to(self._base) if inside else found.path).as_posix(), _NAME_WIDTH
        )


def _format(found: Found, start: bytes) -> Format:
    suffix = found.path.suffix.lower() if start else ""  # an empty file is empty, and not damaged
    if start.startswith(b"%PDF-") or suffix == ".pdf":
        return "pdf"
    return "html" if suffix in (".html", ".htm", ".xhtml") and not found.code else "text"


def _extract_by_either_method(data: bytes, form: Format) -> str:
    try:
        return extract(data, form)
    except Unreadable:
        return extract(data, form, second_method=True)
