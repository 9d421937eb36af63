"""A real discussion in the dashboard, under tmux, while its Ollama server dies and returns.

`pytest -m live -s` prints the screen at each step.
"""

import re

import pytest

from tests.live.installs import machine_tool
from tests.live.ollama import MODEL
from tests.support.command import COMMAND, allheard
from tests.support.tmux import in_tmux

pytestmark = pytest.mark.live

MINUTES = 60
QUESTION = "Should a small team keep its nightly database backups in a second location? Answer briefly."


def showing(pattern):
    return lambda screen: re.search(pattern, screen)


def test_a_server_dies_mid_round_and_its_questions_are_rescued_by_key(home, ollama):
    # With a short `max_wait` it ends rather than waits for the breaker, so the keys do the rescue.
    settings = f'[providers.ollama]\nkind = "ollama"\nbase_url = "{ollama.url}"\n[limits]\nmax_wait = 1\n'
    for name in ("architect", "coder", "reviewer"):
        settings += f'[experts.{name}]\nmodel = "ollama/{MODEL}"\ntemperature = 0\n'
    (home / "config.toml").write_text(settings)

    with in_tmux(machine_tool("tmux"), [*COMMAND, "ask", "--rounds", "1", QUESTION]) as tmux:

        def see(condition, timeout=30):
            print(screen := tmux.wait_for(condition, timeout))
            return screen

        assert "to ollama (this machine)" in see("No votes yet. It needs 2 of 2 votes.")
        see(showing(r"architect +◆ proposal(?s:.*)(coder|reviewer) +● writing"), 10 * MINUTES)
        ollama.stop()
        see(showing(r"retry in \ds"))
        down = see(showing(r"finished(?s:.*)✗ open \d:\d\d +ollama"))
        assert "Failed questions (2)" in down and "(1 of 2)" in down and "heard 0" in down
        assert len(re.findall("✗ no connection", down)) == 2

        ollama.start()
        tmux.press("r")
        see(showing(r"coder +● writing"), 5 * MINUTES)
        back = see(showing(r"finished(?s:.*)Failed questions \(1\)"), 10 * MINUTES)
        assert re.search("✓ closed +ollama", back)

        tmux.press("m")
        see("Answer by hand: R1 reviewer")
        tmux.type("One fire must not take both copies.")
        tmux.press("Tab", "Right")
        see("● support")
        tmux.press("C-s")
        assert "↳ by hand" in see(showing("(Approved|No consensus): . of 2 support"))
        tmux.press("q")
        status = re.search(r"exit status (\d+)", see("exit status"))[1]

    (listed,) = allheard("list", "--json").json
    result = allheard("show", listed["id"], "--json").json
    assert [turn["source"] for turn in result["rounds"][0]["turns"]] == ["expert", "expert", "manual"]
    assert [(each["status"], each["stage"]) for each in result["failed_questions"]] == [
        ("recovered", "user")
    ] * 2
    assert result["verdict"]["missing"] == []
    assert status == {"approved": "0", "rejected": "3"}[result["verdict"]["decision"]]
