"""The examples on the pages for scripts, CI and agents, taken from the pages and run."""

import json
import re
import subprocess

import pytest

from tests.support.command import allheard
from tests.support.model_server import case, vote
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


@pytest.mark.parametrize(
    ("reply", "code", "opening"),
    [
        (vote(), 0, "Approved"),
        (vote("OBJECTION"), 3, "No consensus"),
        (case("openai-insufficient-quota"), 4, "Incomplete"),
    ],
    ids=["approved", "rejected", "incomplete"],
)
def test_the_ci_gate_passes_only_an_approved_change(server, project, monkeypatch, reply, code, opening):
    (settings,), (script,), (workflow,) = (blocks("ci.md", language) for language in ("toml", "sh", "yaml"))
    (project / "ci").mkdir()
    (project / "ci/allheard.toml").write_text(
        settings.replace("https://llm.example.com/v1", server.base_url())
    )
    (project / "ci/review.sh").write_text(script)
    commit = "git add . && git -c user.name=test -c user.email=test@example.com commit -qm change"
    history = (
        f"git init -q && {commit} && git branch origin/main && echo 'DROP TABLE jobs;' > x.sql && {commit}"
    )
    subprocess.run(["sh", "-c", history], check=True)
    server.script("big", reply)
    for name, value in {
        "WORK_KEY": "dummy-key",
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": "out",
    }.items():
        monkeypatch.setenv(name, value)

    codes = [subprocess.run(["sh", "-c", step]).returncode for step in re.findall(r"run: (.*)", workflow)]

    assert codes == [code, 0]
    assert "1+ DROP TABLE jobs;" in server.calls()[0].prompt
    assert opening in (project / "out").read_text()
