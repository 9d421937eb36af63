"""Deleting, judged by the bytes of every file."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from allheard.core import Brief, Fault, InputError, Refused, commands
from allheard.core.engine.history import Draft
from allheard.core.engine.run.clock import Clock
from allheard.core.store.upkeep import erasing
from tests.support.stores import ask, brief, everything, files_with, soon

# The index stores a word without the start that it shares with the one before, so these look for the ends.
SECRETS = ("okapiquestion", "wombatanswer", "narwhalerror", "quokkadraft", "axolotlreason")
ENDS = [secret[3:] for secret in SECRETS]


async def test_no_word_of_it_is_left_in_any_file_and_a_rebuild_does_not_bring_it_back(home, experts):
    now = 1e9
    async with experts.connect(clock=Clock(lambda: now)) as engine:
        await asyncio.gather(*(ask(engine, f"Kept {number}?") for number in range(20)))
        kept = await everything(engine)
        experts.words = "wombatanswer " * 700
        experts.faults["two"] = Fault("refused", "narwhalerror")
        name = (await ask(engine, "What of okapiquestion?")).id
        await engine.history.keep_draft(f"{name}.1.reviewer", Draft("quokkadraft"))
        await engine.history.keep_draft("other", Draft("stays"))
        await engine.send(name, commands.Decide("reject", "axolotlreason"))
    now += 3600
    experts.words, experts.faults = "Fine.", {}
    async with experts.connect(clock=Clock(lambda: now)) as engine:
        later = await ask(engine, "Kept too?")
    assert {"allheard.db", "allheard-000002.db", "recovery.log"} <= set(files_with(home, *ENDS))

    async with experts.connect() as engine, experts.connect() as still_open:
        await still_open.load(name)
        await engine.history.delete(name)
        assert files_with(home, *ENDS) == []
        assert engine.notices == []
        assert await engine.history.summaries(search="wombatanswer") == []
        assert await engine.history.inbox() == []
        assert len(await engine.history.summaries(search="kept")) == 21
        assert (await engine.history.draft("other")).text == "stays"
        with pytest.raises(InputError, match="Unknown discussion"):
            await engine.history.delete(name)

    (home / "allheard.db").unlink()
    async with experts.connect() as engine:
        rebuilt = await everything(engine)
    assert rebuilt.keys() == {*kept, later.id}
    assert rebuilt.items() >= kept.items()


@pytest.mark.parametrize("kind", ["auth", "quota", "config", "rate_limit"])
async def test_an_echo_of_the_prompt_reaches_no_breaker_and_no_other_discussion(home, experts, kind):
    experts.faults["two"] = Fault(kind, "Bad request (key from OWN_KEY): What of okapiquestion?", wait=9000)
    release = experts.hold("late")
    async with experts.connect() as engine:
        other = await engine.start(Brief("Kept?", models=("own/late", "own/one", "own/two")))
        await soon(lambda: "late" in experts.calls)
        name = (await ask(engine, "What of okapiquestion?")).id
        release.set()
        assert (await engine.wait(other)).task("1.reviewer").attempts[0].outcome == "held"
        await engine.history.delete(name)
        if kind == "auth":
            assert "OWN_KEY" in (await engine.history.inbox())[0].explain().sentence
    assert files_with(home, "piquestion") == []


async def test_it_interrupts_our_own_and_refuses_one_that_runs_elsewhere(home, experts):
    experts.hold("two")
    async with experts.connect() as engine, experts.connect() as other:
        name = await engine.start(brief("What of okapiquestion?"))
        async for update in other.follow(name):
            if any("two begins" in live.text for live in update.streams.values()):
                break
        with pytest.raises(Refused, match="Another process is running"):
            await other.history.delete(name)
        assert engine.driving == [name]

        await engine.history.delete(name)
        assert (engine.driving, await other.history.summaries()) == ([], [])
    assert files_with(home, "piquestion", "two begins") == []


async def test_it_says_where_text_remains(home, experts, monkeypatch):
    monkeypatch.setattr(erasing, "_TRIES", 1)
    async with experts.connect() as engine:
        name = (await ask(engine)).id
        follower = (await ask(engine, "And then?", follows=[name])).id
    with (home / "allheard.db").open("r+b") as file:
        file.write(bytes(100))
    async with experts.connect() as engine:
        engine.notices.clear()
        with closing(sqlite3.connect(home / "allheard.db", isolation_level=None)) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM events").fetchall()
            await engine.history.delete(name)
    (notice,), (set_aside,) = engine.notices, home.glob("damaged-*")
    assert f"still quoted in {follower}" in notice
    assert f"delete {set_aside} yourself" in notice
    assert "another program is reading it" in notice


async def test_a_backup_that_cannot_be_rewritten_is_removed(home, experts):
    async with experts.connect() as engine:
        name = (await ask(engine, "What of okapiquestion?")).id
        await soon(lambda: list(home.glob("backups/*.db")))
        with (home / "backups/allheard-000001.db").open("r+b") as file:
            file.write(bytes(100))
        await engine.history.delete(name)
    assert "was removed" in engine.notices[0]
    assert files_with(home, "piquestion") == []
