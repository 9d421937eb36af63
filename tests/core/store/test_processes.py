"""Several processes on one store, and `kill -9`. `ALLHEARD_KILLS=200` sets how many kills."""

import asyncio
import os
import signal
import time
from random import Random

import pytest

from allheard.core import AllheardError, Fault, Refused, commands, connect, verdict_of
from allheard.core.engine.run import delivery, driver
from allheard.core.engine.run.clock import Clock
from tests.support.panels import until
from tests.support.stores import Experts, ask, brief, everything, soon, sql

KILLS = int(os.environ.get("ALLHEARD_KILLS", 3))


@pytest.mark.parametrize("seed", range(KILLS))
async def test_a_kill_loses_no_stored_answer_and_repeats_no_stored_call(home, worker, seed):
    process = worker(seed, 4, 1000)
    assert process.stdout.readline() == "ready\n"
    time.sleep(Random(seed).uniform(0, 0.25))
    process.kill()
    seen = [line.split() for line in process.stdout.read().splitlines()]
    assert process.wait() == -signal.SIGKILL
    calls = []

    async def expert(request):
        calls.append((f"own/{request.model}", request.prompt))
        return f"Later.\n\n[POSITION: {'PROPOSAL' if request.model == 'lead' else 'SUPPORT'}]"

    async with connect(providers={"own": expert}) as engine:
        await engine._store.examine()
        found = {each.id: await engine.load(each.id) for each in await engine.history.summaries()}
        for name, task, start in seen:
            assert found[name].task(task).answer.text.startswith(start)
        for name, before in found.items():
            calls.clear()
            if before.state != "finished":
                assert (before.state, before.stopped_by) == ("interrupted", "crash")
                await engine.send(name, commands.Resume())
            after = await engine.wait(name)
            done = [task for task in before.tasks.values() if task.answer]
            assert after.state == "finished"
            assert all(after.tasks[task.key].answer == task.answer for task in done)
            assert not {(task.model, task.answered_by.prompt) for task in done} & set(calls)
            assert len(calls) == len(after.tasks) - len(done)
    assert engine.notices == []
    assert {path.name for path in (home / "locks").iterdir()} <= {"store", "backups", "log"}


async def test_eight_processes_share_one_new_store(home, worker, experts):
    processes = [worker(seed, 2, 2) for seed in range(8)]
    seen = [line.split() for process in processes for line in process.stdout.readlines()[1:]]
    assert [process.wait() for process in processes] == [0] * 8
    async with experts.connect() as engine:
        await engine._store.examine()
        found = await everything(engine)
    assert [each["state"] for each in found.values()] == ["finished"] * 32
    assert len(seen) == sum(len(round_["turns"]) for each in found.values() for round_ in each["rounds"])
    assert [path.name for path in (home / "backups").iterdir()] == ["allheard-000001.db"]
    assert (engine.notices, sql(home / "allheard.db", "SELECT * FROM drivers")) == ([], [])


async def test_processes_go_on_through_the_loss_of_their_file(home, worker, experts):
    processes = [worker(seed, 2, 4) for seed in range(3)]
    seen = [process.stdout.readline() and process.stdout.readline() for process in processes]
    sql(home / "allheard.db", "DROP TABLE discussions")
    seen += [line for process in processes for line in process.stdout]
    async with experts.connect() as engine:
        found = await everything(engine)
    assert [each["state"] for each in found.values()] == ["finished"] * 24
    assert len(seen) == sum(len(round_["turns"]) for each in found.values() for round_ in each["rounds"])
    assert len(list(home.glob("damaged-*"))) == 1


async def test_of_two_that_resume_at_once_one_drives(experts):
    release = experts.hold("three")
    async with experts.connect() as engine:
        name = await engine.start(brief())
        await until(engine, name, lambda discussion: verdict_of(discussion).support == 2)
    async with experts.connect() as one, experts.connect() as two:
        resumes = (each.send(name, commands.Resume()) for each in (one, two))
        outcomes = await asyncio.gather(*resumes, return_exceptions=True)
        assert all(outcome is None or isinstance(outcome, Refused) for outcome in outcomes)
        assert one.driving + two.driving == [name]
        release.set()
        assert verdict_of(await one.wait(name)).decision == "approved"
    assert sorted(experts.calls) == ["lead", "one", "three", "three", "two"]


async def test_starts_with_one_key_give_one_discussion(experts):
    async with experts.connect() as one, experts.connect() as two:
        names = await asyncio.gather(*(each.start(brief(), key="job:1") for each in (one, one, two, two)))
        assert len(set(names)) == 1
        assert (await two.wait(names[0])).state == "finished"
        assert [(key, each.id) async for key, each in one.history.keyed("job:")] == [("job:1", names[0])]
    assert len(experts.calls) == 4


