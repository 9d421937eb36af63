"""Tools of MCP servers, as a provider: the model is `SERVER:TOOL`, and the prompt its JSON arguments."""

from collections.abc import Mapping
from typing import Any

import msgspec

from allheard.core.errors import InputError, unknown
from allheard.core.providers.base import Provider, Request, Stream
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import McpServerSettings, Settings

_EXAMPLE = """--tool 'docs:search={"query": "retries"}'"""


class ToolCall(msgspec.Struct, frozen=True):
    server: str
    tool: str
    arguments_json: str


def parse_tool(spec: str, settings: Settings) -> ToolCall:
    """Read `SERVER:TOOL=JSON`. Without `=JSON` the tool gets no arguments."""
    name, _, arguments = spec.partition("=")
    server, tool = _split(name, settings.mcp_servers)
    return ToolCall(server, tool, msgspec.json.encode(_arguments(arguments.strip() or "{}")).decode())


class ToolProvider(Provider):
    """Each call starts its server afresh, so that a retry never meets the wreck of the last one."""

    def __init__(self, servers: Mapping[str, McpServerSettings]) -> None:
        self._servers = servers

    async def answer(self, request: Request, stream: Stream) -> None:
        import asyncio
        import importlib

        try:
            server, tool = _split(request.model, self._servers)
            arguments = _arguments(request.prompt)
        except InputError as error:
            raise FaultError(Fault("config", str(error))) from None
        # The SDK takes over half a second to load, which would freeze every stream.
        await asyncio.to_thread(importlib.import_module, "allheard.core.evidence.mcp_client")
        from allheard.core.evidence.mcp_client import call_tool

        stream.write(await call_tool(self._servers[server], tool, arguments))

    async def check(self, model: str) -> Fault | None:
        from allheard.core import process

        try:
            program = self._servers[_split(model, self._servers)[0]].command[0]
        except InputError as error:
            return Fault("config", str(error))
        return None if process.find_program(program) else process.not_installed(program)


def _split(name: str, servers: Mapping[str, McpServerSettings]) -> tuple[str, str]:
    server, _, tool = (part.strip() for part in name.partition(":"))
    if not server or not tool.isprintable() or len(tool.split()) != 1:
        raise InputError(f"Name a tool as SERVER:TOOL=JSON, as in {_EXAMPLE}.")
    if server not in servers:
        problem = unknown("MCP server", server, servers)
        raise InputError(f"{problem} Servers are named under [mcp_servers.NAME] in the settings.")
    return server, tool


def _arguments(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(
            f"The tool's arguments are not a JSON object ({error}). Quote them as in {_EXAMPLE}."
        ) from None
