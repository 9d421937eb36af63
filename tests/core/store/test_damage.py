"""Real damage to real files. `ALLHEARD_PAGES=all` overwrites every page in turn, and not a sample."""

import asyncio
import os
import re
import shutil
from random import Random

import pytest

from allheard.core import Fault, as_json, commands, verdict_of
from allheard.core.engine.history import Draft
from allheard.core.engine.run.clock import Clock
from allheard.core.errors import StoreError
from allheard.core.store.upkeep import repair
from allheard.core.store.upkeep.salvage import LOST
from tests.support.panels import until
from tests.support.stores import ask, brief, everything, soon, sql

PAGE = 4096
EVERY_PAGE = os.environ.get("ALLHEARD_PAGES") == "all"


@pytest.fixture
async def stored(experts):
    """One discussion that is in the backup, then four that are not."""
    async with experts.connect() as engine:
        await engine.wait(await engine.start(brief("Backed up?"), key="first"))
    async with experts.connect() as engine:
        for number in range(4):
            experts.words = f"Answer {number}. " * 150 * (1 + number * 2)
            experts.faults = {"two": Fault("refused")} if number % 2 else {}
            await ask(engine, f"Question {number}?")
        await engine.history.keep_draft("note", Draft("Half a thought"))
        experts.faults = {}
        return await everything(engine)


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


async def check_against(stored, engine):
    """Whatever differs from before is named, and whatever is named differs."""
    await engine._store.examine()
    now = await everything(engine)
    notice = " ".join(engine.notices)
    named = set(re.findall(r'(\w+)(?: \(".*?"\))? (?:is lost|lacks)', notice))
    changed = {name for name in stored if now.get(name) != stored[name]}
    assert changed <= named or "without a trace" in notice, notice
    for name in named - changed:  # The JSON leaves prompts out.
        assert "the words of" in notice or (await engine.load(name)).state == "interrupted", notice
    assert (await engine.history.draft("note")).text or "drafts may be lost" in notice
    assert now[first := await engine.history.with_key("first")] == stored[first]
    assert {each.id for each in await engine.history.summaries(search="question")} == now.keys() - {first}
    assert {failed.discussion for failed in await engine.history.inbox()} == {
        name for name in now if now[name]["failed_questions"]
    }
    return notice


