"""Finding a branch's reviews in the store."""

import subprocess

from tests.support.stores import ask


async def test_only_reviews_of_that_repository_and_branch_are_found_the_latest_first(experts, tmp_path):
    async def held(repository, branch, mode="review"):
        folder = tmp_path / repository
        folder.mkdir(exist_ok=True)
        git = ["git", "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.org"]
        for words in ("init -q", f"checkout -qB {branch}", "commit -q --allow-empty -m First"):
            subprocess.run([*git, *words.split()], check=True)
        (folder / "pay.py").write_text("charge(order)\n")
        return await ask(engine, "" if mode == "review" else "Safe?", mode=mode, diff="", folder=folder)

    async with experts.connect() as engine:
        first = await held("shop", 'größe"1')
        for other in (("shop", "main"), ("blog", 'größe"1'), ("shop", 'größe"1', "ask")):
            await held(*other)
        second = await held("shop", 'größe"1')
        found = await engine.history.reviews_of(first.setup.change)
    assert [each.id for each in found] == [second.id, first.id]
