"""Running git so that it runs nothing else: a repository's config may name any command."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterable, Iterator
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


class _Enough(Exception):
    """No more of git's output is needed."""


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._settings = list(_SETTINGS)
        self._variables: dict[str, str] = {}

    def with_index(self, index: Path) -> "Git":
        other = Git(self.folder)
        other._settings, other._variables = self._settings, {"GIT_INDEX_FILE": str(index)}
        return other

    def as_committing(self) -> "Git":
        """`git commit -a` and `git commit FILE` stage into an index of their own, which a hook is told of."""
        if named := os.environ.get("GIT_INDEX_FILE"):
            index = (self.folder / named).resolve()
            if index.parent == Path(self.text("rev-parse", "--absolute-git-dir")).resolve():
                return self.with_index(index)
        return self

    def switch_off_filters(self) -> None:
        """Comparing the work tree would run them, and no option says not to."""
        for key in self.names("config", "-z", "--list", "--name-only"):
            if key.startswith("filter."):
                if "=" in key:  # it could not be overridden
                    raise InputError(f"Git's config has the filter {one_line(key)!r}. Rename or remove it.")
                self._settings.append(f"{key}=")

    def text(self, *arguments: str, given: str = "") -> str:
        with self.output(*arguments, given=given) as output:
            return os.fsdecode(output.read()).removesuffix("\n")

    def names(self, *arguments: str, given: Iterable[str] = ()) -> list[str]:
        """The output of a command that was given `-z`. `given` are the names for its `--stdin`."""
        return self.text(*arguments, given="".join(f"{name}\0" for name in given)).split("\0")[:-1]

    def works(self, *arguments: str) -> bool:
        try:
            self.text(*arguments)
        except GitError:
            return False
        return True

    def start_of(self, limit: int, *arguments: str, succeeds_with: int = 0) -> bytes:
        """At most `limit` bytes of the output, after which git is ended."""
        with suppress(_Enough), self.output(*arguments, succeeds_with=succeeds_with) as output:
            if len(start := output.read(limit)) == limit:
                raise _Enough
        return start

    def blobs(self, ids: Collection[str], limit: int) -> dict[str, bytes]:
        """The contents by id, of those that are there and have at most `limit` bytes."""
        rows = self.text("cat-file", "--batch-check", given="\n".join(ids)) if ids else ""
        found = (row.split() for row in rows.split("\n"))
        sizes = {row[0]: int(row[2]) for row in found if row[1:2] == ["blob"] and int(row[2]) <= limit}
        contents = {}
        if sizes:
            with self.output("cat-file", "--batch", given="\n".join(sizes)) as output:
                for blob, size in sizes.items():
                    output.readline()
                    contents[blob] = output.read(size + 1)[:-1]
        return contents

    @contextmanager
    def output(self, *arguments: str, given: str = "", succeeds_with: int = 0) -> Iterator[IO[bytes]]:
        """Git's output as it comes, to be read to its end. An exception in the block ends git."""
        from allheard.core.process import find_program

        if (program := find_program("git")) is None:
            raise GitError("A diff needs git, which was not found. Install it, or name the files with -f.")
        options = [word for setting in self._settings for word in ("-c", setting)]
        with (
            _file_of(given) as source,
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                [program, "-C", self.folder, "--no-pager", "--no-optional-locks", *options, *arguments],
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=_environment() | self._variables,
            ) as git,
        ):
            try:
                yield cast(IO[bytes], git.stdout)
            except BaseException:
                git.kill()
                raise
            if git.wait() not in (0, succeeds_with):
                errors.seek(0)
                raise GitError(f"Git failed: {one_line(errors.read(4096).decode(errors='replace'), 400)}")


def literal(paths: Iterable[str]) -> list[str]:
    """Paths as the last arguments of a command, where git takes none for an option or a glob."""
    return ["--", *(f":(literal){path}" for path in paths)]


def ignore_files(repository: Path) -> list[Path]:
    """The ignore files that apply beside `.gitignore`: the repository's own, then the user's."""
    git = Git(repository)
    own = ".git/info/exclude"
    users = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")
    with suppress(GitError):  # a folder can be read without git
        users = git.text("config", "--path", "--default", users, "core.excludesFile")
        own = git.text("rev-parse", "--git-path", "info/exclude")
    return [repository / own, repository / users]


@contextmanager
def _file_of(text: str) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as file:
        file.write(os.fsencode(text))
        file.seek(0)
        yield file


def _environment() -> dict[str, str]:
    from allheard.core.process import environment

    own = [name for name in os.environ if name.startswith(_USERS_OWN)]
    # A partial clone would fetch what it lacks, through whatever command its config names.
    return environment(own) | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
