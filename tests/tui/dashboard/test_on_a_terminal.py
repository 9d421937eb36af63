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


def patched(monkeypatch, change):
    program = f"""if True:
        import os, time
        from allheard.tui.cli import main
        from allheard.tui.dashboard.screens.discussion.screen import DiscussionScreen
        from allheard.tui.dashboard.screens.home.screen import HomeScreen
        def fail(screen):
            private = "a local " + "value"
            raise ValueError(os.environ["THE_KEY"])
        {change}
        main()"""
    monkeypatch.setattr(command, "COMMAND", (sys.executable, "-c", program))


KEY = "not-a-real-key-0001"
KEYED = '[providers.keyed]\nkind = "anthropic"\napi_key_env = "THE_KEY"'


def test_a_fault_closes_its_screen_and_is_logged_and_the_discussion_goes_on(panel, server, home, monkeypatch):
    panel(more=KEYED)
    server.script("security", slow := Hold(vote()))
    patched(monkeypatch, "DiscussionScreen.action_zoom = HomeScreen.action_inbox = fail")
    with on_terminal("ask", "Move it?", env={"THE_KEY": KEY}) as terminal:
        terminal.wait_for("Positions")
        terminal.type("z")
        terminal.wait_for(r"A fault closed the screen \(ValueError")
        terminal.wait_for("Discussions")
        terminal.type("i")
        slow.release()
        terminal.wait_for("✓ Approved")
        terminal.type("q")
        assert terminal.wait() == 0
    logged = (home / "dashboard.log").read_text()
    assert logged.count("ValueError at <string>") == 2
    assert KEY not in terminal.text + logged


def test_a_home_that_cannot_be_drawn_ends_it_with_no_variables_and_no_key(panel, monkeypatch):
    panel(more=KEYED)
    patched(monkeypatch, "HomeScreen.on_mount = fail")
    with on_terminal(env={"THE_KEY": KEY}) as terminal:
        assert terminal.wait() == 1
    assert "The dashboard crashed" in terminal.text
    assert "ValueError" in terminal.text
    assert KEY not in terminal.text
    assert "a local value" not in terminal.text


def test_sigterm_ends_a_dashboard_that_hangs(panel, monkeypatch):
    hang = "HomeScreen.action_inbox = lambda _: (os.write(2, b'hanging'), time.sleep(600))"
    patched(monkeypatch, f"{hang}; from allheard.tui.dashboard import launch; launch._GRACE_SECONDS = 0.1")
    with on_terminal() as terminal:
        terminal.wait_for("No discussions yet")
        terminal.type("i")
        terminal.wait_for("hanging")
        terminal.process.terminate()
        assert terminal.wait() == 130
    assert terminal.raw.endswith(b"1049l\x1b[?7;25h")
