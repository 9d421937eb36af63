from contextlib import asynccontextmanager

import pytest

from allheard.core import connect
from allheard.core.settings import presets
from allheard.core.settings.presets import PRESETS
from allheard.tui.dashboard.app import Dashboard
from tests.support.screens import assert_snapshot, until_shown


@pytest.fixture
def first_start(monkeypatch, server):
    """Only `server` and the programs on the test's own PATH can be found."""

    @asynccontextmanager
    async def opened(*servers):
        known = {name: server.settings("ollama" if name == "ollama" else "openai") for name in servers}
        monkeypatch.setattr(presets, "PRESETS", known | {"codex": PRESETS["codex"]})
        async with connect() as engine, Dashboard(engine, greet=True).run_test(notifications=True) as pilot:
            yield pilot

    return opened


async def test_nothing_is_used_or_written_until_the_user_accepts(first_start, server, home, snapshot):
    server.models = ["qwen3", "gemma3"]
    async with first_start("ollama", "lmstudio") as pilot:
        await until_shown(pilot, "lmstudio/qwen3")
        await assert_snapshot(pilot, snapshot, "found")
        await pilot.press("j", "space")
        await until_shown(pilot, without=["lmstudio/"])
        await pilot.press("tab", "G", "o")
        await until_shown(pilot, "Choose a role")
        await pilot.press("enter")
        await until_shown(pilot, "Your panel", "performance")
        await pilot.press("space")
        await until_shown(pilot, "Choose a model", without=["lmstudio/"])
        await pilot.press("down", "enter")
        await until_shown(pilot, "Your panel")
        assert not (home / "config.toml").exists()

        await pilot.press("enter")
        await until_shown(pilot, "New discussion", "Sends 0 B to ollama (this machine).")
        assert pilot.app.engine.settings.experts["performance"].model == "ollama/gemma3"
    assert server.calls() == []


async def test_with_nothing_found_it_says_what_to_do_and_the_drill_leaves_no_trace(
    first_start, home, snapshot
):
    async with first_start() as pilot:
        await until_shown(pilot, "Nothing that can answer was found")
        await assert_snapshot(pilot, snapshot, "nothing")
        await pilot.press("enter")
        await until_shown(pilot, "no panel to accept")
        await pilot.press("d")
        await until_shown(pilot, "Positions")
        await pilot.press("n")
        await until_shown(pilot, "scripted experts review a change")
        await pilot.press("escape")
        await until_shown(pilot, "move the job")
        await pilot.press("escape")
        await until_shown(pilot, "Welcome")
        await pilot.press("escape")
        await until_shown(pilot, "No discussions yet")
    assert not (home / "config.toml").exists()
