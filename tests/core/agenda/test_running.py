"""Agendas on a real store and a loopback server."""

import asyncio
import shutil
import signal
import subprocess

import pytest

from allheard.core import Brief, commands, connect
from allheard.core.agenda import file as agenda_file
from allheard.core.agenda import outputs as agenda_outputs
from allheard.core.agenda.run import is_being_run, open_agenda, recent_agendas
from allheard.core.home import Home
from allheard.core.store.processes.locks import FileLock
from tests.support.agendas import states, write_agenda
from tests.support.command import allheard, finish, on_terminal, started
from tests.support.model_server import Answer, Hold, case, vote
from tests.support.panels import PROPOSAL

ROLLOUT = {"id": "rollout", "after": ["schema"], "output": "decisions.md"}
REFUSAL = Answer("I cannot help.", end="refusal")
QUOTA = case("openai-insufficient-quota")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project" / "agenda.toml"


def on(item, reply):
    """`reply` for that item, and support for the others."""
    return lambda call: reply if asked_in(call) == item else vote()


def asked_in(call):
    """The item that a call is about. Those before it stand in the prompt after "Question: "."""
    return next(
        line[9:].partition("?")[0] for line in call.prompt.splitlines() if line.startswith("Question ")
    )


def asked(server):
    return [asked_in(call) for call in server.calls("architect")]


async def run(engine, path):
    agenda = await open_agenda(engine, path)
    await agenda.run()
    return agenda


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def test_an_item_gets_its_dependencys_result_and_writes_its_report(panel, server, path):
    path.with_name("jobs.sql").write_text("CREATE TABLE jobs ();")
    write_agenda(path, ROLLOUT, {"id": "schema", "files": ["jobs.sql"]})

    result = allheard("agenda", path, "--json")

    assert result.code == 0
    assert [(each["item"], each["verdict"]["decision"]) for each in result.json] == [
        ("schema", "approved"),
        ("rollout", "approved"),
    ]
    first, second = (call.prompt for call in server.calls("architect"))
    assert "CREATE TABLE jobs" in first
    assert "Verdict: Approved" in second and PROPOSAL.splitlines()[0] in second
    report = path.with_name("decisions.md").read_text()
    assert "Question rollout?" in report and "Approved" in report
    assert "[####################] 2/2  rollout" in result.err and "Sends " in result.err

    again = allheard("agenda", path, "--json")
    assert (again.code, again.json, len(server.calls())) == (0, result.json, 8)
    assert path.with_name("decisions.md").read_text() == report


def test_a_dry_run_lists_the_items_and_asks_nothing(panel, server, path):
    result = allheard("agenda", write_agenda(path, "schema", ROLLOUT), "--dry-run")
    assert (result.code, server.calls()) == (0, [])
    assert [" ".join(line.split()) for line in result.out.splitlines()] == [
        "schema - queued",
        "rollout - waiting for schema",
        "",
        "1 queued, 1 waiting.",
    ]


def test_it_exits_with_the_worst_code_and_the_rest_go_on(panel, server, path):
    server.script("coder", on("disputed", vote("OBJECTION")))
    write_agenda(path, {"id": "disputed", "rounds": 1}, {"id": "next", "after": ["disputed"]})
    assert allheard("agenda", path).code == 3
    assert "Verdict: No consensus" in server.calls("architect")[1].prompt

    server.script("security", on("schema", REFUSAL))
    result = allheard(
        "agenda", write_agenda(path, {"id": "disputed", "rounds": 1}, "schema", ROLLOUT, "free")
    )
    assert result.code == 4
    assert "1 approved, 1 no consensus, 1 incomplete, 1 waiting." in result.out
    assert "rollout" not in asked(server)


