"""The calls to GitHub. `gh` holds the token, so allheard never sees one."""

import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from urllib.parse import quote

import msgspec
from msgspec import Struct

from allheard.core.changes.change import Change
from allheard.core.errors import AllheardError, InputError
from allheard.core.limits import MB
from allheard.core.process import environment, find_program, run
from allheard.core.recovery.faults import FaultError
from allheard.core.text import one_line

_Shape = TypeVar("_Shape")
_SECONDS = 120
_PULL = re.compile(r"(?:#|https?://([\w.-]+)/([\w.-]+/[\w.-]+)/pull/)?(\d{1,9})(?:[/?#]\S*)?")
_ADVICE = {
    401: "Log in with `gh auth login`, or set GH_TOKEN.",
    403: "The token needs `pull-requests: write`, which a fork's run does not get.",
    404: "Check the pull request's number, and that the token may write to its repository.",
}


class GitHubError(AllheardError):
    def __init__(self, said: str, status: int | None = None) -> None:
        limited = status == 429 or "rate limit" in said.lower()
        advice = "Wait a minute." if limited else _ADVICE.get(status or 0, "")
        super().__init__(" ".join(filter(None, [f"{said.rstrip('.')}.", advice, "Posting again is safe."])))
        self.said, self.status = said, status


class NoPullRequest(InputError):
    def __init__(self, found: str) -> None:
        super().__init__(f"{found} Push it and open one, or name one with --pr.")
        self.found = found


class Account(Struct):
    login: str


class Commit(Struct):
    sha: str


class PullRequest(Struct):
    number: int
    head: Commit
    state: str = "open"
    title: str = ""
    html_url: str = ""


class ChangedFile(Struct):
    filename: str
    patch: str = ""
    """GitHub has none for a binary or very large file."""


class PostedComment(Struct):
    id: int
    body: str = ""
    user: Account | None = None
    path: str = ""
    line: int | None = None
    """GitHub moves it along with the code, and drops it once that code has changed."""


class GitHub:
    """Unless they are given, the host is GH_HOST, and the repository is GH_REPO or the folder's remote."""

    def __init__(self, folder: Path | None, host: str | None = None, repository: str | None = None) -> None:
        if find_program("gh") is None:
            raise InputError(
                "Posting needs GitHub's `gh`. Install it from cli.github.com, and run `gh auth login`."
            )
        self._folder, self._host = folder, ["--hostname", host] if host else []
        self.root = f"repos/{repository or '{owner}/{repo}'}"

    async def get(self, path: str, shape: type[_Shape]) -> _Shape:
        return _decoded(await self._call(f"{self.root}/{path}"), shape)

    async def all(self, path: str, shape: type[_Shape]) -> list[_Shape]:
        paged = f"{self.root}/{path}{'&' if '?' in path else '?'}per_page=100"
        return [
            _decoded(row, shape)
            for row in (await self._call(paged, "--paginate", "--jq", ".[]")).splitlines()
        ]

    async def send(self, method: str, path: str, **fields: object) -> None:
        # From a pipe, `gh` would send it without a length, which some proxies refuse.
        with TemporaryDirectory() as folder:
            (body := Path(folder, "body.json")).write_bytes(msgspec.json.encode(fields))
            await self._call(f"{self.root}/{path}", "--method", method, "--input", str(body))

    async def login(self) -> str:
        try:
            return _decoded(await self._call("user"), Account).login
        except GitHubError as error:
            if error.status != 403:  # A workflow's token and an app's are no user.
                raise
        try:
            query = "query={viewer{login}}"
            name = await self._call("graphql", "--raw-field", query, "--jq", ".data.viewer.login")
        except GitHubError:
            name = b"github-actions"
        return name.decode().strip().removesuffix("[bot]") + "[bot]"

    async def _call(self, path: str, *options: str) -> bytes:
        own = (name for name in os.environ if name.startswith(("GH_", "GITHUB_")) and "TTY" not in name)
        try:
            async with asyncio.timeout(_SECONDS):
                argv, env = ["gh", "api", path, *self._host, *options], environment(own) | {"GH_DEBUG": ""}
                code, output, errors = await run(argv, env=env, cwd=self._folder, limit=128 * MB)
        except TimeoutError:
            raise GitHubError(f"GitHub did not answer within {_SECONDS} s") from None
        except FaultError as error:
            raise GitHubError(f"`gh` failed: {error.fault.detail}") from None
        if code:
            status = re.search(r"HTTP (\d{3})", errors)
            said = one_line(re.sub(r"(?m)^gh: ", "", errors), 400)
            raise GitHubError(f"{'GitHub' if status else '`gh`'} said: {said}", status and int(status[1]))
        return output


async def find_pull(given: str | None, change: Change | None) -> tuple[GitHub, PullRequest]:
    """`given` is a number or an address. Without it, the reviewed branch or commit has to name just one."""
    folder = Path(change.folder) if change and change.folder and Path(change.folder).is_dir() else None
    if given is None and (in_ci := re.fullmatch(r"refs/pull/(\d+)/\w+", os.environ.get("GITHUB_REF", ""))):
        given = in_ci[1]
    if given is not None:
        if not (named := _PULL.fullmatch(given.strip())):
            raise InputError(f"{one_line(given, 80)!r} is no pull request. Give its number or its address.")
        github = GitHub(folder, named[1], named[2])
        return github, await github.get(f"pulls/{named[3]}", PullRequest)
    github, pulls = GitHub(folder), []
    if change and change.branch:
        pulls = await github.all(f"pulls?head={{owner}}:{quote(change.branch)}", PullRequest)
    if change and change.head and not pulls:  # The branch may be a fork's.
        try:
            pulls = await github.all(f"commits/{change.head}/pulls", PullRequest)
        except GitHubError as error:
            if error.status not in (404, 422):  # The commit was never pushed.
                raise
    if len(pulls := [each for each in pulls if each.state == "open"]) != 1:
        found = "Several open pull requests have" if pulls else "No open pull request has"
        raise NoPullRequest(f"{found} this change.")
    return github, pulls[0]


def _decoded(data: bytes, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.json.decode(data, type=shape)
    except msgspec.DecodeError as error:
        raise GitHubError(f"GitHub's answer could not be read: {error}") from None
