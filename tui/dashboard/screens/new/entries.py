"""What is typed into the new-discussion form: as a draft, and as the brief that it means."""

import dataclasses
import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from allheard.core.errors import InputError
from allheard.core.limits import QUESTION_BYTES
from allheard.core.options import Option, offered
from allheard.core.result.again import options_again
from allheard.core.surface import Brief, Discussion, Draft, Engine, Mode, Seat, Settings, roles, seats_for
from allheard.core.text import read_file

OWN_SEATS = "/"
"""This stands in place of a panel's name, which can hold no slash."""
UNCOMMITTED = "."
FIELDS = {option.name: option for option in offered("form")}


class Entries(dict[str, str]):
    """Entries hold each field's text by the id of its widget: `question`, `mode`, or an option's name."""

    def __missing__(self, name: str) -> str:
        return {"mode": "ask", "type": "general"}.get(name, "")

    def changed(self, **fields: str) -> "Entries":
        return Entries(self, **fields)

    @property
    def sources(self) -> dict[str, str]:
        """These typed fields choose what is read."""
        return {
            name: self[name]
            for name, option in FIELDS.items()
            if option.hint and name not in ("models", "about", "options")
        }

    @property
    def seats(self) -> list[str]:
        return self["models"].replace(",", " ").split()

    def applies(self, name: str) -> bool:
        """A field that does not apply is hidden, and its text is not used."""
        if name in ("panel", "models"):
            return name == "panel" or self["panel"] == OWN_SEATS
        if name in ("staged", "exclude", "only"):
            return bool(self[name] or self["diff"] or (self["files"] and name != "staged"))
        if name == "independent" and self["options"].strip():  # To choose, everyone answers alone anyway.
            return False
        return FIELDS[name].mode in (None, self["mode"])

    def brief(self, given: Brief | None) -> Brief:
        """`given` has what the form does not show, such as a budget."""
        if self["panel"] == OWN_SEATS and len(self.seats) < 2:
            raise InputError(
                "Name two or more seats under Models, each as PROVIDER/MODEL or ROLE=PROVIDER/MODEL."
            )
        values = {name: self._value(option) for name, option in FIELDS.items()}
        mode: Mode = "ask" if self["mode"] == "ask" else "review"
        return dataclasses.replace(given or Brief(), text=self["question"], mode=mode, **values)

    def _value(self, option: Option) -> Any:
        typed = self[option.name].strip()
        if not typed or not self.applies(option.name) or (option.name, typed) == ("panel", OWN_SEATS):
            return option.default
        match option.name:
            case "models":
                return self.seats
            case "options":
                return _option_names(typed)
            case "urls":
                return typed.split()
            case "tools":
                return list(_tool_calls(typed))
            case "repo":
                return typed == "yes"
            case "diff":
                return "" if typed == UNCOMMITTED else typed
        return _words(typed, option.name) if option.kind is tuple else option.kind(typed)


def _typed(option: Option, value: Any) -> str:
    if option.name == "options":
        return ", ".join('"{}"'.format(e.replace('"', '""')) if re.search('[,"]', e) else e for e in value)
    if option.kind is tuple:
        return " ".join(value) if option.name in ("urls", "tools") else shlex.join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) or UNCOMMITTED


async def load_entries(engine: Engine, given: Brief | None) -> Entries:
    try:
        draft = await engine.history.draft(_draft_name(given))
        entries = Entries(msgspec.json.decode(draft.text, type=dict[str, str]))
    except msgspec.DecodeError:
        entries = Entries()
    if given and given.follows and "mode" not in entries:  # A draft that was started has only its panel.
        earlier = await engine.load(given.follows[0])
        return _like(earlier, engine.settings).changed(**_again(earlier))
    return entries


async def keep_entries(engine: Engine, given: Brief | None, entries: Entries) -> None:
    # Masked before they are encoded, since an escaped line break would hide the start of a key.
    masked = {name: engine.redactor.content(value)[0] for name, value in entries.items() if value}
    await engine.history.keep_draft(_draft_name(given), Draft(json.dumps(masked) if masked else ""))


async def keep_brief(engine: Engine, brief: Brief) -> None:
    """The form that is given this brief will find its entries."""
    typed = {name: _typed(FIELDS[name], value) for name, value in brief.given().items() if name in FIELDS}
    await keep_entries(engine, brief, Entries(typed, question=brief.text, mode=brief.mode))


def seats_of(entries: Entries, settings: Settings) -> list[str]:
    """The seats are written as the Models field takes them. It can name only built-in roles."""
    if entries["panel"] == OWN_SEATS:
        return entries.seats
    try:
        return _named(seats_for(settings, entries["panel"], ()))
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


def _again(earlier: Discussion) -> dict[str, str]:
    """A review is followed by a review: of the same branch, or of its file or text."""
    setup = earlier.setup
    if setup.mode != "review":
        return {}
    options = options_again(setup).items()
    fields = {name: _typed(FIELDS[name], value) for name, value in options if name in FIELDS}
    if not setup.change:
        fields["question"] = earlier.question
        with suppress(InputError):
            fields["question"] = read_file(Path(setup.submission), QUESTION_BYTES, "")
    return fields | {"mode": "review"}


def _draft_name(given: Brief | None) -> str:
    if given is None:
        return "new-discussion"
    return f"{given.follows[0]}.follow-up" if given.follows else "given-question"


def _words(line: str, field: str) -> list[str]:
    """Quotes keep spaces together. A backslash is part of a path, as on Windows."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    try:
        return list(words)
    except ValueError:
        raise InputError(
            f"A quote under {field.capitalize()} is not closed. Put a path with spaces in double quotes."
        ) from None


def _option_names(line: str) -> list[str]:
    """Commas divide the options, except in double quotes. In a line without any, spaces do."""
    parts = re.findall(r'(?:"[^"]*"|[^,])+', line)
    if parts == [line]:
        with suppress(InputError):
            return _words(line, "")
    names = filter(None, map(str.strip, parts))
    return [name[1:-1].replace('""', '"') if re.fullmatch(r'("[^"]*")+', name) else name for name in names]


def _tool_calls(line: str) -> Iterator[str]:
    """Spaces divide the calls, but not their JSON. One that is malformed is left to the engine to name."""
    while head := re.match(r"(?=.)[^\s=]*(=\s*)?", line := line.strip()):
        try:
            end = json.JSONDecoder().raw_decode(line, head.end())[1] if head[1] else head.end()
        except (ValueError, RecursionError):
            end = len(line)
        yield line[:end]
        line = line[end:]
