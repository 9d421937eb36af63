"""E003 and E301 to E304."""

import os
import resource

import pytest

from allheard.core import as_json, connect, verdict_of
from allheard.core.reports.render import render
from tests.support.command import allheard
from tests.support.model_server import Answer, vote


async def ask(**options):
    async with connect() as engine:
        return await engine.ask("Is the queue sound?", **options)


@pytest.mark.parametrize("command", ["show", "retry", "answer", "skip", "decide", "import", "agenda"])
def test_e003_a_missing_argument_shows_the_usage(command):
    result = allheard(command)
    assert result.code == 2
    assert f"Usage: allheard {command}" in result.err
    assert "E003" in result.err


async def test_e301_a_program_that_cannot_start_is_tried_once_more(panel, told):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)

    async def leave_three_files_to_open(request):
        free = [os.dup(1) for _ in range(3)]
        for descriptor in free:
            os.close(descriptor)
        resource.setrlimit(resource.RLIMIT_NOFILE, (free[-1] + 1, limits[1]))
        return "Move it."

    panel(
        ("architect", "coder"),
        experts={"architect": {"model": "own/lead"}, "coder": {"model": "script/any"}},
        more='[providers.script]\nkind = "command"\ncommand = ["cat"]\n'
        "[recovery]\nfinal = false\nround_end = false",
    )
    async with connect(providers={"own": leave_three_files_to_open}) as engine:
        try:
            discussion = await engine.ask("Is the queue sound?")
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert discussion.task("1.coder").calls == 2
    assert as_json(discussion)["failed_questions"][0]["kind"] == "spawn_failed"
    assert "R1 coder is missing" in told(discussion, "E301")[0]


async def test_e302_an_endless_answer_is_stopped_kept_and_no_vote(panel, server, told):
    panel(limits={"turn": 1.5})
    server.script("coder", Answer(vote(text="So far, so good."), end="hang"))
    discussion = await ask()
    assert (len(server.calls("coder")), verdict_of(discussion).missing) == (1, ("coder",))
    assert "limit for one turn" in told(discussion, "E302")[0]
    assert "So far, so good." in render(discussion, "md", full=True)


async def test_e303_the_last_round_ends_with_what_there_is(panel, server, told):
    server.script("coder", vote("OBJECTION"))
    discussion = await ask(rounds=2)
    assert (len(server.calls("architect")), verdict_of(discussion).decision) == (2, "rejected")
    assert told(discussion, "E303") == ["The panel did not agree within 2 rounds."]


def test_e304_a_missing_folder_is_made_and_an_unwritable_one_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("ALLHEARD_HOME", str(tmp_path / "new" / "home"))
    assert allheard("list").code == 0
    assert (tmp_path / "new" / "home" / "allheard.db").exists()

    (tmp_path / "file").touch()
    monkeypatch.setenv("ALLHEARD_HOME", str(tmp_path / "file" / "home"))
    result = allheard("list")
    assert result.code == 1
    assert "E304" in result.err
    assert str(tmp_path / "file") in result.err
