"""A TOML file that people write, read into structs, with mistakes named by line."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

import msgspec

from allheard.core.errors import InputError, unknown
from allheard.core.text import one_line, read_file

Where = tuple[str, ...]
_Shape = TypeVar("_Shape", bound=msgspec.Struct)
_TYPE_WORDS = {
    "float": "a number",
    "int": "a whole number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


class TomlFile:
    def __init__(self, path: Path, limit: int) -> None:
        import tomllib

        self.path = path
        self._text = read_file(path, limit, "Shorten it.")
        try:
            self.data: dict[str, Any] = tomllib.loads(self._text)
        except ValueError as error:
            last_line = f"line {self._text.rstrip().count(chr(10)) + 1}"
            cause = one_line(str(error).replace("end of document", last_line))
            raise InputError(f"{path} is not valid TOML: {cause}. {self._advice(cause)}") from None
        except RecursionError:
            raise InputError(f"{path} nests its values too deeply. Flatten them.") from None

    def mistake(self, where: Where, sentence: str) -> InputError:
        line = self._line_of(where)
        return InputError(
            f"{self.path}{f', line {line}' if line else ''} ({one_line('.'.join(where))}): {sentence}"
        )

    def table(self, raw: object, where: Where) -> dict[str, Any]:
        if not isinstance(raw, dict):
            raise self.mistake(where, f"It must be a table, written [{one_line('.'.join(where))}].")
        return raw

    def only(self, table: dict[str, Any], where: Where, known: Collection[str]) -> None:
        for key in table:
            if key not in known:
                raise self.mistake((*where, key), str(unknown("setting", key, known)))

    def choice(self, value: str, known: Collection[str], where: Where) -> str:
        if value not in known:
            raise self.mistake(where, str(unknown(where[-1], value, known)))
        return value

    def struct(self, raw: object, shape: type[_Shape], where: Where) -> _Shape:
        table = self.table(raw, where)
        self.only(table, where, shape.__struct_fields__)
        try:
            return msgspec.convert(table, shape)
        except msgspec.ValidationError as error:
            problem, _, path = str(error).partition(" - at `$.")
            problem = re.sub(
                r"`(\w+)(?: \| null)?`", lambda found: _TYPE_WORDS.get(found[1], found[1]), problem
            )
            problem = problem.replace("Object missing required field", "Add the setting")
            names = re.findall(r"^\w+", path)
            if problem.startswith("Invalid enum value"):
                problem = f"It must be one of {', '.join(_words_of(get_type_hints(shape)[names[0]]))}"
            raise self.mistake((*where, *names), f"{one_line(problem)}.") from None

    def _advice(self, cause: str) -> str:
        """A curly quote or a no-break space from a web page looks right, so it is named."""
        from unicodedata import name

        if place := re.search(r"line (\d+), column (\d+)", cause):
            line, column = map(int, place.groups())
            culprit = self._text.split("\n")[line - 1][column - 1 : column]
            if re.search("Invalid hex|Unescaped '.+' in a string|not a Unicode scalar", cause):
                return "A backslash in double quotes starts an escape. Put a Windows path in single quotes."
            if not culprit.isascii():
                return f"Retype the {name(culprit, 'character').lower()} there."
        return "Correct that line."

    def _line_of(self, where: Where) -> int | None:
        """Each name is looked for after the one before it, which is right for most files."""
        position = None
        for name in where:
            pattern = re.compile(
                rf"^[^#\n=]{{0,200}}?(?<![\w-]){re.escape(name)}[\"']? *[.=\]]", re.MULTILINE
            )
            if found := pattern.search(self._text, position or 0):
                position = found.start()
        return None if position is None else self._text.count("\n", 0, position) + 1


def _words_of(annotation: object) -> list[str]:
    """The words that a `Literal` allows, also where it is optional."""
    if isinstance(annotation, str):
        return [annotation]
    return [word for part in get_args(annotation) for word in _words_of(part)]