async def test_only_what_changed_is_asked_again_with_all_that_depends_on_it(engine, server, path):
    path.with_name("jobs.sql").write_text("One.")
    schema, last = {"id": "schema", "files": ["jobs.sql"]}, {"id": "last", "after": ["rollout"]}

    async def asked_by(*items, file=path):
        before = len(asked(server))
        agenda = await run(engine, write_agenda(file, *items, parallel=1))
        return asked(server)[before:], agenda

    assert (await asked_by(schema, ROLLOUT, last, "free"))[0] == ["schema", "rollout", "last", "free"]
    assert (await asked_by("free", last, ROLLOUT | {"budget": 9}, schema, "new"))[0] == ["new"]
    assert (await asked_by(schema, ROLLOUT | {"rounds": 2}, last, "free"))[0] == ["rollout", "last"]
    path.with_name("jobs.sql").write_text("Two.")
    again, agenda = await asked_by(schema, ROLLOUT, last, "free")
    assert again == ["schema", "rollout", "last"]
    await engine.history.delete(agenda.board.rows[1].standing.discussion)
    assert (await asked_by(schema, ROLLOUT, last, "free"))[0] == ["rollout", "last"]

    moved = shutil.move(path.parent, path.parent.with_name("moved")) / path.name
    assert (await asked_by(schema, ROLLOUT, last, "free", file=moved))[0] == []
    assert moved.with_name("decisions.md").read_text().count("allheard begin") == 1
    assert recent_agendas(engine.home) == [moved]


@pytest.mark.parametrize("evidence", [{"files": ["."]}, {"diff": ""}])
async def test_its_own_output_does_not_make_an_item_a_changed_one(engine, server, path, evidence):
    subprocess.run(["git", "init", "-q", path.parent], check=True)
    path.with_name("notes.md").write_text("Notes.")
    item = {"id": "all", "output": "decisions.md", **evidence}
    await run(engine, write_agenda(path, item))
    await run(engine, write_agenda(path, item, "new"))
    assert asked(server) == ["all", "new"]


async def test_a_verdict_belongs_to_the_files_as_they_were_sent(engine, server, path):
    (source := path.with_name("jobs.sql")).write_text("One.")
    agenda = await open_agenda(engine, write_agenda(path, {"id": "schema", "files": ["jobs.sql"]}))
    source.write_text("Two.")
    await agenda.run()
    assert states(await open_agenda(engine, path)) == {"schema": "approved"}
    source.write_text("One.")
    assert states(await open_agenda(engine, path)) == {"schema": "queued"}


async def test_an_item_that_reached_its_deadline_goes_on_under_a_higher_one(engine, server, path):
    server.script("security", gate := Hold(vote()))
    stopped = await run(engine, write_agenda(path, {"id": "schema", "deadline": 0.05}, ROLLOUT))
    assert states(stopped) == {"schema": "interrupted", "rollout": "waiting"}
    gate.release()
    resumed = await run(engine, write_agenda(path, {"id": "schema", "deadline": 60}, ROLLOUT))
    assert resumed.board.tally == {"approved": 2}
    assert resumed.board.rows[0].standing.discussion == stopped.board.rows[0].standing.discussion


async def test_no_more_than_parallel_run_at_once(engine, server, path):
    server.script("architect", gate := Hold(PROPOSAL))
    agenda = await open_agenda(engine, write_agenda(path, *"abcde", parallel=2))
    running = agenda.run()
    await server.until_called("architect", 2)
    await until(lambda: agenda.board.tally == {"running": 2, "queued": 3})
    assert len(engine.driving) == 2
    gate.release()
    await running
    assert agenda.board.tally == {"approved": 5}


@pytest.mark.parametrize("stay", [True, False], ids=["in an idle dashboard", "while others run"])
async def test_a_waiting_item_starts_once_its_dependency_is_resolved_elsewhere(engine, server, path, stay):
    server.script("security", on("schema", REFUSAL))
    server.script("coder", on("slow", Hold(vote())))
    write_agenda(path, {"id": "schema", "output": "decisions.md"}, ROLLOUT, *([] if stay else ["slow"]))
    agenda, output = await open_agenda(engine, path), path.with_name("decisions.md")
    agenda.run(stay=stay)
    await until(lambda: states(agenda)["schema"] == "incomplete" and output.exists())
    assert "Incomplete" in output.read_text() and states(agenda)["rollout"] == "waiting"
    await until(lambda: is_being_run(engine.home, path) != stay)

    async with connect() as other:
        (failed,) = await agenda.failed_questions()
        await other.send(failed.discussion, commands.AnswerByHand(failed.id, "Checked.", "SUPPORT"))
        await other.wait(failed.discussion)
    await until(lambda: agenda.board.counts["approved"] == 2)
    await agenda.stop()

    assert output.read_text().count("allheard begin") == output.read_text().count("**Approved") == 2


