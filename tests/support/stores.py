"""Experts that need no server, and ways to look at a store from outside."""

import asyncio
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from allheard.core import Brief, Fault, FaultError, as_json, connect
from allheard.core.store.sqlite import migrations, opening
from allheard.core.store.upkeep import salvage
from tests.support.paths import MACHINE_ENVIRONMENT

MODELS = ("own/lead", "own/one", "own/two", "own/three")


class Experts:
    """They agree, and say `words`. A model in `held` waits for its event, and one in `faults` fails."""

    def __init__(self, words="It holds up."):
        self.words, self.held, self.faults, self.calls = words, {}, {}, []

    async def __call__(self, request):
        self.calls.append(request.model)
        yield f"{request.model} begins. "
        if request.model in self.held:
            await self.held[request.model].wait()
        if fault := self.faults.get(request.model):
            raise FaultError(fault) if isinstance(fault, Fault) else fault
        yield f"{self.words}\n\n[POSITION: {'PROPOSAL' if request.model == 'lead' else 'SUPPORT'}]"

    def hold(self, model):
        self.held[model] = asyncio.Event()
        return self.held[model]

    def connect(self, home=None, **options):
        return connect(home, providers={"own": self}, **options)


def brief(question="Move it?", **options):
    return Brief(question, models=MODELS, **options)


async def ask(engine, question="Move it?", **options):
    return await engine.wait(await engine.start(brief(question, **options)))


async def everything(engine):
    return {each.id: as_json(await engine.load(each.id)) for each in await engine.history.summaries()}


async def soon(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.002)


def files_with(folder, *words):
    """For a store that this process has closed: reading a database's file drops the locks on it."""
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return sorted(path.name for path, data in files.items() if any(word.encode() in data for word in words))


def add_migration(monkeypatch, change):
    """The program becomes a later release, whose migration passes each event to `change`."""
    steps = (*migrations.MIGRATIONS, migrations.Migration(lambda _: None, change))
    for module in (migrations, opening, salvage):
        monkeypatch.setattr(module, "MIGRATIONS", steps)


def sql(path, statement, *parameters):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


@contextmanager
def small_disk(folder, options):
    mount, unmount = (shutil.which(name, path=MACHINE_ENVIRONMENT["PATH"]) for name in ("mount", "umount"))
    command = [mount, "-t", "tmpfs", "-o", options, "tmpfs", folder]
    if not mount or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("mounting is not allowed here")
    try:
        yield Path(folder)
    finally:
        subprocess.run([unmount, "--lazy", folder], check=True)
