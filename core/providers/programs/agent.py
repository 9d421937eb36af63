"""An agent program as a text-only expert: one run per answer, reported in lines of JSON."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from allheard.core import process
from allheard.core.limits import ANSWER_BYTES
from allheard.core.providers.base import Request, Stream
from allheard.core.providers.http_route import host_of, is_loopback
from allheard.core.providers.programs.program import Program, Workspace
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Billing
from allheard.core.settings.presets import PRESETS, gateway_for

DEFAULT_MODEL = "default"
CUT_OFF = Fault("bad_output", "The program's output was cut off before the end of the answer.")
_JSON_GROWTH = 6  # a control character takes six bytes


class RunReader(ABC):
    """It follows the events of one run."""

    def __init__(self, stream: Stream, billing: Billing) -> None:
        self.stream = stream
        self.billing = billing
        self.complete = False
        self.seen_billing: Billing | None = None
        """How the program itself says that this run is paid for."""

    @abstractmethod
    def take(self, event: object) -> None:
        """It ignores what it does not know, and raises `FaultError` to end the run at once."""

    @abstractmethod
    def fault(self, code: int) -> Fault | None:
        """The failure that the events reported, once the program has exited with `code`."""


class Agent(Program):
    """A vendor's agent program. A subclass gives its arguments, its log-in check and its reader."""

    shared_first = True
    reader: Callable[[Stream, Billing], RunReader]
    vendor: str
    """The maker of its models. In lower case, that is the preset for their API."""

    seen_billing: Billing | None = None
    """What the program last said of how it is paid, which outranks what its files suggest."""

    @abstractmethod
    async def prepare(self, request: Request, space: Workspace, stream: Stream) -> list[str]:
        """Write its files, complete its environment, and return its arguments."""

    def address(self) -> str | None:
        """Where it sends its calls, if not to its vendor. A key follows the gateway that it is meant for."""
        named = self.settings.api_key_env
        usual = (self.key_variable, PRESETS[self.vendor.lower()].api_key_env)
        follows = named in usual if named else self.logged_in_with_key()
        return self.settings.base_url or (gateway_for(self.vendor.lower()) if follows else None)

    def standard_input(self, request: Request) -> str:
        return request.prompt

    def billing(self) -> Billing:
        passed = self.key_variable in self.settings.pass_env and os.environ.get(self.key_variable or "")
        if self.settings.api_key_env or passed:
            return "metered"
        return self.seen_billing or ("metered" if self.logged_in_with_key() else "subscription")

    def reasons(self, model: str) -> bool:
        return True

    def place(self, model: str) -> str:
        if (address := self.address()) is None:
            return self.vendor
        return "a gateway on this machine" if is_loopback(host_of(address)) else host_of(address)

    async def answer(self, request: Request, stream: Stream) -> None:
        self.require(request.model)
        request = _inert(request)
        prompt = self.standard_input(request).encode(errors="replace")
        longest_line = _JSON_GROWTH * (ANSWER_BYTES + len(prompt))
        with self.workspace() as space:
            argv = [*self.command, *await self.prepare(request, space, stream)]
            reader = self.reader(stream, self.billing())
            async with process.spawn(argv, env=space.env, cwd=space.cwd, limit=longest_line) as child:
                child.send(prompt)
                child.close_input()
                while line := await child.readline():
                    reader.take(decoded(line))
                    self.seen_billing = reader.seen_billing or self.seen_billing
                code = await child.wait()
            if fault := reader.fault(code):
                raise FaultError(fault)
            if code:
                raise FaultError(await self.explain_exit(space, code, child.stderr))
        if not reader.complete:
            raise FaultError(CUT_OFF)

    async def explain_exit(self, space: Workspace, code: int, stderr: str) -> Fault:
        """The fault of a run that failed with no event to say why."""
        return self.exit_fault(code, stderr)

    def logged_in_with_key(self) -> bool:
        """It tells whether the log-in that the user gave the program is itself paid by the token."""
        return False

    async def check(self, model: str) -> Fault | None:
        if (fault := self.missing()) or self.key:
            return fault
        try:
            with self.workspace() as space:
                return await self.check_log_in(space)
        except FaultError as error:
            return error.fault

    @abstractmethod
    async def check_log_in(self, space: Workspace) -> Fault | None: ...

    async def ask(self, space: Workspace, *arguments: str) -> process.Finished:
        """Run one of its commands that call no model."""
        return await process.run([*self.command, *arguments], env=space.env, cwd=space.cwd)

    def logged_out(self, how: str) -> Fault:
        return Fault("auth", f"Not logged in. Run `{how}`, or name a key in `api_key_env`.")


def system_file(request: Request, space: Workspace) -> str:
    """The file is never empty: Codex refuses that, and the others may use their prompt for coding."""
    return space.write("system.md", request.system.strip() or "Answer the message.")


def decoded(text: bytes | str) -> object:
    try:
        return json.loads(text if isinstance(text, str) else text.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def tokens(usage: Mapping[str, Any], *names: str) -> int:
    """The sum of the named counts, of those that are counts."""
    return sum(count for name in names if isinstance(count := usage.get(name), int) and count > 0)


def _inert(request: Request) -> Request:
    """A prompt that opens with a slash would be run as one of the program's own commands."""
    opening = re.compile(r"[\s\ufeff]*/").match
    if opening(request.prompt):
        return replace(request, prompt=f"Message:\n{request.prompt}", cache_points=())
    # Claude Code reads a later block in the same way.
    return replace(
        request, cache_points=tuple(at for at in request.cache_points if not opening(request.prompt, at))
    )
