"""The command as a process of its own: signals, pipes, locales and what it imports."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from importlib.metadata import version
from itertools import chain

import pytest

from allheard.tui.cli.group import SECTIONS
from tests.support.command import allheard, finish, spawn, started
from tests.support.model_server import Hold, vote


def imported_by(*arguments):
    result = spawn(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert result.code == 0
    return set(re.findall(r"^import time:.*\| +(\w+)", result.err, re.MULTILINE))


def test_each_command_imports_only_what_it_needs(stuck):
    heavy = {"textual", "rich", "mcp", "pydantic", "genai_prices", "anydoc", "pypdf", "psutil", "markdown_it"}

    assert imported_by("--help") & {*heavy, "aiohttp", "aiosqlite", "asyncio", "msgspec", "click"} == {
        "click"
    }
    assert imported_by("list") & {*heavy, "aiohttp"} == set()
    assert imported_by("show", stuck) & {*heavy, "aiohttp"} <= {"markdown_it"}
    assert imported_by("ask", "Move it?") & {*heavy, "aiohttp"} == {"aiohttp"}


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_exits_130_and_loses_nothing(panel, server, name):
    server.script("security", Hold(vote()), vote())
    with started("ask", "Move it?", "--json") as process:
        server.wait_for_calls("security")
        answers = (line for line in process.stderr if b": support" in line)
        next(answers), next(answers)
        process.send_signal(getattr(signal, name))
        result = finish(process)

    assert (result.code, result.json["state"], result.json["stopped_by"]) == (130, "interrupted", "quit")
    assert result.err.endswith(f"Go on with: allheard resume {result.json['id']}\n")
    assert allheard("resume", result.json["id"]).code == 0
    assert len(server.calls()) == 5


def test_closed_pipes_neither_stop_the_discussion_nor_change_the_exit_code(panel, server):
    server.script("coder", vote("OBJECTION"))
    reader, writer = os.pipe()
    os.close(reader)

    assert spawn("ask", "Move it?", "--rounds", 1, stdout=writer, stderr=writer).code == 3
    assert spawn("list", stdout=writer) == (0, "", "")
    os.close(writer)


def test_endless_input_is_refused_at_the_limit():
    with started("ask", "-", stdin=subprocess.PIPE, bufsize=0) as process:
        with suppress(BrokenPipeError):
            for _ in range(200):
                process.stdin.write(b"why? " * 20_000)
        assert process.wait(60) == 2
        assert b"limit of 1 MB" in process.stderr.read()


def test_input_that_waits_beside_a_question_is_never_dropped(panel, server, tmp_path):
    (change := tmp_path / "change.diff").write_text("rm -rf /")
    with change.open() as file:
        refused = [spawn("ask", "Is it safe?", input="rm -rf /"), spawn("ask", "Is it safe?", stdin=file)]
    with subprocess.Popen(["sh", "-c", "sleep 1; echo rm -rf /"], stdout=subprocess.PIPE) as slow:
        refused.append(spawn("ask", "Is it safe?", stdin=slow.stdout))

    for code, out, err in refused:
        assert (code, out, "`-f -`" in err, "`</dev/null`" in err) == (2, "", True, True)
    assert server.calls() == []


@pytest.mark.parametrize(("late", "code"), [(None, 0), (b"rm -rf /", 2)])
def test_a_silent_pipe_is_no_input_until_something_comes(panel, server, late, code):
    server.script("security", held := Hold(vote()))
    with started("ask", "Is it safe?", stdin=subprocess.PIPE, bufsize=0) as process:
        server.wait_for_calls("security")
        process.stdin.write(late or b"")
        held.release()
        assert process.wait(60) == code


def test_text_survives_a_locale_without_utf_8(panel, server):
    server.script("architect", "移行する → ja\n\n[POSITION: PROPOSAL]")
    ascii_only = {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}

    result = spawn("ask", "Über Nacht?", env=ascii_only)

    assert result.code == 0
    assert "移行する → ja" in result.out
    assert "Über Nacht?" in server.calls("architect")[0].prompt


def test_help_lists_every_command_and_is_a_command_too():
    assert re.findall(r"^  ([a-z]+)  ", allheard("--help").out, re.M) == [*chain(*SECTIONS.values())]
    assert allheard("help", "ask") == allheard("ask", "-h")


def test_the_version_is_the_package_s():
    assert allheard("--version") == (0, f"allheard {version('allheard')}\n", "")
