"""The screen and its dialogs as pictures, with a fixed clock, id and theme."""

import pytest

from tests.support.screens import assert_snapshot, until_shown
from tests.support.showcase import showcase


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
async def test_from_the_start_to_the_verdict(home, server, opened, snapshot, size):
    async with (
        showcase(home, server) as staged,
        opened(staged.engine, staged.id, size, staged.preflight) as pilot,
    ):
        await until_shown(pilot, "● asked")
        await assert_snapshot(pilot, snapshot, "start")

        await staged.to_the_second_vote()
        await until_shown(pilot, "writing 12s", "thinking 12s", "1 of 4 support")
        await pilot.press("g", "l", "j", "j")
        await until_shown(pilot, "R2 reviewer", "Both belong in")
        await assert_snapshot(pilot, snapshot, "running")

        await staged.to_the_failure()
        await pilot.press("G")
        await until_shown(pilot, "open 42:10", "Press e for")
        await assert_snapshot(pilot, snapshot, "failed")

        await pilot.press("m")
        await until_shown(pilot, "Answer by hand")
        await pilot.press(*"Fine", "tab", "right")
        await assert_snapshot(pilot, snapshot, "manual")

        await pilot.press("ctrl+s")
        await until_shown(pilot, "↳ by hand")
        await staged.to_the_end()
        await pilot.press("f")
        await until_shown(pilot, "Approved", "Strongest dissent", "d decide")
        await assert_snapshot(pilot, snapshot, "verdict")


async def test_the_other_views_and_the_dialogs(home, server, opened, snapshot):
    async with showcase(home, server) as staged:
        await staged.to_the_second_vote()
        await staged.to_the_failure()
        await staged.to_the_end()
        async with opened(staged.engine, staged.id, (80, 24)) as pilot:
            for name, keys, text in (
                ("attempts", "e", "The raw error"),
                ("diff", "6", "what round 2 changed"),
                ("votes", "7", "Who changed their vote"),
                ("timeline", "8 z", "■ verdict"),
                ("skip", "escape s", "Skip R2 security"),
                ("another", "escape a", "already seated"),
                ("note", "escape t", "A note for the panel"),
                ("side", "escape i", "for whom?"),
                ("round", "escape plus", "Run one more round?"),
                ("decide", "escape d", "Your decision"),
                ("export", "escape w", "Export the report"),
                ("search", "escape slash l o c k", "R1 coder"),
            ):
                await pilot.press(*keys.split())
                await until_shown(pilot, text)
                await assert_snapshot(pilot, snapshot, name)
            await pilot.press("escape", "f")
            for theme in ("light", "ansi"):
                pilot.app.theme = theme
                await until_shown(pilot, "─ Result ─")
                await assert_snapshot(pilot, snapshot, theme)
