from tests.support.screens import assert_snapshot, until_shown


async def test_the_metrics_by_each_grouping_and_span(lab, snapshot):
    await lab.fill()
    async with lab.dashboard() as pilot:
        await pilot.press("M")
        await until_shown(pilot, "Failures per day, by kind", "0 of 3")
        await assert_snapshot(pilot, snapshot, "narrow")
        await pilot.resize_terminal(140, 40)
        await pilot.press("b", "t")
        await until_shown(pilot, "by expert", "all time", without=["measuring"])
        await assert_snapshot(pilot, snapshot, "wide")
        await pilot.press("b", "t")
        await until_shown(pilot, "Failures per hour, by provider", "No call failed.")


async def test_without_calls_it_says_what_to_do(lab):
    async with lab.dashboard() as pilot:
        await pilot.press("M")
        await until_shown(pilot, "No model was called in this time")
