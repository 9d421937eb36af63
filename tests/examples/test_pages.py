"""The examples on the pages for scripts, CI and agents, taken from the pages and run."""

import json
import re

import pytest

from tests.support.command import allheard
from tests.support.paths import ROOT


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def programs(page):
    """Each with what the page says that it prints."""
    pairs = zip(blocks(page, "python"), blocks(page, "text"), strict=True)
    return [pytest.param(*pair, id=f"{page}-{number}") for number, pair in enumerate(pairs, 1)]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("program", "printed"), [*programs("python.md"), *programs("mcp.md")])
def test_a_program_prints_what_the_page_says(panel, capfd, program, printed):
    exec(program, {})
    # Voters answer in any order.
    assert sorted(capfd.readouterr().out.splitlines()) == sorted(printed.splitlines())


def test_the_mcp_settings_name_options_that_exist():
    (settings,) = map(json.loads, blocks("mcp.md", "json"))
    result = allheard(*settings["mcpServers"]["allheard"]["args"])
    assert "'/path/to/project' does not exist" in result.err


def test_the_agenda_runs(panel, server, project):
    (agenda,), (commands,) = blocks("agendas.md", "toml"), blocks("agendas.md", "sh")
    (project / "plan.toml").write_text(agenda)
    (project / "db").mkdir()
    (project / "db" / "jobs.sql").write_text("CREATE TABLE jobs ();")

    calls = []
    for line in commands.splitlines():
        result = allheard(*line.partition("#")[0].split()[1:])
        calls.append((result.code, len(server.calls())))

    assert calls == [(0, 0), (0, 8), (0, 8)]
    assert [each["item"] for each in result.json] == ["schema", "rollout"]
    assert (project / "decisions.md").read_text().count("allheard begin") == 2
