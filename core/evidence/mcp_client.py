"""One tool call through the MCP SDK, on a server that is our own guarded child."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import msgspec
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import Client, types
from mcp.shared.message import SessionMessage

from allheard.core import process
from allheard.core.limits import EVIDENCE_BYTES
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import McpServerSettings

_EXIT_GRACE = 0.5
_Streams = tuple[
    MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]
]

# Without a handler, the SDK's warnings would be printed over the dashboard.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


async def call_tool(server: McpServerSettings, tool: str, arguments: dict[str, Any]) -> str:
    environment = process.environment(server.pass_env)
    async with process.spawn(server.command, env=environment, limit=EVIDENCE_BYTES) as child:
        try:
            async with Client(_transport(child)) as client:
                result = await client.call_tool(tool, arguments)
        except Exception as error:  # a server can break the protocol in any way
            code = await _exit_code(child)
            fault = process.exit_fault(server.command[0], code, child.stderr) if code else None
            words = f"{_cause(error)}\n{child.stderr[-1000:] if code else ''}".strip()
            raise FaultError(fault or Fault("tool_failed", words)) from None
        await _exit_code(child)
    texts = _texts(result)
    if result.is_error:
        raise FaultError(Fault("tool_failed", "\n".join(texts) or f"{tool} reported an error."))
    if not texts:
        raise FaultError(Fault("tool_failed", f"{tool} returned no text."))
    if unread := sum(_text(block) is None for block in result.content):
        texts.append(f"(Parts of the result that are not text were left out: {unread}.)")
    return "\n\n".join(texts)


async def _exit_code(child: process.Child) -> int | None:
    """Closing its input is how the protocol asks a server to end."""
    child.close_input()
    with suppress(TimeoutError):
        return await asyncio.wait_for(child.wait(), _EXIT_GRACE)
    return None


@asynccontextmanager
async def _transport(child: process.Child) -> AsyncIterator[_Streams]:
    """The SDK's own would bound no message, and leave a server running if we were killed."""
    received, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()

    async def read() -> None:
        with received, suppress(anyio.BrokenResourceError):
            while line := await child.readline():
                with suppress(ValueError):  # many servers print a banner
                    message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
                    await received.send(SessionMessage(message))

    async def write() -> None:
        async for item in to_send:
            child.send(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    with incoming, outgoing, to_send:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(read)
            tasks.start_soon(write)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()


def _texts(result: types.CallToolResult) -> list[str]:
    if not result.content and result.structured_content:
        return [msgspec.json.encode(result.structured_content).decode()]
    return [text for text in map(_text, result.content) if text and not text.isspace()]


def _text(block: types.ContentBlock) -> str | None:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return None


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error.fault.detail if isinstance(error, FaultError) else str(error) or type(error).__name__
