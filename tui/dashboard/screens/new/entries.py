"""What is typed into the new-discussion form: as a draft, and as the brief that it means."""

import dataclasses
import json
import re
import shlex
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from allheard.core.discussion.prompting.roles import roles
from allheard.core.discussion.setup import Seat
from allheard.core.discussion.state import Discussion
from allheard.core.engine.api import Engine
from allheard.core.engine.history import Draft
from allheard.core.engine.start.brief import Brief
from allheard.core.errors import InputError
from allheard.core.settings.panels import seats_for
from allheard.core.settings.schema import Settings

OWN_SEATS = "/"
"""In place of a panel's name, which can hold no slash."""
UNCOMMITTED = "."


class Entries(Struct, frozen=True, omit_defaults=True):
    """Each field has the id of its widget."""

    question: str = ""
    mode: str = "ask"
    rounds: str = ""
    type: str = "general"
    independent: str = ""
    strict: str = ""
    panel: str = ""
    models: str = ""
    files: str = ""
    diff: str = ""
    urls: str = ""
    tools: str = ""

    @property
    def sources(self) -> dict[str, str]:
        return {"files": self.files, "diff": self.diff, "urls": self.urls, "tools": self.tools}

    @property
    def seats(self) -> list[str]:
        return self.models.replace(",", " ").split()

    def brief(self, given: Brief | None) -> Brief:
        """`given` has what the form does not show, such as a budget."""
        asks, own, diff = self.mode == "ask", self.panel == OWN_SEATS, self.diff.strip()
        if own and len(self.seats) < 2:
            raise InputError(
                "Name two or more seats under Models, each as PROVIDER/MODEL or ROLE=PROVIDER/MODEL."
            )
        return dataclasses.replace(
            given or Brief(),
            text=self.question,
            mode="ask" if asks else "review",
            panel=None if own else self.panel,
            models=self.seats if own else (),
            type=self.type,
            rounds=int(self.rounds) if asks and self.rounds else None,
            independent=asks and bool(self.independent),
            strict=not asks and bool(self.strict),
            files=_paths(self.files),
            urls=self.urls.split(),
            tools=list(_tool_calls(self.tools)),
            diff="" if diff == UNCOMMITTED else diff or None,
        )


async def load_entries(engine: Engine, given: Brief | None) -> Entries:
    try:
        return msgspec.json.decode((await engine.history.draft(_draft_name(given))).text, type=Entries)
    except msgspec.DecodeError:
        return (
            _like(await engine.load(given.follows[0]), engine.settings)
            if given and given.follows
            else Entries()
        )


async def keep_entries(engine: Engine, given: Brief | None, entries: Entries) -> None:
    # Masked before they are encoded, since an escaped line break would hide the start of a key.
    masked = {name: engine.redactor.content(value)[0] for name, value in msgspec.to_builtins(entries).items()}
    await engine.history.keep_draft(_draft_name(given), Draft(json.dumps(masked) if masked else ""))


async def keep_brief(engine: Engine, brief: Brief) -> None:
    """For a form that is given this brief."""
    entries = Entries(
        question=brief.text,
        mode=brief.mode,
        rounds=str(brief.rounds or ""),
        type=brief.type,
        independent="yes" * brief.independent,
        strict="yes" * brief.strict,
        files=shlex.join(map(str, brief.files)),
        diff=UNCOMMITTED if brief.diff == "" else brief.diff or "",
        urls=" ".join(brief.urls),
        tools=" ".join(brief.tools),
    )
    await keep_entries(engine, brief, entries)


def seats_of(entries: Entries, settings: Settings) -> list[str]:
    """The seats as the Models field takes them. It can name only built-in roles."""
    if entries.panel == OWN_SEATS:
        return entries.seats
    try:
        return _named(seats_for(settings, entries.panel, ()))
    except InputError:
        return []


def _named(seats: Iterable[Seat]) -> list[str]:
    models = {seat.expert.role: seat.expert.model for seat in seats}
    return [f"{role}={model}" for role, model in models.items() if role in roles()]


def _like(earlier: Discussion, settings: Settings) -> Entries:
    """A follow-up goes to the same panel, by the same rules."""
    seats, kind = earlier.setup.seats, earlier.setup.rules.name
    if earlier.setup.origin == "import":
        return Entries()
    if not all(seat.from_settings for seat in seats):
        return Entries(type=kind, panel=OWN_SEATS, models=" ".join(_named(seats)))
    same = (name for name, panel in settings.panels.items() if panel.experts == tuple(earlier.seats))
    return Entries(type=kind, panel=next(same, ""))


def _draft_name(given: Brief | None) -> str:
    if given is None:
        return "new-discussion"
    return f"{given.follows[0]}.follow-up" if given.follows else "given-question"


def _paths(line: str) -> list[str]:
    """Quotes keep spaces together. A backslash is part of a path, as on Windows."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return list(words)
    except ValueError:
        raise InputError(
            "A quote under Files is not closed. Put a path with spaces in double quotes."
        ) from None


def _tool_calls(line: str) -> Iterator[str]:
    """Spaces divide the calls, but not their JSON. One that is malformed is left to the engine to name."""
    while head := re.match(r"(?=.)[^\s=]*(=\s*)?", line := line.strip()):
        try:
            end = json.JSONDecoder().raw_decode(line, head.end())[1] if head[1] else head.end()
        except (ValueError, RecursionError):
            end = len(line)
        yield line[:end]
        line = line[end:]
