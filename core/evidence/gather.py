"""The ways in for files, diffs and typed text. All end in one check, which leaves out and masks secrets."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from allheard.core.changes.change import LeftOut
from allheard.core.errors import InputError
from allheard.core.evidence import exclusions, pasted
from allheard.core.evidence.diff import GitDiff
from allheard.core.evidence.documents import Document, Gathered, NothingToRead, nothing_left
from allheard.core.evidence.files import NAME_WIDTH, Files
from allheard.core.evidence.selection import Selection
from allheard.core.evidence.walk import find
from allheard.core.limits import QUESTION_BYTES, too_large
from allheard.core.redact import Redactor
from allheard.core.text import byte_count, one_line, pages_without_text, read_file, some_of

_INLINE_CODE = re.compile(rb"<script[^<>]*>\s*[^<\s]|<[^<>]*\son[a-z]+=|\{[{%]|<[?]php", re.IGNORECASE)
_EVERYTHING = Selection()
_SHORTEN = "Shorten it, or give the long part as a file with -f."


def gather(
    paths: Sequence[str],
    diff: str | None,
    *,
    base: Path,
    redactor: Redactor,
    confine_to: Path | None = None,
    selection: Selection = _EVERYTHING,
    staged: bool = False,
) -> Gathered:
    """The diff, then the files. Raises `InputError`, which is `NothingToRead` if all was left out.

    `diff` is None for no diff, "" for the uncommitted changes, or a revision or range. With `confine_to`,
    the caller is an MCP client, which gets nothing from outside that folder, and nothing that git ignores.
    """
    base = base.resolve()
    confine_to = confine_to.resolve() if confine_to else None

    def read() -> Gathered:
        files = Files(base)
        candidates = [found for typed in paths for found in find(typed, base, confine_to)]
        files.choose(candidates, selection, only=diff is None)
        of_diff, later = Gathered(), set[Path]()
        if diff is not None:
            if confine_to and not base.is_relative_to(confine_to):
                raise InputError(f"{base} is outside {confine_to}. Ask for a diff inside that folder.")
            git_diff = GitDiff(diff.strip(), base, confine_to, staged=staged)
            of_diff, later = git_diff.read(selection, files.allowance), git_diff.differing([*files.chosen])
        documents, left_out, differing = [*of_diff.documents], [*of_diff.left_out], []
        for path, (found, *_) in files.chosen.items():
            if document := files.read(path):
                if found.named and (saved := pasted.diff_in(document.text)).is_patch:
                    text, withheld = pasted.screened(saved, base, selection)
                else:
                    text, withheld = pasted.without_secrets(document.text)
                differing += [document.name] * (path in later)
                label = " (as it is today, not as in the diff)" * (path in later)
                documents.append(Document("file", document.name + label, text))
                left_out += withheld + _scanned(document, unread=False)
        left_out += files.left_out.values()
        if paths and not documents and not any(entry.code for entry in left_out):
            raise nothing_left("the files named", left_out)
        warning = f"Sent as it is today, which is not the version in the diff: {some_of(differing)}."
        warnings = (*of_diff.warnings, *[warning] * bool(differing))
        return Gathered(tuple(documents), tuple(left_out), warnings, of_diff.change)

    return _checked(read, redactor)


def screen(text: str, *, base: Path, redactor: Redactor, selection: Selection = _EVERYTHING) -> Gathered:
    """Typed or piped text as one document. A diff in it passes the same table as one from git."""
    return _checked(lambda: _screened(Document("file", "", text), base.resolve(), selection), redactor)


def read_submission(
    path: str | Path,
    *,
    base: Path,
    redactor: Redactor,
    confine_to: Path | None = None,
    selection: Selection = _EVERYTHING,
) -> Gathered:
    """The one file that a review is of, as one document."""
    base, name = base.resolve(), one_line(str(path))
    if os.path.isdir(base / path):
        raise InputError(f"{name} is a folder. Name one file, or review a change with --diff.")

    def read() -> Gathered:
        if not confine_to and not os.path.isfile(base / path):  # `review <(git diff)` names a pipe.
            text = read_file(
                base / path if os.path.exists(base / path) else Path(path), QUESTION_BYTES, _SHORTEN
            )
        else:
            files = Files(base)
            found = next(find(str(path), base, confine_to.resolve() if confine_to else None))
            files.choose([found._replace(code=_is_code(found.path))], _EVERYTHING, only=False)
            document = files.read(found.path) if files.chosen else None
            if document is None:
                raise _not_reviewed(name, files.left_out[found.path])
            text = document.text
        if byte_count(text) > QUESTION_BYTES:
            raise too_large(name, QUESTION_BYTES, _SHORTEN)
        gathered = _screened(document := Document("file", name, text), base, selection)
        return replace(gathered, left_out=(*gathered.left_out, *_scanned(document, unread=True)))

    return _checked(read, redactor)


def _is_code(page: Path) -> bool:
    """A vote on a page's words alone would pass its scripts unread."""
    if exclusions.repository_of(page.parent):
        return True
    with suppress(OSError), page.open("rb") as file:
        return bool(_INLINE_CODE.search(file.read(QUESTION_BYTES)))
    return False


def _scanned(document: Document, *, unread: bool) -> list[LeftOut]:
    pages = pages_without_text(document.text)
    return [LeftOut(f"part of {document.name}", pages, unread)] if pages else []


def _not_reviewed(name: str, entry: LeftOut) -> InputError:
    if entry.why == "empty":
        return NothingToRead(f"{name} is empty, so there is nothing to review.")
    if entry.why == exclusions.KEYS:
        return InputError(
            f"{name} is a key or .env file, which is never sent. Review a copy without secrets."
        )
    return InputError(f"{name} is not sent: {entry.why}. Review a copy in plain text, without secrets.")


def _screened(document: Document, base: Path, selection: Selection) -> Gathered:
    diff = pasted.diff_in(document.text)
    if not diff.files:
        return Gathered((document,))
    text, left_out = pasted.screened(diff, base, selection)
    return Gathered((Document("diff", document.name, text),), tuple(left_out))


def _checked(read: Callable[[], Gathered], redactor: Redactor) -> Gathered:
    """What `read` gives or refuses, with keys masked in texts and names alike."""

    def clean(name: str) -> str:
        return one_line(redactor.content(name)[0], NAME_WIDTH)

    def listed(left_out: Sequence[LeftOut]) -> tuple[LeftOut, ...]:
        # What is unread comes first. Ignored files are many and expected, so they must not bury the rest.
        entries = sorted(
            dict.fromkeys(left_out), key=lambda each: (not each.unread, each.why == exclusions.IGNORED)
        )
        return tuple(replace(each, path=clean(each.path), why=clean(each.why)) for each in entries)

    try:
        gathered = read()
    except NothingToRead as error:
        raise NothingToRead(redactor.content(str(error))[0], listed(error.left_out)) from None
    return replace(
        gathered,
        documents=tuple(
            Document(each.kind, clean(each.name), *redactor.content(each.text)) for each in gathered.documents
        ),
        left_out=listed(gathered.left_out),
        warnings=tuple(map(clean, gathered.warnings)),
    )
