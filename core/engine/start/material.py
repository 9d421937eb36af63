"""What the panel is given to read. Text passes the one check here, by whichever route it came."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from allheard.core.changes.change import Change, LeftOut
from allheard.core.changes.diff import parse_diff
from allheard.core.discussion.setup import Repository
from allheard.core.engine.start.brief import Brief
from allheard.core.errors import InputError
from allheard.core.evidence.documents import Document, Gathered, NothingToRead
from allheard.core.evidence.selection import Selection
from allheard.core.limits import EVIDENCE_BYTES, QUESTION_BYTES, too_large
from allheard.core.redact import Redactor
from allheard.core.settings.schema import Settings
from allheard.core.text import is_blank, one_line


@dataclass
class Material:
    text: str = ""
    """This is the question, or what is put to the vote."""
    title: str = ""
    about: str = ""
    submission: str = ""
    change: Change | None = None
    """Git made the diff from this, whether it is put to the vote or is only a source."""
    sources: list[Document] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    masked: int = 0
    repository: Repository | None = None

    def take(self, gathered: Gathered) -> list[Document]:
        """It keeps what was left out, masked and warned of, and hands the documents on."""
        self.left_out += gathered.left_out
        self.warnings += gathered.warnings
        self.change = self.change or gathered.change
        self.masked += sum(document.masked for document in gathered.documents)
        return list(gathered.documents)


def within(text: str, what: str, limit: int) -> str:
    """The text as it can be stored, unless it is too large."""
    if len(text) > limit or len(data := text.encode(errors="replace")) > limit:
        advice = ", or give the long part as a file with -f" if what == "question" else ""
        raise too_large(f"The {what}", limit, f"Shorten it{advice}.")
    return data.decode().removeprefix("\ufeff")


def refuse_key_file(file: Path) -> None:
    from allheard.core.evidence.file_kinds import holds_keys

    if holds_keys(file):
        raise InputError(
            f"{file.name} is a key or .env file, which is never sent. Give a copy without secrets."
        )


def cleaned(text: str, redactor: Redactor) -> str:
    """This is for text that comes once a discussion runs: a page, a tool's result, a note or an answer."""
    from allheard.core.evidence.pasted import without_secrets

    return redactor.content(without_secrets(text)[0])[0]


async def read_material(brief: Brief, settings: Settings, redactor: Redactor) -> Material:
    read = partial(_read, brief, settings, redactor)
    material = await asyncio.to_thread(read) if brief.has_sources else read()
    if settings.evidence.repo if brief.repo is None else brief.repo:
        await asyncio.to_thread(_open_the_repository, material, brief, settings, redactor)
    return material


def _open_the_repository(material: Material, brief: Brief, settings: Settings, redactor: Redactor) -> None:
    from allheard.core.evidence.repository.opening import NoRepository, open_for_the_panel

    base = Path(brief.folder or ".")
    diffs = [each.text for each in material.sources if each.kind == "diff"]
    # Git's own diff is the first source, unless it is what is put to the vote.
    is_a_source = diffs and (brief.text.strip() or brief.submission) and brief.diff is not None
    diff = diffs[0] if is_a_source else next(filter(_is_patch, (material.text, *diffs)), "")
    try:
        material.repository, documents = open_for_the_panel(
            base,
            material.change,
            diff,
            redactor=redactor,
            confine_to=base if brief.confined else None,
            selection=_selection(brief, settings),
            with_map=brief.mode == "ask",
        )
    except NoRepository:
        if brief.repo:  # The setting holds only where there is a repository.
            raise
        return
    material.sources += documents


def _is_patch(text: str) -> bool:
    return parse_diff(text).is_patch


def _read(brief: Brief, settings: Settings, redactor: Redactor) -> Material:
    from allheard.core.changes.titles import title_of
    from allheard.core.evidence.gather import gather, read_submission, screen
    from allheard.core.evidence.pasted import without_secrets

    material, what = Material(), "question" if brief.mode == "ask" else "text to review"
    base, selection = Path(brief.folder or "."), _selection(brief, settings)
    reading: dict[str, Any] = {"base": base, "redactor": redactor, "selection": selection}
    reading["confine_to"] = base if brief.confined else None

    def screened(text: str, what: str, limit: int) -> Document:
        return material.take(
            screen(within(text, what, limit), base=base, redactor=redactor, selection=selection)
        )[0]

    if brief.text.strip() or brief.needs_text:
        if is_blank(brief.text):
            raise NothingToRead(f"The {what} is empty. Write it as an argument, or pipe it in with -.")
        material.text = screened(brief.text, what, QUESTION_BYTES).text
    elif brief.submission:
        material.sources += material.take(read_submission(brief.submission, **reading))
    if brief.files or brief.diff is not None:
        paths = [*map(str, brief.files)]
        try:
            material.sources += material.take(gather(paths, brief.diff, staged=brief.staged, **reading))
        except NothingToRead as nothing:
            # Only what is put to the vote may count as empty, since a caller may let that pass.
            raise InputError(str(nothing)) if material.text or material.sources else nothing from None
    for given, text in brief.texts.items():
        name = one_line(redactor.content(given)[0])
        if is_blank(text):
            raise InputError(f"The source {name!r} is empty. Check the command that gives it.")
        material.sources.append(replace(screened(text, "source", EVIDENCE_BYTES), name=name))
    if brief.about and not is_blank(brief.about):
        material.about, masked = redactor.content(
            without_secrets(within(brief.about, "--about text", QUESTION_BYTES))[0]
        )
        material.masked += masked
    if not material.text:
        voted_on = material.sources.pop(0)
        material.submission = voted_on.name if brief.submission else ""
        material.text, material.title = voted_on.text, f"Review of {voted_on.name}"
    elif brief.files and not (material.sources or brief.urls or brief.tools):
        causes = "; ".join(map(str, material.left_out[:3]))
        raise InputError(f"No source has any text ({causes}). Save its text, and name that file.")
    if brief.mode == "review":
        material.title = title_of(material.text) or material.title
    return material


def _selection(brief: Brief, settings: Settings) -> Selection:
    """What an agent leaves out of its own change stays unread. Only the user may let a file pass."""
    exclude, only = tuple(brief.exclude), tuple(brief.only)
    if brief.origin == "agent":
        return Selection(settings.evidence.exclude, client_exclude=exclude, client_only=only)
    return Selection((*settings.evidence.exclude, *exclude), only)
