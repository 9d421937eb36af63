import asyncio
import time

import psutil
import pytest

from allheard.core.errors import InputError
from allheard.core.evidence.tools import ToolCall, ToolProvider, parse_tool
from allheard.core.providers.base import Request, Stream
from allheard.core.recovery.faults import FaultError
from allheard.core.settings.schema import McpServerSettings, Settings
from tests.support import mcp_tools

SETTINGS = Settings(mcp_servers={"docs": McpServerSettings(("docs-server",))})


async def call(command, tool, arguments="{}", pass_env=()):
    stream = Stream(time.monotonic)
    provider = ToolProvider({"docs": McpServerSettings(command, pass_env)})
    await provider.answer(Request(f"docs:{tool}", "", arguments), stream)
    return stream.text


async def fault_of(*arguments):
    with pytest.raises(FaultError) as raised:
        await call(*arguments)
    return raised.value.fault


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls.jsonl"


def test_a_tool_is_named_with_its_arguments():
    assert parse_tool('docs:search={"q": "a=b:c"}', SETTINGS) == ToolCall("docs", "search", '{"q":"a=b:c"}')
    assert parse_tool(" docs : list ", SETTINGS) == ToolCall("docs", "list", "{}")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("doc:search={}", "Did you mean 'docs'"),
        ("docs={}", "SERVER:TOOL=JSON"),
        ("docs:search={q: 1}", "not a JSON object"),
        ("docs:search=[1]", "not a JSON object"),
        ("docs:search=" + '{"a":' * 100_000, "not a JSON object"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_tool_is_explained(spec, message):
    with pytest.raises(InputError, match=message):
        parse_tool(spec, SETTINGS)


async def test_a_server_sees_only_the_variables_passed_and_is_not_heard(log, monkeypatch, capfd):
    monkeypatch.setenv("DOCS_TOKEN", "dummy")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    names = (await call(mcp_tools.command(log), "variables", pass_env=("DOCS_TOKEN",))).split()
    assert "DOCS_TOKEN" in names and "OPENAI_API_KEY" not in names
    assert capfd.readouterr() == ("", "")


async def test_a_tools_error_is_a_fault_after_one_call(log):
    fault = await fault_of(mcp_tools.command(log), "fail", '{"text": "é"}')
    assert fault.kind == "tool_failed" and "The index is offline." in fault.detail
    (only,) = mcp_tools.calls(log)
    assert only["arguments"]["text"] == "é" and not psutil.pid_exists(only["pid"])


async def test_a_dead_server_and_a_missing_program():
    fault = await fault_of(("sh", "-c", "read line; echo Out of luck. >&2; exit 1"), "search")
    assert fault.kind == "tool_failed" and "Out of luck." in fault.detail
    assert (await fault_of(("docs-server",), "search")).kind == "not_installed"
    provider = ToolProvider(SETTINGS.mcp_servers)
    assert (await provider.check("docs:search")).kind == "not_installed"
    assert (await provider.check("other:search")).kind == "config"


async def test_cancelling_ends_the_server(log):
    task = asyncio.create_task(call(mcp_tools.command(log), "hang"))
    while not mcp_tools.calls(log) and not task.done():
        await asyncio.sleep(0.01)
    assert task.cancel()
    await asyncio.wait([task])
    assert task.cancelled() and not psutil.pid_exists(mcp_tools.calls(log)[0]["pid"])
