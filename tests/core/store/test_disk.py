"""A disk that is full, and folders that are missing or cannot be written."""

import asyncio
from contextlib import suppress

import pytest

from allheard.core import Fault, commands, verdict_of
from allheard.core.engine.history import Draft
from allheard.core.engine.run import observer
from allheard.core.errors import StoreError
from allheard.core.store.sqlite import writer
from tests.support.command import allheard
from tests.support.stores import ask, brief, everything, small_disk, soon


class MountedDisk:
    def __init__(self, folder):
        self.folder = folder

    async def fill(self, engine):
        await engine._store.make_room()
        with suppress(OSError), (self.folder / "filler").open("wb", buffering=0) as file:
            while True:
                file.write(bytes(4096))

    async def free(self, engine):
        (self.folder / "filler").unlink()


class PageLimit(MountedDisk):
    async def fill(self, engine):
        await engine._store.writer.execute("PRAGMA max_page_count = 1")

    async def free(self, engine):
        await engine._store.writer.execute("PRAGMA max_page_count = 1000000")


@pytest.fixture(params=["mounted", "page limit"])
def disk(request, tmp_path, monkeypatch, experts):
    monkeypatch.setattr(writer, "HOLD_SECONDS", 0.02)
    experts.words = "A long answer. " * 4000
    if request.param == "page limit":
        yield PageLimit(tmp_path)
    else:
        with small_disk(tmp_path, "size=4m") as folder:
            yield MountedDisk(folder)


async def run_into_it(engine, disk, experts):
    release = experts.hold("lead")
    name = await engine.start(brief())
    await soon(lambda: experts.calls)
    await disk.fill(engine)
    (disk.folder / "recovery.log.1").touch()
    release.set()
    await soon(lambda: engine.notices)
    return name


async def test_answers_are_held_and_no_call_starts_until_there_is_room(disk, experts):
    async with experts.connect(disk.folder) as engine:
        name = await run_into_it(engine, disk, experts)
        assert "E304: There is no room" in engine.notices[0]
        assert not (disk.folder / "recovery.log.1").exists()
        with pytest.raises(StoreError, match="no room"):
            await engine.history.keep_draft("note", Draft("Long. " * 9000))
        assert (await engine.load(name)).rounds[0].lead.answer is None
        assert experts.calls == ["lead"]

        await disk.free(engine)
        assert verdict_of(await engine.wait(name)).decision == "approved"
    assert len(experts.calls) == 4
    assert "can be written again" in engine.notices[1]


async def test_a_call_that_is_already_queued_waits_too(disk, experts):
    (disk.folder / "config.toml").write_text(
        '[providers.own]\nkind = "command"\ncommand = ["x"]\nmax_parallel = 1'
    )
    first, second = experts.hold("one"), experts.hold("two")
    async with experts.connect(disk.folder) as engine:
        name = await engine.start(brief())
        await soon(lambda: "one" in experts.calls)
        await disk.fill(engine)
        first.set()
        await soon(lambda: engine.notices)
        second.set()
        await soon(lambda: verdict_of(engine._dispatch.drivers[name].discussion).support == 2)
        await engine.load(name)
        assert "three" not in experts.calls
        await disk.free(engine)
        assert verdict_of(await engine.wait(name)).support == 3


async def test_quitting_meanwhile_does_not_hang_and_it_can_be_resumed(disk, experts):
    async with asyncio.timeout(30), experts.connect(disk.folder) as engine:
        name = await run_into_it(engine, disk, experts)
        await engine.interrupt(name)
    assert "A discussion stopped: E304" in engine.notices[-1]
    (disk.folder / "filler").unlink(missing_ok=True)
    async with experts.connect(disk.folder) as engine:
        assert (await engine.load(name)).state == "interrupted"
        await engine.send(name, commands.Resume())
        assert verdict_of(await engine.wait(name)).decision == "approved"


async def test_old_logs_make_room_at_the_start_and_a_full_disk_is_named(tmp_path, experts):
    with small_disk(tmp_path, "size=2m") as folder:
        with suppress(OSError):
            (folder / "filler").write_bytes(bytes(3 * 1024**2))
        with pytest.raises(StoreError, match=f"E304: There is no room to write to {folder}"):
            await experts.connect(folder).__aenter__()
        (folder / "filler").rename(folder / "recovery.log.2")
        async with experts.connect(folder) as engine:
            assert (await ask(engine)).state == "finished"


@pytest.mark.parametrize(("free", "cleared"), [(0, True), (10**12, False)])
async def test_a_call_that_lacks_room_clears_old_logs_if_our_disk_is_short(
    home, experts, monkeypatch, free, cleared
):
    monkeypatch.setattr(observer, "free_bytes", lambda _: free)
    (home / "config.toml").write_text(
        "[recovery]\nfinal = false\nround_end = false\n[recovery.resource_exhausted]\nretries = 0"
    )
    (home / "recovery.log.1").touch()
    experts.faults["one"] = Fault("resource_exhausted")
    async with experts.connect() as engine:
        await ask(engine)
    assert (home / "recovery.log.1").exists() != cleared


async def test_stale_and_spoilt_lock_files_are_no_obstacle(home, experts):
    (home / "locks").mkdir()
    for name in ("store", "0123456789abcdef"):
        (home / "locks" / name).write_text("No lock. " * 100)
    (home / "locks" / ("f" * 16)).touch()
    async with experts.connect() as engine:
        assert (await ask(engine)).state == "finished"
    assert not (home / "locks" / ("f" * 16)).exists()


async def test_one_failed_operation_spoils_no_other(experts):
    async with experts.connect() as engine:
        store = engine._store
        wrong, raising, draft, discussion = await asyncio.gather(
            store.writer.execute("INSERT INTO drafts (name) VALUES ('no text')"),
            store.writer.transact(lambda _: 1 / 0),
            engine.history.keep_draft("note", Draft("Kept")),
            ask(engine),
            return_exceptions=True,
        )
        assert (type(wrong), type(raising), draft) == (StoreError, StoreError, None)
        assert list(await everything(engine)) == [discussion.id]
        assert (await engine.history.draft("note")).text == "Kept"


async def test_a_missing_folder_is_made_and_all_is_private(tmp_path, experts):
    folder = tmp_path / "not yet?" / "there #1"
    async with experts.connect(folder) as engine:
        await ask(engine)
        await soon(lambda: list(folder.glob("backups/*.db")))
        assert not [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


async def test_files_with_other_permissions_are_made_ours_alone(home, experts):
    async with experts.connect() as engine:
        (home / "allheard.db").chmod(0o644)
        (home / "allheard.db-shm").chmod(0o400)
        async with experts.connect():
            assert {path.stat().st_mode & 0o777 for path in engine.home.data.glob("allheard.db*")} == {0o600}


def test_a_folder_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ALLHEARD_HOME", str(tmp_path / "file" / "home"))
    result = allheard("list")
    assert "E304: Cannot write to" in result.err
    assert str(tmp_path / "file") in result.err
    assert "Traceback" not in result.err


async def test_a_read_only_disk_is_named(tmp_path, experts):
    with (
        small_disk(tmp_path, "ro") as folder,
        pytest.raises(StoreError, match=f"E304: .*{folder}.*Read-only"),
    ):
        await experts.connect(folder).__aenter__()
