"""On a real terminal: the dashboard, the prompts, and what is left on the screen."""

import os
import subprocess

import pytest

from allheard.core.settings.presets import PRESETS
from tests.support.command import allheard, on_terminal
from tests.support.model_server import Hold, vote

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pty")
DASHBOARD = b"\x1b[?1049h"


def after_the_dashboard(terminal):
    assert DASHBOARD in terminal.raw
    return terminal.raw.rpartition(b"\x1b[?1049l")[2].decode()


def test_a_piped_question_opens_the_dashboard_and_the_result_stays_on_the_screen(panel):
    with on_terminal("ask", stdin=subprocess.PIPE) as terminal:
        terminal.process.stdin.write(b"Move it?")
        terminal.process.stdin.close()
        terminal.wait_for("Recommendation")
        terminal.type("q")
        assert terminal.wait() == 0

    assert "Approved: 3 of 3 support" in after_the_dashboard(terminal)
    assert "allheard show" in after_the_dashboard(terminal)


def test_a_closed_dashboard_interrupts_and_says_how_to_go_on(panel, server):
    server.script("security", Hold(vote()), vote())
    with on_terminal("ask", "Move it?") as terminal:
        terminal.wait_for("Positions")
        server.wait_for_calls("security")
        terminal.process.terminate()
        assert terminal.wait() == 130

    (stored,) = allheard("list", "--json").json
    assert stored["stopped_by"] == "quit"
    assert f"allheard resume {stored['id']}" in after_the_dashboard(terminal)


def test_plain_stays_headless_and_fits_its_lines_to_the_terminal(panel, server):
    server.script("architect", f"{'Move it → now. ' * 20}\n\n[POSITION: PROPOSAL]")
    environment = {"NO_COLOR": "1", "PYTHONIOENCODING": "ascii"}
    with on_terminal("ask", "Move it?", "--plain", size=(60, 20), env=environment) as terminal:
        assert terminal.wait() == 0

    assert b"\x1b" not in terminal.raw
    proposal = [line for line in terminal.text.splitlines() if "it ? now" in line]
    assert len(proposal) > 4
    assert max(map(len, proposal)) < 60


def test_delete_asks_first(stuck):
    for reply, code, left in (("\n", 1, 1), ("y\n", 0, 0)):
        with on_terminal("delete", stuck) as terminal:
            terminal.wait_for(r"Move the job queue to Postgres\?.*\[y/N\]")
            terminal.type(reply)
            assert terminal.wait() == code
        assert len(allheard("list", "--json").json) == left


def test_init_asks_before_it_changes_a_file(home, server):
    server.models = ["qwen3"]
    # Every preset is moved to the loopback server, so that discovery looks nowhere else.
    before = "".join(server.toml(name) for name in PRESETS)
    (settings := home / "config.toml").write_text(before)
    for reply, code in (("n\n", 1), ("y\n", 0)):
        assert settings.read_text() == before
        with on_terminal("init") as terminal:
            terminal.wait_for(r"architect +leads(?s:.*)\[Y/n\]")
            terminal.type(reply)
            assert terminal.wait() == code

    assert settings.read_text().startswith(before)
    assert "[panels.default]" in settings.read_text()
