"""An agenda file: its items, and every mistake that shows without the settings."""

from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, defstruct

from allheard.core.errors import InputError, unknown
from allheard.core.limits import AGENDA_ITEMS, MB, QUESTION_BYTES, too_large
from allheard.core.options import Options, offered
from allheard.core.settings.toml_file import TomlFile, Where
from allheard.core.text import one_line, printable

AGENDA_BYTES = 50 * MB
_LONGEST_ID = 100
_OPTIONS = offered("agenda", "ask")
_LISTS = ("after", *(each.name for each in _OPTIONS if each.kind is tuple))
_Defaults = defstruct(
    "_Defaults",
    [*((each.name, each.plain_type, each.default) for each in _OPTIONS), ("output", str | None, None)],
)
_Table = defstruct(
    "_Table",
    [("id", str), ("question", str), ("after", tuple[str, ...], ())],
    bases=(_Defaults,),
    kw_only=True,
)
_options_of = attrgetter(*(each.name for each in _OPTIONS))


class AgendaItem(Struct, frozen=True, gc=False):
    id: str
    question: str
    after: tuple[str, ...] = ()
    output: str | None = None
    options: Options = Options()


class _Top(Struct):
    parallel: Annotated[int, Meta(ge=1)] = 4
    defaults: Any = None
    item: Any = None


@dataclass(frozen=True)
class Agenda:
    path: Path
    """It is absolute. The paths in its items are relative to its folder."""
    parallel: int
    items: tuple[AgendaItem, ...]

    def mistake(self, item: AgendaItem, problem: object) -> InputError:
        return InputError(f"{self.path}, item {item.id!r}: {problem}")


class _AgendaFile(TomlFile):
    def mistake(self, where: Where, sentence: str) -> InputError:
        """All items have the same keys, so a search for the line would find another item's."""
        if not where or not where[0].startswith("item "):
            return super().mistake(where, sentence)
        key = f" ({one_line(where[1])})" if where[1:] else ""
        return InputError(f"{self.path}, {where[0]}{key}: {sentence}")


def read_agenda(path: Path) -> Agenda:
    file = _AgendaFile(path, AGENDA_BYTES)
    top = file.struct(file.data, _Top, ())
    if not top.item or not isinstance(top.item, list):
        raise InputError(f"{path} has no items. Write [[item]] above each one, then its id and its question.")
    if len(top.item) > AGENDA_ITEMS:
        raise InputError(
            f"{path} has {len(top.item):,} items, over the limit of {AGENDA_ITEMS:,}. Split it into several."
        )
    defaults = _with_lists(file.table(file.data.get("defaults", {}), ("defaults",)))
    file.struct(defaults, _Defaults, ("defaults",))
    items = tuple(_item(file, number, raw, defaults) for number, raw in enumerate(top.item, 1))
    agenda = Agenda(path.parent.resolve() / path.name, top.parallel, items)
    numbers: dict[str, int] = {}
    for number, item in enumerate(items, 1):
        if (first := numbers.setdefault(item.id, number)) != number:
            raise agenda.mistake(item, f"Duplicate id: items {first} and {number} both have it. Rename one.")
    for item in items:
        if problem := _problem_of(item, numbers):
            raise agenda.mistake(item, problem)
    return agenda


def _with_lists(table: dict[str, Any]) -> dict[str, Any]:
    """One name may stand without brackets."""
    return table | {key: [table[key]] for key in _LISTS if isinstance(table.get(key), str)}


def _item(file: TomlFile, number: int, raw: object, defaults: dict[str, Any]) -> AgendaItem:
    name = raw.get("id") if isinstance(raw, dict) else None
    where = (f"item {one_line(name, _LONGEST_ID)!r}" if isinstance(name, str) else f"item {number}",)
    own = _with_lists(file.table(raw, where))
    if "panel" in own or "models" in own:
        defaults = {key: value for key, value in defaults.items() if key not in ("panel", "models")}
    table: Any = file.struct(defaults | own, _Table, where)
    return AgendaItem(table.id, table.question, table.after, table.output, _shared(_options_of(table)))


@lru_cache(maxsize=256)
def _shared(values: tuple[Any, ...]) -> Options:
    """Most items of a long agenda have the same options."""
    return Options(**{each.name: value for each, value in zip(_OPTIONS, values, strict=True)})


def _problem_of(item: AgendaItem, known: dict[str, int]) -> object:
    if not item.id.strip() or not item.id.isprintable() or len(item.id) > _LONGEST_ID:
        return f"An id is one line of 1 to {_LONGEST_ID} characters. Rename it."
    if len(item.question.encode()) > QUESTION_BYTES:
        return too_large("The question", QUESTION_BYTES, "Put the long part in a file, and name it in files.")
    if not printable(item.question).strip():
        return "The question is empty. Write one."
    return next((unknown("dependency", name, known) for name in item.after if name not in known), None)
