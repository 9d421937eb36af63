"""The files that `--exclude`, `--only` and the settings leave out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from allheard.core.errors import InputError
from allheard.core.text import one_line


@dataclass(frozen=True)
class Selection:
    """Globs as in `.gitignore`. An MCP client's are kept apart: only the user may wave a file through."""

    exclude: Sequence[str] = ()
    only: Sequence[str] = ()
    client_exclude: Sequence[str] = ()
    client_only: Sequence[str] = ()

    @cached_property
    def user(self) -> "Globs":
        return Globs(self.exclude, self.only)

    @cached_property
    def client(self) -> "Globs":
        return Globs(self.client_exclude, self.client_only)


class Globs:
    def __init__(self, exclude: Sequence[str], only: Sequence[str]) -> None:
        self._exclude, self._only = _Matcher(exclude), _Matcher(only) if only else None

    def leave_out(self, *names: str, only: bool = True) -> bool:
        """`names` are one file's path from the repository's top, and from the working directory."""
        return self._exclude(names) or (only and self._only is not None and not self._only(names))


class _Matcher:
    def __init__(self, globs: Sequence[str]) -> None:
        self._spec = None
        if globs:
            from pathspec import GitIgnoreSpec

            try:
                self._spec = GitIgnoreSpec.from_lines(
                    glob[1:] if glob.startswith("./") else glob for glob in globs
                )
            except ValueError as error:
                raise InputError(
                    f"{one_line(str(error))}. Write a glob such as 'docs/' or '*.snap'."
                ) from None

    def __call__(self, names: Sequence[str]) -> bool:
        return self._spec is not None and any(map(self._spec.match_file, names))
