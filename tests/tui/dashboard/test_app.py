import asyncio

import pytest
from textual.events import Key

from allheard.core import Fault, InputError
from allheard.core.errors import StoreError
from allheard.tui.dashboard import keys
from allheard.tui.dashboard.app import Dashboard
from allheard.tui.dashboard.attention import Attention
from tests.support.paths import ROOT
from tests.support.screens import assert_snapshot, shown, until_shown, until_true


async def test_help_and_the_palette_come_from_the_bindings(lab, snapshot):
    async with lab.dashboard(size=(140, 30)) as pilot:
        # Home shows around the help, as it was when that opened.
        await until_shown(pilot, "No discussions yet", "Nothing waits", "q quit", without=["resume", "open"])
        await pilot.press("?")
        await until_shown(pilot, "Show the metrics")
        await assert_snapshot(pilot, snapshot, "help")
        await pilot.press("escape", "ctrl+p", *"metr sho")
        await until_shown(pilot, "Show the metrics  Home", without=["theme"])
        await pilot.press("enter")
        await until_shown(pilot, "last 30 days")


async def test_the_settings_are_edited_and_reloaded_and_a_mistake_keeps_the_old(lab, editor):
    panel = lab.settings.read_text()
    async with lab.dashboard() as pilot:
        editor(f'{panel}[dashboard]\ntheme = "light"\nkeys = {{ "app.new" = "N" }}')
        await pilot.press(",")
        await until_shown(pilot, "settings are reloaded", "N  Put a question")
        assert pilot.app.theme == "light"

        editor("[limits]\nbudgte = 1")
        await pilot.press(",")
        await until_shown(pilot, "'budget'?", "stay.")
        await pilot.press("n")
        assert "Discussions" in shown(pilot.app)
        await pilot.press("N")
        await until_shown(pilot, "New discussion", "It needs")


async def test_a_picked_theme_is_remembered_until_the_settings_name_another(lab, monkeypatch):
    async with lab.dashboard() as pilot:
        pilot.app.theme = "ansi"
        while not (await lab.engine.history.draft("dashboard-theme")).text:
            await pilot.pause()
    async with lab.dashboard() as pilot:
        assert pilot.app.theme == "ansi"
    lab.configure('[dashboard]\ntheme = "Light"')
    lab.engine.reload_settings()
    async with lab.dashboard() as pilot:
        assert pilot.app.theme == "light"


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ('theme = "ligth"', "Did you mean 'light'"),
        ('keys = { "home.serch" = "f" }', "Did you mean 'home.search'"),
        ('keys = { "home.search" = "escpe" }', "Did you mean 'escape'"),
        ('keys = { "home.search" = "crtl+f" }', "Did you mean 'ctrl'"),
        ('keys = { "home.search" = "" }', "Unknown key"),
        ('keys = { "home.search" = "q" }', "'app.quit'.* both have the key q"),
        ('keys = { "home.search" = "j" }', "'lists.down'.* both have the key j"),
    ],
)
async def test_a_mistake_under_dashboard_names_the_nearest(lab, mistake, advice):
    lab.configure(f"[dashboard]\n{mistake}")
    lab.engine.reload_settings()
    with pytest.raises(InputError, match=advice):
        Dashboard(lab.engine)


async def test_only_news_calls_for_attention(lab):
    await lab.ask("Long ago", coder=Fault("refused"))
    attention = Attention(lab.engine)
    assert await attention.look() == []

    async def news():
        return [alert.sentence for alert in await attention.look()]

    await lab.engine.interrupt(await lab.start("Left on purpose"))
    slow = await lab.start("Slow")
    assert await news() == []
    lab.released.set()
    await lab.engine.wait(slow)
    assert await news() == [f"{slow} has ended. Approved: 3 of 3 support; heard 3 of 3."]
    quick = await lab.ask("Between two looks", coder=Fault("refused"))
    assert (await news(), await news()) == ([f"{quick} needs you."], [])


async def test_news_and_notices_take_only_the_footers_line(lab):
    async with lab.dashboard() as pilot:
        await pilot.press("M")
        await until_shown(pilot, "No model was called")
        name = await lab.ask("Move it?", coder=Fault("refused"))
        await until_true(pilot, lambda: f"{name} needs you." in shown(pilot.app).splitlines()[-1])
        later = await lab.ask("Keep it?", coder=Fault("refused"))
        await until_true(pilot, lambda: f"{later} needs you." in shown(pilot.app).splitlines()[-1])
        assert f"{name} needs you." not in shown(pilot.app)
        await pilot.press("b")
        lab.engine.notices.append("The backup failed.")
        await until_true(pilot, lambda: "The backup failed." in shown(pilot.app).splitlines()[-1])
        assert lab.engine.notices == []


def test_the_page_of_keys_is_current():
    assert all(binding.tooltip for binding in keys.all_bindings())
    assert (ROOT / "docs" / "keys.md").read_text().endswith(keys.page_of_keys()), (
        "Run: python scripts/keys.py"
    )


async def test_a_store_that_cannot_be_read_is_told_and_watched_again(lab, monkeypatch):
    async def fail(**_):
        raise StoreError("Cannot read the store.")

    async with lab.dashboard() as pilot:
        await until_shown(pilot, "No discussions yet")
        with monkeypatch.context() as patch:
            patch.setattr(lab.engine.history, "summaries", fail)
            await lab.ask("Move it?")
            await until_shown(pilot, "Cannot read the store.")
        await pilot.press("escape")
        await until_shown(pilot, "Move it?")


async def test_a_screen_that_closes_stops_its_work_before_its_widgets_go(lab):
    async with lab.dashboard(discussion=await lab.start("Move it?")) as pilot:
        await until_shown(pilot, "Positions", "2 of 3 support")
        screen = pilot.app.screen

        async def keep_drawing():
            while screen.reader.screen:
                await asyncio.sleep(0)

        worker = screen.run_worker(keep_drawing())
        await asyncio.sleep(0)
        await screen.dismiss()
        await until_shown(pilot, "Discussions (1)")
        assert worker.is_cancelled and worker.state.name != "ERROR" and pilot.app.crash is None


async def test_work_that_finds_its_screen_gone_after_a_quit_is_no_crash(lab):
    looked = []

    async def look_once_the_screens_are_gone(app):
        while app.screen_stack:
            await asyncio.sleep(0)
        looked.append(True)
        return app.screen

    async with lab.dashboard() as pilot:
        pilot.app.run_worker(look_once_the_screens_are_gone(pilot.app))
        await asyncio.sleep(0)
    assert (looked, pilot.app.crash) == ([True], None)


async def test_keys_in_one_burst_act_on_what_the_keys_before_them_opened(lab):
    name = await lab.ask("Move it?", security=lab.QUOTA)
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "Move it?")
        for key in ("enter", "s", *"quota", "enter", "escape", "n", *"Quit"):
            pilot.app.post_message(Key(key, key if len(key) == 1 else None))
        await until_shown(pilot, "New discussion", "Quit")
    assert (await lab.engine.load(name)).task("1.security").skip_reason == "quota"
