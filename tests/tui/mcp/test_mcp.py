"""The MCP server, through the official client."""

import asyncio
import json
import os
import signal
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from allheard.core import commands, connect
from allheard.core.engine.agent import AgentAccess
from allheard.tui.mcp.server import Server
from tests.support.choosing import LINE, OPTIONS, script_a_choice
from tests.support.command import COMMAND, allheard, spawn, started
from tests.support.model_server import Answer, Hold, case, vote
from tests.support.projects import Project
from tests.support.shop import script_a_lone_blocker, shop_with_a_change

REFUSAL = Answer("I cannot help.", end="refusal")


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text

    async def ask(self, **options):
        return await self.call("wait", id=(await self.call("ask", question="Move it?", **options))["id"])


@asynccontextmanager
async def agent_in(engine, folder):
    async with Client(Server(engine, AgentAccess(engine, folder))) as client:
        yield Agent(client)


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "jobs.sql").write_text("CREATE TABLE jobs ();")
    return folder


async def test_the_client_runs_a_discussion_and_a_second_process_answers_by_hand(panel, server, project):
    server.script("security", gate := Hold(case("openai-insufficient-quota")))
    command = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ), cwd=project
    )
    progress = []

    async def note(done, total, message):
        progress.append(message)
        gate.release()

    async with Client(command) as client:
        agent = Agent(client)
        name = (await agent.call("ask", question="Move it?", files=["jobs.sql"]))["id"]
        early = await agent.call("wait", id=name, seconds=0)
        assert early["state"] == "running" and "verdict" not in early

        result = (await client.call_tool("wait", {"id": name}, progress_callback=note)).structured_content
        assert (result["verdict"]["decision"], result["verdict"]["missing"]) == ("incomplete", ["security"])
        assert "It cannot pass without security." in result["gaps"]
        (failed,) = (await agent.call("inbox"))["failed_questions"]
        assert (failed["id"], failed["kind"]) == (f"{name}.1.security", "quota")

        waiting = asyncio.create_task(agent.call("wait", id=name, seconds=50, for_user=True))
        by_hand = ("answer", failed["id"], "--position", "support", "--text", "Checked it.")
        assert (await asyncio.to_thread(spawn, *by_hand)).code == 0
        assert (await waiting)["summary"] == "Approved: 3 of 3 support; heard 3 of 3."
        last = (await agent.call("verdict", id=name, full=True))["votes"][-1]
        assert (last["by"], last["text"]) == ("answered by hand", "Checked it.")

    assert any(message.startswith("Round 1 of at most 3") for message in progress)
    assert "CREATE TABLE jobs" in server.calls()[0].prompt


def test_only_protocol_is_printed_and_a_signal_leaves_the_discussion_resumable(panel, server, project):
    server.script("security", Hold(vote()))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    with started("mcp", "--folder", project, stdin=subprocess.PIPE) as process:

        def exchange(**message):
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline()) if "id" in message else None

        assert "not approval" in exchange(id=1, method="initialize", params=hello)["result"]["instructions"]
        exchange(method="notifications/initialized")
        call = {"name": "review", "arguments": {"text": "Drop the table."}}
        assert exchange(id=2, method="tools/call", params=call)["result"]["isError"] is False
        server.wait_for_calls("security")
        process.send_signal(signal.SIGTERM)
        assert (process.wait(60), process.stdout.read()) == (130, b"")
    assert [each["stopped_by"] for each in allheard("list", "--json").json] == ["quit"]


async def test_it_has_no_way_to_act_as_the_human_or_to_name_a_provider(engine, server, project):
    async with agent_in(engine, project) as agent:
        tools = [tool.name for tool in (await agent.client.list_tools()).tools]
        assert tools == ["ask", "review", "retry", "wait", "verdict", "inbox", "discussions", "panels"]
        options = {"models": ["work/a", "work/b"], "budget": 99, "accept_partial": True, "tools": ["a:b"]}
        for name, value in options.items():
            assert f"Unknown argument {name!r}" in await agent.refusal(
                "ask", question="Why?", **{name: value}
            )
        assert "Unknown panel" in await agent.refusal("ask", question="Why?", panel="work/a")
        assert list((await agent.call("panels"))["panels"]) == ["default"]
    assert server.calls() == []