async def test_every_command_works_from_a_second_engine(experts):
    experts.hold("three")
    experts.faults["two"] = Fault("refused")
    async with experts.connect() as engine, experts.connect() as other:
        name = await engine.start(brief())
        await until(
            other,
            name,
            lambda discussion: discussion.tasks.get("1.reviewer") and discussion.task("1.reviewer").escalated,
        )
        sent = [
            commands.Skip("1.reviewer"),
            commands.Unskip("1.reviewer"),
            commands.Retry("1.reviewer", "own/one"),
            commands.AddNote("Mind the cost."),
            commands.AskSide("coder", "Why?"),
            commands.AnswerByHand("1.nobody", "Fine.", "SUPPORT"),
        ]
        *accepted, refused = await other.send_all([(name, command) for command in sent])
        assert (accepted, other.driving) == ([None] * 5, [])
        assert "Unknown turn" in refused
        await until(other, name, lambda discussion: discussion.task("1.reviewer").source == "stand_in")
        await other.send(name, commands.Stop())
        assert (await engine.wait(name)).ended
        await other.send(name, commands.Decide("accept"))
        assert (await engine.load(name)).decision.choice == "accept"


@pytest.mark.parametrize("turns", range(0, 60, 4))
async def test_a_start_or_command_that_is_cancelled_leaves_no_claim(home, experts, turns):
    async with experts.connect() as engine:
        name = (await ask(engine)).id
        for work in (engine.start(brief()), engine.send(name, commands.Decide("accept"))):
            task = asyncio.create_task(work)
            for _ in range(turns):
                await asyncio.sleep(0)
                time.sleep(0)
            task.cancel()
            await asyncio.wait([task])
        await soon(lambda: not list(home.glob("locks/????????????????")) and not engine.driving)
    assert sql(home / "allheard.db", "SELECT * FROM drivers") == []


async def test_a_command_that_breaks_is_refused_and_blocks_no_later_one(experts, monkeypatch):
    async with experts.connect() as engine:
        name = (await ask(engine)).id
        with monkeypatch.context() as patch, pytest.raises(Refused, match="ZeroDivisionError"):
            patch.setattr(driver, "events_for", lambda *_: 1 / 0)
            await engine.send(name, commands.Decide("reject"))
        await engine.send(name, commands.Decide("accept"))
        assert (await engine.load(name)).decision.choice == "accept"


async def test_a_suspended_driver_is_named_and_a_dead_one_shows_as_interrupted(worker, experts, monkeypatch):
    monkeypatch.setattr(delivery, "RECEIPT_SECONDS", 0)
    async with experts.connect() as engine:
        process = worker(1, 4, 1000)
        process.stdout.readline(), process.stdout.readline()
        # Stopped inside a transaction of ours, it cannot be in one of its own.
        await engine._store.writer.transact(
            lambda _: (process.send_signal(signal.SIGSTOP), os.waitpid(process.pid, os.WUNTRACED))
        )
        running = (await engine.history.summaries())[0]
        assert running.state == "running"
        with pytest.raises(AllheardError, match="does not respond"):
            await engine.send(running.id, commands.AddNote("Hello?"))
        waiting = asyncio.create_task(engine.wait(running.id))
        process.kill()
        assert (await waiting).stopped_by == "crash"
        assert "running" not in {each.state for each in await engine.history.summaries()}


async def test_a_breaker_that_another_process_closes_closes_here(experts):
    broken = Experts()
    broken.faults["three"] = Fault("config")
    broken.hold("one")
    async with broken.connect() as engine, experts.connect() as other:
        await ask(other)
        await engine.start(brief())
        await soon(lambda: engine._runtime.gate.block("own/three", engine.now()))
        async with asyncio.timeout(20):
            async for _ in other.history.changes():
                if [view.state for view in await other.breakers()] == ["open"]:
                    break
        await ask(other)
        assert [view.state for view in await engine.breakers()] == ["closed"]
        await soon(lambda: not engine._runtime.gate.block("own/three", engine.now()))


async def test_a_stored_breaker_whose_time_is_up_does_not_read_as_open(experts):
    now = 1e9
    experts.faults["three"] = Fault("quota", reset_at=now + 1000, model_only=True)
    async with experts.connect(clock=Clock(lambda: now)) as engine:
        await ask(engine)
        assert [view.state for view in await engine.breakers()] == ["open"]
        now += 1000
        assert [view.state for view in await engine.breakers()] == ["half_open"]
