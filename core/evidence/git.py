"""Running git so that it runs nothing else: a repository's config may name any command."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from allheard.core.errors import InputError
from allheard.core.text import one_line

_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "core.quotePath=false")
# The others, which hooks and aliases set, would point git at another repository or index.
_USERS_OWN = ("GIT_CONFIG_", "GIT_CEILING_DIRECTORIES")


class GitError(InputError):
    """Git ran and failed."""


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._settings = list(_SETTINGS)

    def switch_off_filters(self) -> None:
        """Comparing the work tree would run them, and no option says not to."""
        for key in self.names("config", "-z", "--list", "--name-only"):
            if key.startswith("filter."):
                if "=" in key:  # it could not be overridden
                    raise InputError(f"Git's config has the filter {one_line(key)!r}. Rename or remove it.")
                self._settings.append(f"{key}=")

    def text(self, *arguments: str) -> str:
        with self.output(*arguments) as output:
            return os.fsdecode(output.read()).removesuffix("\n")

    def names(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.text(*arguments).split("\0")[:-1]

    @contextmanager
    def output(self, *arguments: str) -> Iterator[IO[bytes]]:
        """Git's output as it comes, to be read to its end. An exception in the block ends git."""
        from allheard.core.process import find_program

        if (program := find_program("git")) is None:
            raise GitError("A diff needs git, which was not found. Install it, or name the files with -f.")
        options = [word for setting in self._settings for word in ("-c", setting)]
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                [program, "-C", self.folder, "--no-pager", "--no-optional-locks", *options, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=_environment(),
            ) as git,
        ):
            try:
                yield cast(IO[bytes], git.stdout)
            except BaseException:
                git.kill()
                raise
            if git.wait():
                errors.seek(0)
                raise GitError(f"Git failed: {one_line(errors.read(4096).decode(errors='replace'), 400)}")


def ignore_files(repository: Path) -> list[Path]:
    """The ignore files that apply beside `.gitignore`: the repository's own, then the user's."""
    git = Git(repository)
    own = ".git/info/exclude"
    users = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")
    with suppress(GitError):  # a folder can be read without git
        users = git.text("config", "--path", "--default", users, "core.excludesFile")
        own = git.text("rev-parse", "--git-path", "info/exclude")
    return [repository / own, repository / users]


def _environment() -> dict[str, str]:
    from allheard.core.process import environment

    own = [name for name in os.environ if name.startswith(_USERS_OWN)]
    # A partial clone would fetch what it lacks, through whatever command its config names.
    return environment(own) | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
