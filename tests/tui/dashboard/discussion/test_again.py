"""`F` on a review, in a real repository."""

import pytest

from tests.support.screens import until_shown
from tests.support.shop import AFTER, script_a_lone_blocker, shop_with_a_change


@pytest.mark.parametrize("first", ["", "HEAD^!", "start...HEAD"])
async def test_the_form_is_filled_in_for_the_same_branch_as_it_is_now(
    engine, server, opened, tmp_path, first
):
    shop = shop_with_a_change(tmp_path)
    shop.git("branch", "start")
    shop.write({"private.txt": "unsent"})
    if first:
        shop.commit({})
    script_a_lone_blocker(server, "blocker")
    earlier = await engine.review(diff=first, folder=shop.root, exclude=["private.txt"], about="Retries")
    shop.commit({"src/pay.py": f"{AFTER}    raise Failed\n"})
    async with opened(engine, earlier.id, (140, 40)) as pilot:
        await until_shown(pilot, "F review again")
        await pilot.press("F")
        await until_shown(pilot, f"Review {earlier.id} again", "‹ review ›", "Retries", "It needs")
        await pilot.press("ctrl+s")
        await until_shown(pilot, "still open")
    again = await engine.load((await engine.history.summaries())[0].id)
    assert again.setup.follows == (earlier.id,)
    assert "+        try: return" in again.question and "+    raise Failed" in again.question
    assert "unsent" not in again.question
