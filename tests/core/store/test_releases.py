"""Earlier and later releases on one store. The earlier one is the real program, from git's history."""

import gzip
import json
import os
import shutil
import subprocess
import tarfile
from io import BytesIO

import pytest

from allheard.core import Fault
from allheard.core.errors import StoreError
from allheard.core.store.sqlite import migrations
from allheard.core.store.sqlite.checksums import sealed
from allheard.core.store.upkeep import upgrade
from tests.support.command import allheard, spawn, started
from tests.support.paths import MACHINE_ENVIRONMENT, ROOT
from tests.support.store_format import FORMAT, SAMPLES
from tests.support.stores import add_migration, ask, everything, sql

FIRST_RELEASE = "8297c75"


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    """The environment in which `spawn` and `started` run the first release."""
    git, folder = shutil.which("git", path=MACHINE_ENVIRONMENT["PATH"]), tmp_path_factory.mktemp("old")
    command = [git, "archive", "--prefix=allheard/", FIRST_RELEASE, "core", "tui"]
    if not git or (archive := subprocess.run(command, cwd=ROOT, capture_output=True)).returncode:
        pytest.skip("this copy has no history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, **{"filter": "data"} if hasattr(tarfile, "data_filter") else {})
    return {"PYTHONPATH": str(folder)}


@pytest.fixture
def first_format(home):
    path = home / "allheard.db"
    path.write_bytes(gzip.decompress((SAMPLES / "format-1.db.gz").read_bytes()))
    return path


def format_of(path):
    return sql(path, "PRAGMA user_version")[0][0]


def contents(home):
    return {path: path.read_bytes() for path in home.rglob("*.db") if path.is_file()}


def test_an_upgrade_waits_for_the_old_release_to_leave_and_then_keeps_it_out(home, panel, old):
    asked = spawn("ask", "Move it?", "--json", env=old).json
    with started("mcp", env=old, stdin=subprocess.PIPE) as server:
        client = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "t", "version": "1"},
        }
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        assert b"result" in server.stdout.readline()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(upgrade, "PATIENCE_SECONDS", 0)
            refused = allheard("list")
        assert (refused.code, format_of(home / "allheard.db")) == (2, 1)
        assert f"process {server.pid} (" in refused.err

    assert allheard("show", asked["id"], "--json").json["verdict"].items() >= asked["verdict"].items()
    assert [format_of(path) for path in sorted(home.glob("backups/*"))] == [1, 1]
    before = contents(home)
    assert "Upgrade allheard" in spawn("inbox", env=old).err
    assert (contents(home), format_of(home / "allheard.db")) == (before, FORMAT)


@pytest.mark.parametrize("damage", ["header", "gone"])
async def test_the_old_release_cannot_repair_a_newer_store(home, experts, old, damage):
    async with experts.connect() as engine:
        await ask(engine)
        stored = await everything(engine)
    if damage == "gone":
        (home / "allheard.db").unlink()
    else:
        shutil.rmtree(home / "backups")
        with (home / "allheard.db").open("r+b") as file:
            file.write(bytes(4096))
    assert "malformed JSON" in spawn("list", env=old).err
    assert not (home / "allheard.db").exists()
    async with experts.connect() as engine:
        assert await everything(engine) == stored


@pytest.mark.parametrize("header", ["whole", "destroyed"])
@pytest.mark.parametrize("news", [(b'"Escalated"', b'"Invented"'), (b'"refused"', b'"invented"'), "stamp"])
async def test_what_a_later_release_wrote_is_never_taken_for_damage(home, experts, news, header):
    experts.faults["two"] = Fault("refused")
    async with experts.connect() as engine:
        name = (await ask(engine)).id
    path = home / "allheard.db"
    if news == "stamp":
        sql(path, "INSERT INTO stamp VALUES (?, ?, ?, ?)", *sealed("format", 1, b"#99"))
        sql(path, "PRAGMA user_version = 99")
    else:
        for seq, body in sql(path, "SELECT seq, body FROM events WHERE instr(body, ?)", news[0]):
            sql(path, "REPLACE INTO events VALUES (?, ?, ?, ?)", *sealed(name, seq, body.replace(*news)))
        sql(path, "UPDATE inbox SET body = replace(body, ?, ?)", *news)
    if header == "destroyed":
        with path.open("r+b") as file:
            file.write(bytes(100))
    before = contents(home)
    with pytest.raises(StoreError, match="Upgrade allheard"):
        async with experts.connect() as engine:
            await engine.history.inbox()
            await engine.load(name)
    assert contents(home) == before