async def test_a_run_retries_what_is_incomplete_behind_one_probe(engine, server, path):
    server.script("security", QUOTA)
    write_agenda(path, "schema", ROLLOUT, *"abcde", parallel=1)
    assert (await run(engine, path)).board.tally == {"incomplete": 6, "waiting": 1}
    assert len(server.calls("security")) == 2  # The failure that opened the breaker, and the probe.
    assert (await run(engine, path)).board.tally == {"incomplete": 6, "waiting": 1}
    assert len(server.calls("security")) == 3

    server.script("security", vote())
    assert (await run(engine, path)).board.tally == {"approved": 7}
    assert len(server.calls("coder")) == len(server.calls("architect")) == 7


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_goes_on_where_it_stopped(panel, server, path, ending):
    server.script("security", vote(), Hold(vote()), vote())
    write_agenda(path, "schema", ROLLOUT, {"id": "last", "after": ["rollout"]})
    with started("agenda", path) as process:
        server.wait_for_calls("security", 2)
        process.send_signal(ending)
        assert finish(process).code == (130 if ending == signal.SIGINT else -signal.SIGKILL)

    assert allheard("agenda", path).code == 0
    assert asked(server) == ["schema", "rollout", "last"]


async def test_a_second_run_follows_the_first_and_takes_over_when_it_ends(panel, server, path):
    server.script("security", Hold(vote()), vote())
    write_agenda(path, *"abc", parallel=1)
    async with connect() as second_engine:
        async with connect() as first_engine:
            first = await open_agenda(first_engine, path)
            first.run()
            await server.until_called("security")
            second = await open_agenda(second_engine, path)
            following = second.run()
            await asyncio.sleep(0.05)
            assert second.runs_elsewhere and second.board.tally == {"running": 1, "queued": 2}
            await first.stop()
        await following
    assert (second.board.tally, sorted(asked(server))) == ({"approved": 3}, [*"abc"])


def test_a_cycle_is_split_and_the_log_and_the_report_say_so(panel, server, path, home):
    write_agenda(path, {"id": "schema", "after": ["rollout"], "output": "decisions.md"}, ROLLOUT)

    result = allheard("agenda", path, "--json")

    assert [(each["item"], each["draft"]) for each in result.json] == [
        ("schema", True),
        ("rollout", False),
        ("schema", False),
    ]
    assert "Question: Draft: Question schema?" in server.calls("architect")[1].prompt
    assert "Question: Question rollout?" in server.calls("architect")[2].prompt
    assert "circular_dependency (schema -> rollout -> schema)" in (home / "recovery.log").read_text()
    report = path.with_name("decisions.md").read_text()
    assert (report.count("allheard begin"), report.count("was split into steps")) == (2, 2)
    assert len(allheard("list", "--json").json) == 3


async def test_an_item_whose_file_goes_meanwhile_fails_alone(engine, server, path):
    path.with_name("jobs.sql").write_text("One.")
    agenda = await open_agenda(engine, write_agenda(path, {"id": "big", "files": ["jobs.sql"]}, "a" * 20))
    path.with_name("jobs.sql").unlink()
    await agenda.run()
    assert agenda.board.tally == {"approved": 1, "failed": 1}
    assert "item 'big': Cannot read jobs.sql" in engine.notices[0]


def test_a_locked_output_gets_three_retries_and_the_next_run_writes_it(
    panel, server, path, home, monkeypatch
):
    monkeypatch.setattr(agenda_file, "LOCK_PATIENCE", 0.001)
    lock = FileLock(agenda_file.own_file(Home.locate(), path.parent, ".output"))
    assert lock.acquire()
    result = allheard("agenda", write_agenda(path, "schema", ROLLOUT))
    lock.release()

    assert result.code == 1 and "another process holds its lock" in result.err
    assert (home / "recovery.log").read_text().count("retry_with_lock") == 3
    assert (allheard("agenda", path).code, len(server.calls())) == (0, 8)
    assert "Question rollout?" in path.with_name("decisions.md").read_text()


