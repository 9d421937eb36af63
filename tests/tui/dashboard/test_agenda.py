"""The agenda screen."""

from random import Random

import pytest

from allheard.core import connect
from allheard.core.agenda.run import open_agenda
from allheard.core.engine.run.clock import Clock
from allheard.tui.dashboard.app import Dashboard
from tests.support.agendas import write_agenda
from tests.support.model_server import Answer, Hold, case, vote
from tests.support.screens import assert_snapshot, until_shown

QUOTA = case("openai-insufficient-quota")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "plan.toml"


async def ran(engine, path):
    agenda = await open_agenda(engine, path)
    await agenda.run()
    return await open_agenda(engine, path)


async def test_it_shows_states_dependencies_and_failed_questions(panel, server, path, snapshot):
    refusal = Answer("I cannot help.", end="refusal")
    server.script("security", lambda call: refusal if "?!" in call.prompt else vote())
    server.script("coder", lambda call: vote("OBJECTION" if "[/etc/hosts]" in call.prompt else "SUPPORT"))
    write_agenda(
        path,
        {"id": "schema", "question": "Which schema for the jobs table?!", "output": "decisions.md"},
        {"id": "rollout", "question": "How do we roll it out?", "after": ["schema", "naming"]},
        {"id": "naming", "question": "What do we call the queue?", "after": ["api"]},
        {"id": "api", "question": "What does its API look like?", "after": ["naming"]},
        {"id": "[b]hosts", "question": "Keep [/etc/hosts]\x1b[31m in the image?", "rounds": 1},
        {"id": "retention", "question": "How long are jobs kept?!"},
        parallel=1,
    )
    async with connect(clock=Clock(lambda: 1_800_000_000), random=Random(1)) as engine:
        agenda = await ran(engine, path)
        async with Dashboard(engine, agenda=agenda).run_test(size=(80, 24), notifications=True) as pilot:
            await until_shown(pilot, "2 questions", "Holds up rollout")
            await assert_snapshot(pilot, snapshot, "agenda")

            await pilot.press("f")
            await until_shown(pilot, "Unfinished items (3)", without=["(draft)"])
            await pilot.press("down", "enter")
            await until_shown(pilot, "rollout has not started")
            await pilot.press("up", "enter")
            await until_shown(pilot, "Positions", "Which schema for the jobs table?!")


async def test_one_key_retries_all_behind_one_probe_and_the_waiting_items_start(engine, server, path):
    server.script("security", QUOTA)
    await ran(engine, write_agenda(path, *"abcdef", {"id": "last", "after": [*"abcdef"]}, parallel=1))
    agenda = await open_agenda(
        engine, write_agenda(path, *"abcdef", {"id": "last", "after": [*"abcdef"]}, "new")
    )
    async with Dashboard(engine, agenda=agenda).run_test(size=(80, 24), notifications=True) as pilot:
        await until_shown(pilot, "6 incomplete", "6 questions", "not running: c runs it")
        assert len(server.calls("security")) == 2

        server.script("security", probe := Hold(vote()), vote())
        await pilot.press("tab", "r")
        await until_shown(pilot, "Asking 6 questions again", "6 running")
        assert len(await server.until_called("security", 3)) == 3
        probe.release()
        await until_shown(pilot, "7 approved", "1 queued")

        await pilot.press("c")
        await until_shown(pilot, "8 approved", "finished")


async def test_it_finds_and_follows_an_agenda_that_another_process_runs(engine, server, path):
    server.script("security", first := Hold(vote()), Hold(vote()))
    async with connect() as other:
        agenda = await open_agenda(other, write_agenda(path, *"abc", parallel=1))
        agenda.run()
        await server.until_called("security")
        async with Dashboard(engine).run_test(size=(80, 24), notifications=True) as pilot:
            await pilot.press("A")
            await until_shown(pilot, "plan.toml  ● running")
            await pilot.press("enter")
            await until_shown(pilot, "running in another process", "1 running", "2 queued")
            first.release()
            await until_shown(pilot, "1 approved", "1 running", "1 queued")
            await agenda.stop()
            await until_shown(pilot, "not running: c runs it")
            assert engine.driving == []


async def test_a_file_is_opened_by_its_path_run_and_stopped(engine, server, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    server.script("security", gate := Hold(vote()))
    write_agenda(path.with_name("p"), "a", {"id": "b", "after": ["c"]})
    async with Dashboard(engine).run_test(size=(80, 24), notifications=True) as pilot:
        await pilot.press("A")
        await until_shown(pilot, "No agenda has run yet")
        await pilot.press("p", "enter")
        await until_shown(pilot, "dependency 'c'")
        write_agenda(path.with_name("p"), "a", {"id": "b", "after": ["a"]})
        await pilot.press("enter")
        await until_shown(pilot, "1 queued", "1 waiting")
        assert server.calls() == []

        await pilot.press("c")
        await until_shown(pilot, "1 running")
        await pilot.press("x")
        await until_shown(pilot, "No more items start here")
        gate.release()
        await until_shown(pilot, "1 approved", "1 queued", "not running")
