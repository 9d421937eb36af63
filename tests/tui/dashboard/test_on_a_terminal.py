"""The real process on a pty."""

import signal
import sys

import pytest

from allheard.core import Brief
from tests.support import command
from tests.support.command import allheard, on_terminal
from tests.support.model_server import Hold, vote

HEAVY = (
    "aiohttp",
    "plotext",
    "genai_prices",
    "markdown_it",
    "mcp",
    "pydantic",
    "allheard.tui.dashboard.screens.discussion",
)


def wait_for_bytes(terminal, wanted):
    while wanted not in terminal.raw:
        assert terminal._read(), terminal.text[-2000:]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_discussion_interrupted(panel, server, ending):
    server.script("security", Hold(vote()))
    with on_terminal("ask", "Move it?") as terminal:
        terminal.wait_for("Positions")
        server.wait_for_calls("security")
        terminal.process.send_signal(ending)
        assert terminal.wait() == 130
    assert [each["stopped_by"] for each in allheard("list", "--json").json] == ["quit"]


async def test_it_opens_light_and_rings_for_another_process(engine):
    with on_terminal(env={"PYTHONPROFILEIMPORTTIME": "1", "NO_COLOR": "1"}) as terminal:
        terminal.wait_for("No discussions yet")
        assert "allheard.tui.dashboard.screens.home" in terminal.text
        assert [name for name in HEAVY if f" {name}\n" in terminal.text] == []
        name = (await engine.wait(await engine.start(Brief("Move it?")))).id
        wait_for_bytes(terminal, f"\a\x1b]9;allheard: {name} has ended. Approved".encode())
        terminal.type("\x03")
        assert terminal.wait() == 0
    assert b"38;" not in terminal.raw


def test_a_crash_shows_no_variables_and_no_key(panel, monkeypatch):
    key = "not-a-real-key-0001"
    panel(more='[providers.keyed]\nkind = "anthropic"\napi_key_env = "THE_KEY"')
    program = """if True:
        import os
        from allheard.tui.cli import main
        from allheard.tui.dashboard.screens.home.screen import HomeScreen
        def fail(screen):
            private = "a local " + "value"
            raise ValueError(os.environ["THE_KEY"])
        HomeScreen.action_inbox = fail
        main()"""
    monkeypatch.setattr(command, "COMMAND", (sys.executable, "-c", program))
    with on_terminal(env={"THE_KEY": key}) as terminal:
        terminal.wait_for("No discussions yet")
        terminal.type("i")
        assert terminal.wait() == 1
    assert "The dashboard crashed" in terminal.text
    assert "ValueError" in terminal.text
    assert key not in terminal.text
    assert "a local value" not in terminal.text
