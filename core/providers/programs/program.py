"""What every program has in common: where it runs, what it sees, and what its exit means."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from allheard.core import process
from allheard.core.providers.base import Provider
from allheard.core.providers.http_route import header_fault
from allheard.core.recovery.classify import classify
from allheard.core.recovery.faults import Fault, FaultError, Kind
from allheard.core.settings.schema import ProviderSettings
from allheard.core.text import printable


class Workspace(NamedTuple):
    """The surroundings of one run. Its folder, with whatever the program left in it, is removed after."""

    folder: Path
    cwd: Path
    env: dict[str, str]

    def write(self, name: str, content: str) -> str:
        path = self.folder / name
        with process.starting("the program"):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode(errors="replace"))
        return str(path)


class Program(Provider):
    """A provider that runs as a child, in a private folder and with few of our variables."""

    key_variable: str | None = None
    """It looks for an API key in this variable."""
    own_variables: tuple[str, ...] = ()
    """What it needs of our environment to find its log-in."""

    def __init__(self, name: str, settings: ProviderSettings) -> None:
        self.name = name
        self.settings = settings
        self.command = settings.command or (settings.kind,)

    def missing(self) -> Fault | None:
        if process.find_program(self.command[0]) is None:
            return process.not_installed(self.command[0])
        if self.settings.api_key_env and not self.key:
            return Fault("auth", f"The environment variable {self.settings.api_key_env} is not set.")
        return header_fault(self.settings)

    @property
    def key(self) -> str:
        return os.environ.get(self.settings.api_key_env or "", "").strip()

    def require(self, model: str) -> None:
        if fault := self.missing():
            raise FaultError(fault)
        if model.startswith("-"):
            raise FaultError(Fault("config", f"The model name {model!r} would be read as an option."))

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        env = process.environment((*self.own_variables, *self.settings.pass_env))
        if self.settings.api_key_env:
            env[self.key_variable or self.settings.api_key_env] = self.key
        with process.private_folder(self.command[0]) as folder:
            with process.starting(self.command[0]):
                (folder / "work").mkdir()
                (folder / "tmp").mkdir()
            env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp")) | {"NO_COLOR": "1"}
            yield Workspace(folder, folder / "work", env)

    def exit_fault(self, code: int, said: str, default: Kind = "unknown") -> Fault:
        """The fault of a run that failed and `said` this about it."""
        program = Path(self.command[0]).name
        if fault := process.exit_fault(program, code, said):
            return fault
        if said := printable(said).strip():
            return classify(now=time.time(), body=said, default=default)
        ended = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        return Fault(default, f"{program} {ended} and gave no reason.")


def read_users_file(path: Path) -> str:
    """A file that the program keeps for the user, or nothing."""
    try:
        return path.read_text("utf-8-sig", errors="replace")
    except OSError:
        return ""