async def test_a_running_process_writes_nothing_once_the_format_has_risen(home, experts):
    async with experts.connect() as engine:
        sql(home / "allheard.db", "PRAGMA user_version = 99")
        with pytest.raises(StoreError, match="Upgrade allheard"):
            await ask(engine)
    assert sql(home / "allheard.db", "SELECT * FROM events") == []


@pytest.mark.parametrize("lost", [False, True])
async def test_a_migration_rewrites_events_and_all_that_is_derived(home, experts, monkeypatch, lost):
    def retitle(event, setup):
        if event["type"] == "Started":
            event["setup"]["title"] = "Renamed"

    experts.faults["two"] = Fault("refused")
    async with experts.connect() as engine:
        name = (await ask(engine, "What of the okapi?")).id
        stored = await everything(engine)
    stored[name]["title"] = "Renamed"
    add_migration(monkeypatch, retitle)
    if lost:  # The backup is of the earlier format.
        (home / "allheard.db").unlink()
    async with experts.connect() as engine:
        await engine._store.examine()
        assert (await everything(engine), bool(engine.notices)) == (stored, lost)
        (found,), (failed,) = await engine.history.summaries(search="okapi"), await engine.history.inbox()
        assert (found.title, failed.title) == ("Renamed", "Renamed")
        await engine.history.delete(name)
    assert not any(b"okapi" in data for data in contents(home).values())


async def test_a_migration_that_fails_changes_nothing(home, experts, first_format, monkeypatch):
    add_migration(monkeypatch, lambda event, _: event["type"] == "Ended" and 1 / 0)
    before = sql(first_format, "SELECT * FROM events, discussions")
    with pytest.raises(ZeroDivisionError):
        await experts.connect().__aenter__()
    assert (sql(first_format, "SELECT * FROM events, discussions"), format_of(first_format)) == (before, 1)
    assert os.listdir(home / "backups") == []


async def test_a_damaged_store_of_the_first_format_is_repaired_and_upgraded(experts, first_format):
    first_format.write_bytes(first_format.read_bytes().replace(b"Some notes.", b"Some votes."))
    async with experts.connect() as engine:
        assert len(await everything(engine)) == 4
        assert "Nothing else is missing." in engine.notices[0]
    assert format_of(first_format) == FORMAT


async def test_todays_events_pass_through_the_migrations_unchanged(home, experts, first_format):
    """A rebuild relies on that, since it cannot always tell a row's format."""
    experts.faults["two"] = Fault("refused")
    async with experts.connect() as engine:
        await ask(engine, independent=True)
    bodies = [body for (body,) in sql(first_format, "SELECT body FROM events")]
    assert [migrations.migrated(body, migrations.setup_in(bodies[0])) for body in bodies] == bodies


@pytest.mark.parametrize(
    ("mode", "task", "purpose", "subject", "now"),
    [
        ("ask", "2.architect", "turn", None, {"kind": "proposal"}),
        ("ask", "2.coder", "turn", None, {"kind": "vote"}),
        ("review", "1.architect", "turn", None, {"kind": "review"}),
        ("ask", "0.user.scope", "user", None, {"kind": "scope"}),
        ("ask", "0.user.sources", "user", None, {"kind": "better_sources"}),
        ("ask", "2.coder.E203", "mend", "2.coder", {"kind": "mend_citations", "parent": "2.coder"}),
        ("ask", "2.architect.E401", "mend", "2.architect", {"kind": "mend_claims", "parent": "2.architect"}),
        ("ask", "2.coder.claims-again", "claims", None, {"kind": "claims", "parent": "2.architect.E401"}),
        ("ask", "2.coder.score", "score", None, {"kind": "score", "parent": "2.architect"}),
        ("ask", "2.coder.part-ab12cd-1-17", "condense", "ab12cd-1", {"kind": "condense", "part": 17}),
    ],
)
def test_a_task_of_the_first_release_gets_its_kind_and_parent(mode, task, purpose, subject, now):
    round_, expert = task.split(".")[:2]
    event = {"task": task, "purpose": purpose, "round": int(round_), "expert": expert, "subject": subject}
    setup = {"mode": mode, "seats": [{"expert": {"name": "architect"}}]}
    body = migrations.migrated(json.dumps({"type": "TaskOpened", **event}).encode(), setup)
    assert json.loads(body).items() >= now.items()