async def test_an_overwritten_page_loses_only_what_the_notice_names(home, stored, experts, tmp_path):
    random, pages = Random(1), range((home / "allheard.db").stat().st_size // PAGE)
    notices = []
    for page in pages if EVERY_PAGE else [0, *random.sample(pages[1:], 14)]:
        for data in [random.randbytes(PAGE), bytes(PAGE)][: 1 + EVERY_PAGE]:
            copy = shutil.copytree(home, tmp_path / f"{page}-{any(data)}")
            overwrite(copy / "allheard.db", page * PAGE, data)
            damaged = (copy / "allheard.db").read_bytes()
            async with experts.connect(copy) as engine:
                notices.append(await check_against(stored, engine))
                assert (await ask(engine)).state == "finished"
            assert all(path.read_bytes() == damaged for path in copy.glob("damaged-*/allheard.db"))
    assert any("Nothing is missing." in notice for notice in notices)
    assert any("Nothing else is missing." in notice for notice in notices)


@pytest.mark.parametrize("left", [0, 50, 0.5, 0.9, None])
async def test_a_file_that_is_cut_off_or_gone_is_rebuilt(home, stored, experts, left):
    path = home / "allheard.db"
    if left is None:
        path.unlink()
    else:
        os.truncate(path, int(path.stat().st_size * left) if isinstance(left, float) else left)
    async with experts.connect() as engine:
        notice = await check_against(stored, engine)
    (folder,) = home.glob("damaged-*")
    assert "rebuilt from the backup of" in notice
    assert str(folder) in notice
    assert notice.startswith(" ".join((folder / "report.txt").read_text().splitlines()))
    assert "Nothing is missing" not in notice
    assert all(not each.stat().st_mode & 0o077 for each in home.rglob("*"))


async def test_one_changed_letter_is_noticed_and_the_vote_stays(home, experts):
    async with experts.connect() as engine:
        await ask(engine)
    experts.words = "It is safe."
    async with experts.connect() as engine:
        name = (await ask(engine, "Is it safe?")).id
    path = home / "allheard.db"
    path.write_bytes(path.read_bytes().replace(b"two begins. It is safe.", b"two begins. It is sane."))
    async with experts.connect() as engine:
        discussion = await engine.load(name)
    assert discussion.task("1.reviewer").answer.text == LOST
    assert verdict_of(discussion).decision == "approved"
    assert f'{name} ("Is it safe?") lacks the words of 1 text' in engine.notices[0]


async def test_a_lost_proposal_is_asked_for_again_and_never_voted_on(home, experts):
    async with experts.connect() as engine:
        name = (await ask(engine)).id
    shutil.rmtree(home / "backups")
    path = home / "allheard.db"
    path.write_bytes(path.read_bytes().replace(b"lead begins", b"lead BEGINS"))
    async with experts.connect() as engine:
        assert verdict_of(await engine.load(name)).reason == "no_proposal"
        assert "it keeps 0 answers, and can be resumed" in engine.notices[0]
        await engine.send(name, commands.Resume())
        assert verdict_of(await engine.wait(name)).decision == "approved"


async def test_what_only_the_write_ahead_log_holds_is_saved(home, experts, worker):
    process = worker(1, 1, 1000)
    seen = [process.stdout.readline().split() for _ in range(12)][1:]
    process.kill()
    process.wait()
    shutil.rmtree(home / "backups", ignore_errors=True)
    os.truncate(home / "allheard.db", 0)
    async with experts.connect() as engine:
        for name, task, start in seen:
            assert (await engine.load(name)).task(task).answer.text.startswith(start)


@pytest.mark.parametrize("damage", ["emptied", "all gone", "table dropped"])
async def test_a_running_discussion_is_stored_again_and_keeps_its_one_driver(home, experts, damage):
    release = experts.hold("three")
    async with experts.connect() as engine, experts.connect() as other:
        name = await engine.start(brief())
        await until(other, name, lambda discussion: verdict_of(discussion).support == 2)
        following = other.follow(name, text=False)
        watched = (await anext(following)).discussion
        if damage == "emptied":
            os.truncate(home / "allheard.db", 0)
            os.truncate(home / "allheard.db-wal", 0)
        elif damage == "all gone":
            shutil.rmtree(home)
            await soon(lambda: engine.notices)
            await until(engine, name, lambda discussion: discussion.state == "running")
        else:
            sql(home / "allheard.db", "DROP TABLE drivers")
        await other.history.summaries()
        await other.send(name, commands.AddNote("Still there?"))
        assert (engine.driving, other.driving) == ([name], [])
        release.set()
        result = as_json(await engine.wait(name))
        while watched.state != "finished":
            await asyncio.wait_for(anext(following), 30)
        assert as_json(watched) == result
        assert damage == "all gone" or engine.notices == other.notices != []
    async with experts.connect() as engine:
        assert await everything(engine) == {name: result}
    assert (result["verdict"]["support"], len(experts.calls)) == (3, 4)


async def test_damage_that_a_write_meets_loses_no_answer_in_hand(home, stored, experts):
    path = home / "allheard.db"
    ((root,),) = sql(path, "SELECT rootpage FROM sqlite_schema WHERE name = 'search_data'")
    overwrite(path, (root - 1) * PAGE, bytes(PAGE))
    async with experts.connect() as engine:
        new = await ask(engine)
        assert await everything(engine) == stored | {new.id: as_json(new)}
    assert "Nothing is missing." in engine.notices[0]


async def test_a_rebuild_that_was_cut_short_is_taken_up(home, stored, experts, monkeypatch):
    overwrite(home / "allheard.db", 0, bytes(16))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(repair, "_carry_on", lambda *_: 1 / 0)
        await experts.connect().__aenter__()
    async with experts.connect() as engine:
        assert await everything(engine) == stored
    assert "Nothing is missing." in engine.notices[0]


async def test_backups_come_hourly_and_rotate(home, experts):
    made = []
    for seconds in (0, 3599, 3600, 7200, 7201, 10_800):
        async with experts.connect(clock=Clock(lambda: 1e9 + seconds)) as engine:  # noqa: B023
            await ask(engine)
        made.append([int(path.stem[-6:]) for path in sorted((home / "backups").iterdir())])
    assert made == [[1], [1], [1, 2], [1, 2, 3], [1, 2, 3], [2, 3, 4]]
    shutil.copy(home / "backups/allheard-000004.db", home / "allheard.db")
    async with experts.connect() as engine:
        assert (len(await everything(engine)), engine.notices) == (6, [])


async def test_a_damaged_store_is_never_backed_up_and_a_damaged_backup_is_passed_over(home, experts):
    for hour, question in enumerate(["The okapi?", "Second?", "Third?"]):
        if hour == 2:
            for path in (home / "allheard.db", home / "backups/allheard-000002.db"):
                path.write_bytes(path.read_bytes().replace(b"The okapi?", b"The tapir?"))
        async with experts.connect(clock=Clock(lambda: 1e9 + hour * 3600)) as engine:  # noqa: B023
            await ask(engine, question)
    assert "Nothing is missing." in engine.notices[0]
    questions = sql(home / "backups/allheard-000003.db", "SELECT body FROM texts WHERE ref = 1")
    assert questions == [("The okapi?",), ("Second?",), ("Third?",)]


async def test_a_store_from_a_newer_version_is_refused_untouched(home, stored, experts):
    sql(home / "allheard.db", "PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    with pytest.raises(StoreError, match="newer allheard"):
        await experts.connect().__aenter__()
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


async def test_a_backup_that_cannot_be_read_is_not_credited(home, stored, experts):
    for path in (home / "allheard.db", *(home / "backups").glob("*.db")):
        path.write_bytes(b"junk" * PAGE)
    async with experts.connect() as engine:
        assert "as no backup is whole" in engine.notices[0]
        assert "Anything that was stored in it may be lost" in engine.notices[0]
