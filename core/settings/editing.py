"""Changing the panels in `config.toml`, with the user's comments and layout kept."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import count
from typing import Any

import tomlkit
from tomlkit.items import Table

from allheard.core.errors import AllheardError, InputError, unknown
from allheard.core.files import write_whole
from allheard.core.home import Home
from allheard.core.limits import PANEL_SEATS, SETTINGS_BYTES
from allheard.core.settings.load import NAME, NAME_ADVICE, load_settings
from allheard.core.settings.panels import checked_model, members_of, panel_names
from allheard.core.settings.schema import Settings
from allheard.core.text import read_file


class PanelEditor:
    """Each change reads the file anew and saves it at once, so that an edit made elsewhere is never lost."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._done: list[tuple[bytes, bytes]] = []
        """The file before and after each change."""

    def add_panel(self, name: str, like: str) -> None:
        with self._changing(like) as file:
            file.seat(file.new_panel_name(name), file.members(like))

    def rename_panel(self, panel: str, name: str) -> None:
        with self._changing(panel) as file:
            file.seat(file.new_panel_name(name), file.members(panel))
            del file.document["panels"][panel]

    def remove_panel(self, panel: str) -> None:
        with self._changing(panel) as file:
            if len(panel_names(file.settings)) == 1:
                raise InputError("This is the only panel. Add another before you remove it.")
            members = file.members(panel)
            del file.document["panels"][panel]
            file.drop_unused(members)

    def add_seat(self, panel: str, role: str, model: str) -> str:
        """It returns the new expert's name."""
        with self._changing(panel) as file:
            name = file.add_expert(role, panel, role=role, model=checked_model(file.settings, model))
            file.seat(panel, [*file.members(panel), name])
        return name

    def seat_expert(self, panel: str, expert: str) -> None:
        with self._changing(panel) as file:
            file.seat(panel, [*dict.fromkeys([*file.members(panel), expert])])

    def remove_seat(self, panel: str, expert: str) -> None:
        with self._changing(panel, expert) as file:
            if len(others := [name for name in file.members(panel) if name != expert]) < 2:
                raise InputError("A panel needs a lead and a voter. Add a seat before you remove this one.")
            file.seat(panel, others)
            file.drop_unused([expert])

    def make_lead(self, panel: str, expert: str) -> None:
        with self._changing(panel, expert) as file:
            file.seat(panel, [*dict.fromkeys([expert, *file.members(panel)])])

    def change_role(self, panel: str, expert: str, role: str) -> str:
        """An expert is named for its role, so the seat gets a new one, whose name this returns."""
        with self._changing(panel, expert) as file:
            return file.reseat(panel, expert, role, role=role, prompt=None)

    def change_seat(self, panel: str, expert: str, *, only_here: bool = False, **fields: Any) -> str:
        """An empty value removes its field. With `only_here`, this panel gets a copy of the expert.

        It returns the name of the expert that has the seat then.
        """
        with self._changing(panel, expert) as file:
            stand_ins = [name for name in fields.get("fallback", ()) if name not in file.settings.experts]
            for model in filter(None, [fields.get("model"), *stand_ins]):
                checked_model(file.settings, model)
            if only_here:
                return file.reseat(
                    panel, expert, expert, role=file.entry(expert).get("role", expert), **fields
                )
            for key, value in fields.items():
                _set(file.entry(expert), key, value)
        return expert

    def undo(self) -> None:
        if not self._done:
            raise InputError("There is no change to take back.")
        before, after = self._done[-1]
        with self._writing():
            if self._home.config.read_bytes() != after:
                raise InputError(f"{self._home.config} was edited since, so the change is not taken back.")
            write_whole(self._home.config, before)
        self._done.pop()

    @contextmanager
    def _changing(self, panel: str, expert: str | None = None) -> Iterator["_SettingsFile"]:
        path, settings = self._home.config, load_settings(self._home)
        if panel not in panel_names(settings):
            raise unknown("panel", panel, panel_names(settings))
        if expert is not None and expert not in members_of(settings, panel):
            raise unknown("seat", expert, members_of(settings, panel))
        with self._writing():
            before = path.read_bytes()
            file = _SettingsFile(read_file(path, SETTINGS_BYTES, "").replace("\r\n", "\n"), settings)
            try:
                yield file
                text = file.text()
            except ValueError:
                raise InputError(
                    f"The layout of {path} does not allow this change. Edit it by hand."
                ) from None
            after = (text.replace("\n", "\r\n") if b"\r\n" in before else text).encode()
            write_whole(path, after)
        self._done.append((before, after))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise AllheardError(
                f"E304: Cannot write {self._home.config}: {error.strerror}. Correct its permissions."
            ) from None


