"""The keys that steer a discussion, and those that take it out of the dashboard."""

import json

import pytest

from allheard.core import Brief, connect
from tests.support.model_server import hang, vote
from tests.support.screens import until_shown


async def test_a_note_one_more_round_a_side_question_and_a_decision(engine, server, opened):
    name = (await engine.ask("Move it?")).id
    async with opened(engine, name) as pilot:
        await pilot.press("t")
        await until_shown(
            pilot, "A note for the panel", "if you run one more round", "^s send", without=["next field"]
        )
        await pilot.press("ctrl+s")
        await until_shown(pilot, "The note is empty")
        await pilot.press(*"zq7", "ctrl+s")
        await until_shown(pilot, "Noted.")
        await pilot.press("plus")
        await until_shown(pilot, "Run one more round?")
        await pilot.press("y")
        await until_shown(pilot, "round 2", "Approved", "finished")
        assert "zq7" in server.calls("architect")[1].prompt

        server.script("coder", "Because of the locks.")
        await pilot.press("i")
        await until_shown(pilot, "for whom?")
        await pilot.press("down", "enter")
        await until_shown(pilot, "A side question for coder")
        await pilot.press(*"Why", "ctrl+s")
        await until_shown(
            pilot, "Also asked", "R2 coder (side question)", "You asked:", "Because of the locks."
        )

        await pilot.press("d")
        await until_shown(pilot, "Your decision")
        await pilot.press("left", "tab", *"no", "enter")
        await until_shown(pilot, "Rejected by the user", "Approved")
        assert (await engine.load(name)).decision.reason == "no"

        await pilot.press("F")
        await until_shown(pilot, name, without=["Breakers"])


async def test_stop_asks_first_and_keeps_the_question(engine, server, opened):
    server.script("security", hang())
    async with opened(engine, await engine.start(Brief("Move it?"))) as pilot:
        await until_shown(pilot, "2 of 3 support")
        await pilot.press("F")
        await until_shown(pilot, "A follow-up starts from the verdict")
        await pilot.press("x")
        await until_shown(pilot, "Stop the discussion?")
        await pilot.press("y")
        await until_shown(pilot, "finished", "✗ stopped", "Failed questions (1)")


async def test_an_interrupted_discussion_waits_for_its_key(engine, server, opened):
    server.script("security", hang(), vote())
    name = await engine.start(Brief("Move it?"))
    await server.until_called("security")
    await engine.interrupt(name)
    async with opened(engine, name) as pilot:
        await until_shown(pilot, "Press ctrl+r to resume", "^r resume")
        assert len(server.calls("security")) == 1
        await pilot.press("ctrl+r")
        await until_shown(pilot, "Approved")
        await pilot.press("ctrl+r")
        await until_shown(pilot, "There is nothing to resume")


@pytest.mark.parametrize("keys", [["ctrl+r"], ["escape", "r"]], ids=["discussion", "home"])
async def test_resuming_past_the_budget_says_what_it_allows(home, panel, opened, keys):
    settings = home / "config.toml"
    priced = "[providers.architect]\nprice = {input = 10000, output = 0}\n"
    settings.write_text(settings.read_text().replace("[providers.architect]\n", priced))
    async with connect() as engine, opened(engine, (await engine.ask("Move it?", budget=1)).id) as pilot:
        await until_shown(pilot, "It reached its budget")
        for key in keys:
            await until_shown(pilot, "‖ interrupted")
            await pilot.press(key)
        await until_shown(pilot, "Resuming allows this many dollars more", "│ 1 ")
        await pilot.press("x", "enter")
        await until_shown(pilot, "Write the dollars as a number")
        await pilot.press("backspace", *"99", "enter")
        await until_shown(pilot, "Approved")


async def test_export_follows_the_ending_and_replaces_a_file_only_when_told_twice(
    engine, failed, opened, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / f"allheard-{failed}.md").write_text("mine")
    async with opened(engine, failed) as pilot:
        await pilot.press("w", "enter")
        await until_shown(pilot, "exists. Press enter again")
        assert mine.read_text() == "mine"
        await pilot.press("enter")
        await until_shown(pilot, "Wrote")
        assert "It cannot pass without security" in mine.read_text()

        await pilot.press("w", "shift+tab", *"a/b.json", "enter")
        await until_shown(pilot, "Cannot write", "● JSON")
        await pilot.press("home", "delete", "delete", "enter")
        await until_shown(pilot, "Wrote")
        assert json.loads((tmp_path / "b.json").read_text())["id"] == failed
