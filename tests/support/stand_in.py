"""A program that plays back a given output, and notes how it was run."""

import json
import time
from pathlib import Path

from allheard.core.providers.base import Request, Stream
from allheard.core.providers.registry import create
from allheard.core.recovery.faults import FaultError
from allheard.core.settings.schema import ProviderSettings

CATALOG = {
    "models": [
        {"slug": "big", "visibility": "list", "tool_mode": "code_mode_only", "supports_search_tool": True},
        {"slug": "internal", "visibility": "hide"},
    ]
}
_SCRIPT = """#!/bin/sh
here=${0%/*}
[ "$1" = debug ] && exec cat "$here/catalog"
printf '%s\\0' "$@" > "$here/arguments"
env > "$here/environment"
cat > "$here/input"
. "$here/extra"
cat "$here/stdout"
cat "$here/stderr" >&2
"""


class StandIn:
    """`extra` is shell text that runs in the program's place, where `$here` is `folder`."""

    def __init__(self, folder, kind, stdout="", stderr="", code=0, extra=""):
        self.folder, self.kind = Path(folder), kind
        if not isinstance(stdout, str):
            stdout = "".join(f"{json.dumps(event)}\n" for event in stdout)
        files = {"stdout": stdout, "stderr": stderr, "extra": extra, "catalog": json.dumps(CATALOG)}
        for name, content in {**files, "program": f"{_SCRIPT}exit {code}\n"}.items():
            (self.folder / name).write_text(content)
        (self.folder / "program").chmod(0o700)

    def provider(self, *arguments, **settings):
        command = (str(self.folder / "program"), *arguments)
        return create("stand-in", ProviderSettings(self.kind, command=command, **settings))

    def noted(self, name):
        return (self.folder / name).read_text()

    @property
    def arguments(self):
        return self.noted("arguments").split("\0")[:-1]

    @property
    def environment(self):
        return dict(line.split("=", 1) for line in self.noted("environment").splitlines())


async def attempt(provider, prompt="Why?", model="default", system="Be brief.", **fields):
    """The stream and the fault, if any, of one call."""
    stream = Stream(time.monotonic)
    try:
        await provider.answer(Request(model, system, prompt, **fields), stream)
    except FaultError as error:
        return stream, error.fault
    return stream, None