class _SettingsFile:
    def __init__(self, text: str, settings: Settings) -> None:
        self.settings, self._before = settings, text.removesuffix("\n") + "\n"
        self.document: Any = tomlkit.parse(self._before)

    def members(self, panel: str) -> list[str]:
        return list(members_of(self.settings, panel))

    def entry(self, expert: str) -> Any:
        if expert not in self.settings.experts:
            raise InputError(
                f"The settings have no expert named {expert}. Remove this seat, and add it anew."
            )
        return self.document["experts"][expert]

    def new_panel_name(self, name: str) -> str:
        if not re.fullmatch(NAME, name):
            raise InputError(NAME_ADVICE)
        if name in panel_names(self.settings):
            raise InputError(f"There is a panel named {name} already. Choose another name.")
        return name

    def seat(self, panel: str, names: list[str]) -> None:
        if len(names) > PANEL_SEATS:
            raise InputError(f"A panel has at most {PANEL_SEATS} seats.")
        if not self.document.get("panels"):  # Until a panel is named, every expert sits on the default one.
            self._add_table("panels", "default", {"experts": self.members("default")})
        if panel not in self.document["panels"]:
            self._add_table("panels", panel, {"experts": names})
        _set(self.document["panels"][panel], "experts", names)

    def add_expert(self, wanted: str, panel: str, **fields: Any) -> str:
        stem = f"{wanted}-{panel}"[:60]
        names = (f"{stem}-{n}" if n > 1 else (wanted, stem)[n] for n in count())
        name = next(each for each in names if each not in self.settings.experts)
        self._add_table("experts", name, {key: value for key, value in fields.items() if _is_set(value)})
        return name

    def reseat(self, panel: str, expert: str, wanted: str, **fields: Any) -> str:
        name = self.add_expert(wanted, panel, **self.entry(expert).unwrap() | fields)
        self.seat(panel, [name if each == expert else each for each in self.members(panel)])
        self.drop_unused([expert])
        return name

    def drop_unused(self, names: list[str]) -> None:
        """An expert without a seat could still be asked as a stand-in. One with its own prompt is kept."""
        now = self.document.unwrap()
        lists = [*(each["experts"] for each in now["panels"].values())]
        lists += (each.get("fallback", []) for each in now.get("experts", {}).values())
        for name in set(names) & self.settings.experts.keys():
            if not self.settings.experts[name].prompt and not any(name in each for each in lists):
                del self.document["experts"][name]

    def text(self) -> str:
        """It raises `ValueError` unless another parser reads in it what we meant."""
        before, after, lines = self._before.splitlines(True), self.document.as_string().splitlines(True), []
        # tomlkit takes a comment for the end of the table above it, and would remove the two together.
        for _, start, end, first, last in SequenceMatcher(None, before, after, False).get_opcodes():
            lost = [line for line in before[start:end] if line.lstrip().startswith("#") and line not in after]
            lines += [*after[first:last], *lost]
        if tomllib.loads(text := "".join(lines)) != self.document.unwrap():
            raise ValueError
        return text

    def _add_table(self, section: str, name: str, fields: dict[str, Any]) -> None:
        if section not in self.document:
            self.document[section] = tomlkit.table(is_super_table=True)
        tables = self.document[section]
        below = _take_ending([*tables.values()][-1]) if isinstance(tables, Table) and tables else []
        tables[name] = fields
        if isinstance(table := tables[name], Table):
            table.value.body.extend(below or [(None, tomlkit.nl())])


def _is_set(value: object) -> bool:
    return value not in (None, "", [])


def _set(table: Any, key: str, value: Any) -> None:
    if not _is_set(value):
        table.pop(key, None)
    elif key in table and isinstance(value, list):
        for change, start, end, first, last in SequenceMatcher(None, list(table[key]), value).get_opcodes()[
            ::-1
        ]:
            if change != "equal":  # The items that stay keep their comments.
                for _ in range(start, end):
                    del table[key][start]
                for item in reversed(value[first:last]):
                    table[key].insert(start, item)
    else:
        below = _take_ending(table)
        table[key] = value
        if below:
            table.value.body.extend(below)


def _take_ending(table: Any) -> list[Any]:
    """The comments at a table's end are about what follows it, so anything new goes above them."""
    body, ending = table.value.body if isinstance(table, Table) else [], list[Any]()
    while body and body[-1][0] is None:
        ending.insert(0, body.pop())
    return ending