async def test_items_that_share_a_file_do_not_each_rewrite_it(engine, path, monkeypatch):
    writes = []
    monkeypatch.setattr(agenda_outputs, "_BYTES_PER_SECOND", 1)
    real = agenda_outputs.write_sections
    monkeypatch.setattr(agenda_outputs, "write_sections", lambda *given: writes.append(1) or real(*given))
    (linked := path.with_name("real.md")).write_text("# Mine\n")
    path.with_name("out.md").symlink_to(linked)

    await run(
        engine, write_agenda(path, *({"id": name, "output": "out.md"} for name in "abcdef"), parallel=1)
    )

    assert (len(writes), linked.read_text().count("allheard begin")) == (2, 6)


def test_a_terminal_gets_a_moving_bar(panel, server, path):
    server.script("security", vote(), gate := Hold(vote()))
    with on_terminal("agenda", write_agenda(path, "[/schema]", "b", parallel=1), "--plain") as terminal:
        terminal.wait_for(r"━.* 1/2 .*1 approved, 1 running")
        gate.release()
        assert terminal.wait() == 0
    assert "[/schema] (" in terminal.text


def test_a_terminal_gets_the_dashboard_and_quitting_prints_the_result(panel, server, path):
    with on_terminal("agenda", write_agenda(path, "schema", ROLLOUT)) as terminal:
        terminal.wait_for("✓ 2 approved")
        terminal.type("q")
        assert terminal.wait() == 0
    assert "2 approved." in terminal.text and "this machine" in terminal.text
    assert "Question rollout?" in path.with_name("decisions.md").read_text()


def test_another_projects_verdict_counts_only_if_it_is_the_same_panels(home, panel, server, tmp_path):
    def project(name, **changes):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        panel(**changes)
        shutil.copy(home / "config.toml", folder / "panel.toml")
        plan = write_agenda(folder / "plan.toml", "schema", ROLLOUT)
        return allheard("agenda", plan, "--config", folder / "panel.toml", "--json")

    server.script("stern", vote("OBJECTION"))
    stern = {"experts": {"security": {"model": "work/stern"}}}
    first = project("first")
    assert (first.code, project("second", **stern).code) == (0, 3)

    calls = len(server.calls())
    assert project("clone").json == project("first", **stern).json == first.json
    assert (project("second").code, len(server.calls())) == (3, calls)


async def test_an_item_that_the_first_release_finished_is_not_asked_again(engine, panel, path, home):
    write_agenda(path, {"id": "schema", "rounds": 2, "budget": 9})
    key = "agenda:3a95d4712972:59e237bdee3610c026d467743c325d52"
    name = await engine.start(Brief("Question schema?"), key=key)
    await engine.wait(name)

    assert (await open_agenda(engine, path)).board.rows[0].standing.discussion == name
    async with connect(config=shutil.copy(home / "config.toml", path.with_name("other.toml"))) as other:
        assert states(await open_agenda(other, path)) == {"schema": "queued"}


async def test_no_proposal_is_carried_to_the_providers_of_another_settings_file(home, panel, server, path):
    server.script("architect", PROPOSAL.replace("Move", "Privately move"), PROPOSAL)
    async with connect(config=shutil.copy(home / "config.toml", path.with_name("private.toml"))) as engine:
        await run(engine, write_agenda(path, "schema"))
    panel(experts={"coder": {"model": "work/cloud"}})

    async with connect() as engine:
        await run(engine, write_agenda(path, "schema", ROLLOUT))

    assert ["Privately" in call.prompt for call in server.calls("cloud")] == [False, False]


async def test_an_item_is_asked_again_when_a_file_that_was_accepted_unread_changes(engine, path):
    subprocess.run(["git", "init", "-q", path.parent], check=True)
    path.with_name("notes.md").write_text("Notes.")
    (program := path.with_name("tool.bin")).write_bytes(bytes(99))
    await run(engine, write_agenda(path, {"id": "all", "diff": "", "accept_unread": True}))

    assert states(await open_agenda(engine, path)) == {"all": "approved"}
    program.write_bytes(bytes(98) + b"!")
    assert states(await open_agenda(engine, path)) == {"all": "queued"}
