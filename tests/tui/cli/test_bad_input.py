"""Bad input is one sentence and exit 2, with nothing stored or sent."""

import pytest

from allheard.core.engine.history import History
from allheard.core.limits import QUESTION_BYTES
from tests.support.command import allheard

KEY = "sk-proj-Abc123def456ghi789jkl012mno"


def assert_refused(result, words):
    assert (result.code, result.out) == (2, "")
    assert result.err.startswith("Error: ")
    assert result.err.count("\n") == 1
    assert words in result.err


def test_what_cannot_start_is_not_stored(panel, server, tmp_path):
    (empty := tmp_path / "empty.md").write_text(" \n")
    (binary := tmp_path / "notes.md").write_bytes(b"\0\1\2")
    cases = {
        ("ask", ""): "The question is empty",
        ("ask", " \x1b "): "The question is empty",
        ("ask", "-"): "The question is empty",
        ("ask", "x" * (QUESTION_BYTES + 1)): "limit of 1 MB",
        ("ask", "move", "it"): "in quotes",
        ("ask", empty): "is a file, not a question",
        ("ask", "Q", "--panel", "defualt"): "Did you mean 'default'?",
        ("ask", "Q", "--type", "reserch"): "Did you mean 'research'?",
        ("ask", "Q", "--rounds", 11): "from 1 to 10",
        ("ask", "Q", "--rounds", "many"): "--rounds",
        ("ask", "Q", "--budget", "nan"): "budget",
        ("ask", "Q", "--deadline", -1): "deadline",
        ("ask", "Q", "-m", "work/a"): "at least two",
        ("ask", "Q", "-m", "wrok/a", "-m", "work/b"): "Did you mean 'work'?",
        ("ask", "Q", "-m", "work/a", "-m", "work/b", "--panel", "default"): "not both",
        ("ask", "Q", "-f", tmp_path / "gone.md"): "gone.md",
        ("ask", "Q", "--url", "notes.md"): "https://",
        ("ask", "Q", "--tool", "nowhere:search={}"): "nowhere",
        ("ask", "Q", "--follows", "zzzz"): "zzzz",
        ("ask", "Q", "--jsno"): "--json",
        ("ask", "Q", "--config", tmp_path / "gone.toml"): "gone.toml",
        ("review", tmp_path / "gone.md"): "gone.md",
        ("review", tmp_path): "is a folder",
        ("review", empty): "empty.md is empty",
        ("review", binary): "not text",
        ("review", "-", "--rounds", 2): "--rounds",
        ("aks",): "Did you mean 'ask'?",
        ("Move the queue?",): "allheard ask",
        ("errors", "E999"): "E999",
        ("list", "--limit", -1): "--limit",
    }
    for arguments, words in cases.items():
        assert_refused(allheard(*arguments), words)

    assert allheard("list", "--json").json == []
    assert server.calls() == []


def test_what_cannot_act_changes_nothing(stuck, tmp_path, home):
    turn, before = f"{stuck}.1.security", allheard("show", stuck, "--json").json
    cases = {
        **{
            (command, f"{stuck}x"): f"Did you mean '{stuck}'?"
            for command in ("show", "resume", "continue", "retry", "delete")
        },
        ("show", "\udcff"): "not UTF-8",
        ("retry", f"{stuck}.1.securty"): f"Did you mean '{turn}'?",
        ("retry", f"{stuck}."): "Unknown turn",
        ("retry", turn, "--with", "nobody"): "Unknown expert",
        ("retry", f"{stuck}.1.coder"): "already answered",
        ("answer", stuck, "--position", "support"): "is not a turn",
        ("answer", turn, "--position", "suport"): "Did you mean 'SUPPORT'?",
        ("answer", turn, "--text", "Fine."): "needs a position",
        ("skip", turn, "--undo"): "not skipped",
        ("decide", stuck, "maybe"): "'accept', 'reject'",
        ("resume", stuck, "--budget", -1): "budget",
        ("show", stuck, "--format", "pdf"): "'md', 'html', 'adr'",
        ("show", stuck, "--format", "html", "--json"): "not both",
        ("show", stuck, "-o", tmp_path / "gone" / "report.md"): "Check the path",
        ("show", stuck, "-o", home / "allheard.db"): "own files",
    }
    for arguments, words in cases.items():
        assert_refused(allheard(*arguments), words)

    assert allheard("show", stuck, "--json").json == before


@pytest.mark.parametrize(
    "arguments", ["", "ask", "review", "show", "answer k3f9.1.coder", "decide k3f9", "import"]
)
def test_missing_arguments_show_the_usage(arguments):
    code, out, err = allheard(*arguments.split())

    assert (code, out) == (2, "")
    assert err.startswith(f"Usage: allheard {arguments.partition(' ')[0]}")
    assert "Error: E003: Missing" in err


def test_without_a_panel_the_command_to_use_is_named():
    assert_refused(allheard("ask", "Move it?"), "allheard init")


def test_broken_settings_are_named_with_their_line(home):
    (home / "config.toml").write_text("[limits]\n\nbugdet = 2\n")

    assert_refused(allheard("ask", "Move it?"), "line 3")


def test_a_key_typed_in_the_wrong_place_is_not_repeated(panel):
    result = allheard("ask", "Q", "--rounds", KEY)

    assert_refused(result, "[redacted]")
    assert KEY not in result.err


def test_an_unexpected_exception_is_one_redacted_line(home, server, monkeypatch):
    (home / "config.toml").write_text(server.toml(api_key_env="WORK_KEY"))
    monkeypatch.setenv("WORK_KEY", "a-plain-secret-77")

    async def broken(*_):
        raise RuntimeError("sent a-plain-secret-77\nand failed")

    monkeypatch.setattr(History, "inbox", broken)
    code, out, err = allheard("inbox")

    assert (code, out, err.count("\n")) == (1, "", 1)
    assert "Unexpected RuntimeError" in err
    assert "sent [redacted] and failed" in err


def test_retrying_a_discussion_with_nothing_open_exits_by_its_verdict(panel, server):
    result = allheard("retry", allheard("ask", "Move it?", "--json").json["id"], "--json")
    assert (result.code, result.json["verdict"]["decision"], len(server.calls())) == (0, "approved", 4)
    assert "Nothing is waiting" in result.err


def test_a_key_file_is_not_reviewed(panel, server, tmp_path):
    (secrets := tmp_path / ".env").write_text("DB_PASSWORD=hunter2")
    assert_refused(allheard("review", secrets), "never sent")
    assert_refused(allheard("review", "-", input="\u200b"), "is empty")
    assert server.calls() == []


def test_a_misspelt_critical_role_is_refused(panel):
    panel(more='[types.general]\ncritical_roles = ["secruity"]')
    assert_refused(allheard("ask", "Move it?"), "Did you mean 'security'")