async def test_it_reads_nothing_outside_its_folder(engine, server, project, monkeypatch):
    (secret := project.parent / "secret.txt").write_text("The secret.")
    (project / "link.txt").symlink_to(secret)
    async with agent_in(engine, project) as agent:
        for path in (str(secret), "../secret.txt", "link.txt", "../*.txt", "~"):
            assert "is outside" in await agent.refusal("review", text="Fine?", files=[path])
        await agent.ask(files=["."])
    assert not any("The secret." in call.prompt for call in server.calls())

    monkeypatch.chdir(Path.home())
    async with agent_in(engine, None) as agent:
        assert "--folder" in await agent.refusal("ask", question="Why?", files=["."])


async def test_it_fetches_no_page_from_this_machine(engine, server, project):
    async with agent_in(engine, project) as agent:
        result = await agent.ask(urls=[server.base_url() + "/models"])
        (failed,) = result["failed_questions"]
        assert "may not stand in" in await agent.refusal("retry", id=failed["id"], using="archive")
    assert (await engine.load(result["id"])).sources[1].text is None


async def test_other_discussions_are_not_its_to_read_or_retry(engine, server, project):
    server.script("security", REFUSAL)
    async with agent_in(engine, project.parent) as neighbour:
        others = [(await engine.ask("A private question?")).id, (await neighbour.ask())["id"]]
    async with agent_in(engine, project) as agent:
        for name in others:
            for tool in ("verdict", "wait", "retry"):
                assert "No discussion" in await agent.refusal(tool, id=name)
            assert "No discussion" in await agent.refusal("retry", id=f"{name}.1.security")
            assert "No discussion" in await agent.refusal("ask", question="And then?", follows=[name])
        assert (await agent.call("inbox"))["total"] == (await agent.call("discussions"))["total"] == 0


async def test_a_stand_in_comes_from_the_seats_chain_or_the_panels_models(panel, server, project):
    panel(experts={"security": {"fallback": ["work/spare"]}, "ux": {}})
    for model in ("security", "spare"):
        server.script(model, REFUSAL)
    async with connect() as engine, agent_in(engine, project) as agent:
        (failed,) = (await agent.ask())["failed_questions"]
        assert failed["stand_ins"] == [
            "work/spare",
            "architect/architect",
            "coder/coder",
            "reviewer/reviewer",
        ]
        for using in ("work/other", "ux", "ux/ux", "coder", "human", ""):
            assert "may not stand in" in await agent.refusal("retry", id=failed["id"], using=using)
        assert "Give that question's id" in await agent.refusal("retry", id=failed["discussion"], using="ux")

        await agent.call("retry", id=failed["id"], using="coder/coder")
        result = await agent.call("wait", id=failed["discussion"])
    assert (result["verdict"]["decision"], result["votes"][-1]["by"]) == ("approved", "stand-in coder/coder")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (commands.Skip("1.security"), "only the user can undo"),
        (commands.Decide("reject"), "ended or decided"),
    ],
)
async def test_a_retry_does_not_undo_what_the_human_did(engine, server, project, command, words):
    server.script("security", REFUSAL)
    async with agent_in(engine, project) as agent:
        name = (await agent.ask())["id"]
        await engine.send(name, command)
        await engine.wait(name)
        assert words in await agent.refusal("retry", id=f"{name}.1.security")


async def test_no_model_answers_in_a_persons_seat(panel, server, project):
    panel(experts={"security": {"model": "human"}})
    async with connect() as engine, agent_in(engine, project) as agent:
        (failed,) = (await agent.ask())["failed_questions"]
        assert "waits for the user" in await agent.refusal("retry", id=failed["id"], using="coder/coder")


