"""Importing transcripts and exports: the claimed result beside the true one."""

import asyncio
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Raw
from msgspec.structs import replace

from allheard.core.discussion.events import Event, Started
from allheard.core.discussion.state import Discussion
from allheard.core.discussion.tasks import Task
from allheard.core.discussion.verdict import verdict_of
from allheard.core.discussion.wording import verdict_line
from allheard.core.errors import InputError
from allheard.core.limits import TRANSCRIPT_BYTES
from allheard.core.reports.transcripts.journal import events_of, fingerprint
from allheard.core.reports.transcripts.openbotman import CONSENSUS, read_openbotman
from allheard.core.reports.transcripts.own_json import CLAIMS, read_json, split_json
from allheard.core.reports.transcripts.record import BadTranscript, Transcript
from allheard.core.text import one_line, read_file

if TYPE_CHECKING:
    from allheard.core.engine.api import Engine

_SUFFIXES = (".md", ".markdown", ".json")
_MOST_BAD_ENTRIES = 20


class Imported(NamedTuple):
    """One discussion of a file, or one error."""

    path: str
    discussion: Discussion | None = None
    new: bool = False
    claimed: str | None = None
    """The result that the file gives, such as "consensus"."""
    error: str | None = None
    """It names the file and the cause."""

    @property
    def actual(self) -> str:
        return verdict_line(verdict_of(self.discussion)) if self.discussion else ""

    @property
    def overturned(self) -> bool:
        """The file claims an approval that its votes do not give."""
        claims_it = self.claimed in (CONSENSUS, CLAIMS["approved"])
        return (
            claims_it and self.discussion is not None and verdict_of(self.discussion).decision != "approved"
        )

    @property
    def turns(self) -> int:
        return len(self._turns)

    @property
    def unclear(self) -> int:
        """Real answers without a clear position. They are no votes either."""
        return sum(bool(turn.fault and turn.fault.kind == "unclear") for turn in self._turns)

    @property
    def failed(self) -> int:
        """Turns that had an error or nothing in place of an answer."""
        return sum(bool(turn.fault) for turn in self._turns) - self.unclear

    @property
    def _turns(self) -> list[Task]:
        return [turn for each in self.discussion.rounds for turn in each.turns] if self.discussion else []


async def import_paths(engine: "Engine", paths: Sequence[str | Path]) -> list[Imported]:
    """Files, and the Markdown and JSON files in folders. A bad one is an entry with an `error`."""
    results = []
    for given in map(Path, paths):
        files = await asyncio.to_thread(_files_in, given)
        if not files:
            results.append(_failure(given, "holds no .md or .json file."))
        for path in files:
            results += await _import_file(engine, path)
    return results


def _files_in(given: Path) -> list[Path]:
    """A folder that cannot be listed is among them, so that reading it says why."""
    if not os.path.isdir(given):
        return [given]
    found: list[Path] = []
    for folder, folders, names in os.walk(given, onerror=lambda error: found.append(Path(error.filename))):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        found.extend(path for path in paths if path.suffix.lower() in _SUFFIXES and os.path.isfile(path))
    return found


async def _import_file(engine: "Engine", path: Path) -> list[Imported]:
    try:
        entries = await asyncio.to_thread(_entries, path)
    except BadTranscript as cause:
        return [_failure(path, str(cause))]
    except InputError as error:
        return [Imported(str(path), error=one_line(str(error), 2000))]
    results: list[Imported] = []
    bad = 0
    for number, entry in enumerate(entries, 1):
        try:
            results.append(await _import_entry(engine, path, entry))
        except BadTranscript as cause:
            results.append(_failure(path, f"(entry {number}) {cause}" if len(entries) > 1 else str(cause)))
            if (bad := bad + 1) == _MOST_BAD_ENTRIES and number < len(entries):
                return [*results, _failure(path, f"has {bad} bad entries, so the rest of it was not read.")]
    return results


def _entries(path: Path) -> Sequence[Transcript | Raw]:
    text = read_file(path, TRANSCRIPT_BYTES, "Split it, or leave it out.")
    if not text.strip():
        raise BadTranscript("is no transcript: it is empty.")
    # An editor's log may open with a bracket too.
    if not re.match(r'\s*+(?:\{\s*+(?:["}]|\Z)|\[\s*+(?:[{\]]|\Z))', text):
        return [read_openbotman(text)]
    if not (entries := split_json(text)):
        raise BadTranscript("holds no discussions: its array is empty.")
    return entries


async def _import_entry(engine: "Engine", path: Path, entry: Transcript | Raw) -> Imported:
    record = entry if isinstance(entry, Transcript) else await asyncio.to_thread(read_json, entry)
    if original := await _original(engine, record):
        return Imported(str(path), original, False, record.claimed)
    events = await asyncio.to_thread(events_of, record, engine.redactor, engine.now())

    def events_for(name: str) -> list[Event]:
        return [replace(event, id=name) if isinstance(event, Started) else event for event in events]

    name, new = await engine.history.add(fingerprint(record, events), events_for)
    return Imported(str(path), await engine.load(name), new, record.claimed)


async def _original(engine: "Engine", record: Transcript) -> Discussion | None:
    """The discussion that this JSON was exported from, if it is here. Ids are short, so more must match."""
    if record.id is None or not await engine.history.summaries_of([record.id]):
        return None
    stored = await engine.load(record.id)
    is_same = stored.question == record.question and record.started in (None, stored.started)
    return stored if is_same else None


def _failure(path: Path, cause: str) -> Imported:
    return Imported(str(path), error=one_line(f"{path} {cause}", 2000))
