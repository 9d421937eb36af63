"""Which review `follows="last"` stands for."""

import shutil

import pytest

from allheard.core import Brief, InputError, connect
from allheard.core.engine.agent import AgentAccess
from tests.support.projects import Project
from tests.support.shop import AFTER, shop_with_a_change


async def followed(engine, folder):
    return (await engine.prepare(Brief("", "review", diff="", folder=folder, follows="last"))).setup.follows


async def test_it_is_the_latest_review_of_this_branch_in_this_project(engine, tmp_path):
    shop = shop_with_a_change(tmp_path)
    assert await followed(engine, shop.root) == ()
    *_, latest = [(await engine.review(diff="", folder=shop.root)).id for _ in range(2)]
    await engine.ask("Is it safe?", diff="", folder=shop.root)
    for name in ("clone", "namesake"):
        (tmp_path / name).mkdir()
    clone, namesake = shutil.copytree(shop.root, tmp_path / "clone/shop"), Project(tmp_path / "namesake/shop")
    namesake.commit({"other.py": "pass\n"})
    namesake.write({"src/pay.py": AFTER})

    assert [await followed(engine, each) for each in (shop.root / "src", clone)] == [(latest,)] * 2
    assert await followed(engine, namesake.root) == ()
    shop.git("checkout", "-qb", "other")
    assert await followed(engine, shop.root) == ()
    with pytest.raises(InputError, match="--diff or --staged"):
        await engine.review("A plan.", follows="last")


async def test_it_reaches_neither_other_providers_nor_an_agent(engine, panel, home, tmp_path):
    shop = shop_with_a_change(tmp_path)
    await engine.review(diff="", folder=shop.root)
    agent, again = AgentAccess(engine, shop.root), Brief("", "review", diff="", follows="last")

    first = await engine.wait((await agent.start(again))[0])
    second = await engine.wait((await agent.start(again))[0])

    assert (first.setup.follows, second.setup.follows) == ((), (first.id,))
    panel(experts={"coder": {"model": "work/cloud"}})
    async with connect(config=shutil.copy(home / "config.toml", tmp_path / "cloud.toml")) as other:
        assert await followed(other, shop.root) == ()