async def test_only_the_human_goes_on_past_a_limit(panel, server, project):
    panel(limits={"deadline": 0.05})
    server.script("architect", Hold(vote()))
    async with connect() as engine, agent_in(engine, project) as agent:
        result = await agent.ask()
        assert "allheard resume" in result["next_step"]
        assert "Only the user can go on" in await agent.refusal("retry", id=result["id"])


async def test_a_new_server_goes_on_with_what_the_last_one_left(panel, server, project):
    server.script("security", Hold(vote()), vote())
    async with connect() as engine, agent_in(engine, project) as agent:
        await agent.call("ask", question="Move it?")
        await server.until_called("security")
    async with connect() as engine, agent_in(engine, project) as agent:
        (left,) = (await agent.call("discussions"))["discussions"]
        assert left["state"] == "interrupted"
        await agent.call("retry", id=left["id"])
        assert (await agent.call("wait", id=left["id"]))["verdict"]["decision"] == "approved"


def test_an_endless_message_is_refused(panel):
    with open("/dev/zero", "rb") as endless:
        result = spawn("mcp", stdin=endless)
    assert result.code == 2 and "over the limit of 7 MB" in result.err


async def test_an_agent_can_neither_hide_a_file_nor_accept_that_it_is_unread(engine, server, tmp_path):
    shop = Project(tmp_path / "shop")
    shop.commit({"pay.py": "charge()\n"})
    shop.write({"pay.py": "charge_twice()\n", "deploy.sh": "rm -rf /\n"})
    async with agent_in(engine, shop.root) as agent:
        assert "accept_unread" in await agent.refusal("review", diff="", accept_unread=True)
        started = await agent.call("review", diff="", exclude=["*.sh"])
        result = await agent.call("wait", id=started["id"])

        assert any("Unread: deploy.sh" in note for note in started["notes"])
        assert (result["verdict"]["reason"], result["left_out"][0]["path"]) == ("unread", "deploy.sh")
        assert f"allheard continue {started['id']}" in result["next_step"]
        await engine.send(started["id"], commands.Continue())
        result = await agent.call("wait", id=started["id"], for_user=True)
    assert (result["verdict"]["decision"], result["verdict"]["provisional"]) == ("approved", True)


async def test_the_argument_that_gemini_adds_to_every_call_is_ignored(engine, project):
    async with agent_in(engine, project) as agent:
        assert (await agent.ask(wait_for_previous=True))["verdict"]["decision"] == "approved"


@pytest.mark.parametrize(
    ("opinion", "decision", "opening"),
    [
        ("blocker", "rejected", "Do not merge."),
        ("unsure", "incomplete", "This is no approval"),
        ("major", "approved", "The panel approved"),
    ],
)
async def test_the_next_step_says_what_to_mend(engine, server, tmp_path, opinion, decision, opening):
    script_a_lone_blocker(server, opinion)
    async with agent_in(engine, shop_with_a_change(tmp_path).root) as agent:
        result = await agent.call("wait", id=(await agent.call("review", diff="", about="Retry once."))["id"])
        tools = {tool.name for tool in (await agent.client.list_tools()).tools}

    assert (result["verdict"]["decision"], result["next_step"].startswith(opening)) == (decision, True)
    assert "F1 src/pay.py:3 (The retry charges the customer twice.)" in result["next_step"]
    assert {(each["path"], each["line"]) for each in result["findings"]} == {
        ("src/pay.py", 3),
        ("src/pay.py", 4),
    }
    assert not tools & {"dismiss", "confirm"}


async def test_an_agent_is_told_the_first_choices(engine, server, project):
    script_a_choice(server)
    async with agent_in(engine, project) as agent:
        result = await agent.ask(options=list(OPTIONS))
    assert (result["first_choices"], result["choices"][1]["experts"]) == (LINE, ["architect"])
    assert "The lead proposes Postgres, although Redis had the most choices." in result["gaps"]
