"""The editor of panels, on a real settings file and a loopback server."""

import pytest

from allheard.core import connect
from allheard.core.doctor import effort_remark
from allheard.core.settings import load
from allheard.core.settings.schema import Settings
from allheard.tui.dashboard.app import Dashboard
from tests.support.model_server import case
from tests.support.screens import until_shown


@pytest.fixture
async def pilot(panel, server, monkeypatch):
    monkeypatch.setattr(load, "PRESETS", {})
    server.models = ["qwen3", "gemma3"]
    panel(more="# My own words.")
    async with connect() as engine, Dashboard(engine).run_test(notifications=True) as pilot:
        yield pilot


async def choose(pilot, key, title, typed):
    await pilot.press(key)
    await until_shown(pilot, title)
    pilot.app.screen.field.value = typed
    await pilot.press("enter")
    await until_shown(pilot, without=[title])


async def test_a_panel_is_changed_tried_and_asked_without_any_toml(pilot, server, home):
    engine = pilot.app.engine
    await pilot.press("P", "P")
    await until_shown(pilot, "Seats of default", "coder/coder")
    await pilot.press("j")
    await choose(pilot, "enter", "Choose a model for coder", "work gem")
    await choose(pilot, "s", "Stand-ins for coder", "work qwe")
    await choose(pilot, "e", "Effort of coder", "low")
    await until_shown(pilot, "work/gemma3", "effort low", "low may have no effect", "Stand-ins: work/qwen3")
    assert server.calls() == []

    server.script("qwen3", case("openai-insufficient-quota"))
    await pilot.press("t")
    await until_shown(pilot, "work/gemma3 answered", "! a stand-in fails", "no credit")
    await choose(pilot, "a", "Choose a role", "performance")
    await until_shown(pilot, "Choose a model for performance")
    pilot.app.screen.field.value = "work/own"
    await until_shown(pilot, "work/own  not in the list")
    await pilot.press("enter")
    await until_shown(pilot, "5 seats")
    await until_shown(pilot, "▸ votes  performance", "work does not list own")
    await pilot.press("k", "k", "x")
    await until_shown(pilot, "reviewer is removed")
    await pilot.press("x", "u", "escape")
    await until_shown(pilot, "No discussions yet")

    discussion = await engine.ask("Move it?")
    assert {name: seat.expert.model for name, seat in discussion.seats.items()} == {
        "architect": "architect/architect",
        "coder": "work/gemma3",
        "security": "security/security",
        "performance": "work/own",
    }
    assert discussion.seats["coder"].expert.effort == "low"
    assert "# My own words." in (home / "config.toml").read_text()


async def test_a_seat_that_two_panels_share_changes_only_where_the_user_says(pilot):
    await pilot.press("P")
    await until_shown(pilot, "Seats of default")
    await pilot.press("tab", "a")
    await until_shown(pilot, "Add a panel")
    await pilot.press(*"a.b", "enter")
    await until_shown(pilot, "only letters")
    await pilot.press("ctrl+u", *"quick", "enter")
    await until_shown(pilot, "Seats of quick")
    await pilot.press("enter")
    await choose(pilot, "enter", "Choose a model", "work gem")
    await until_shown(pilot, "architect also sits on default")
    await pilot.press("n")
    await until_shown(pilot, "architect-quick")
    experts = pilot.app.engine.settings.experts
    assert (experts["architect"].model, experts["architect-quick"].model) == (
        "architect/architect",
        "work/gemma3",
    )


async def test_a_path_completes_in_the_form(pilot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "incidents.txt").write_text("None so far.")
    await pilot.press("n")
    await until_shown(pilot, "New discussion")
    (field := pilot.app.screen.query_one("#files")).focus()
    await pilot.press("i")
    await until_shown(pilot, "incidents.txt")
    await pilot.press("right")
    assert field.value == "incidents.txt"


@pytest.mark.parametrize(
    ("model", "effort", "remark"),
    [
        ("work/gpt-4o", "high", "work/gpt-4o takes no effort, so high has no effect."),
        ("human", "high", "human takes no effort, so high has no effect."),
        ("work/gpt-5", "max", "work/gpt-5 has no effort max, and gets its nearest."),
        ("gone/x", "low", "gone/x is not known to take an effort, so low may have no effect."),
        ("work/gpt-5", "high", ""),
        ("work/gpt-4o", None, ""),
    ],
)
def test_an_effort_that_will_not_work_as_set_gets_a_remark(model, effort, remark):
    assert effort_remark(Settings(), model, effort) == remark
