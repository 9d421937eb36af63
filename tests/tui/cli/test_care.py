"""`init`, `doctor`, `errors` and shell completion."""

from unittest.mock import patch

import pytest
from click.shell_completion import ShellComplete

from allheard.core.settings.presets import PRESETS
from allheard.tui.cli.group import allheard as group
from tests.support.command import allheard, spawn
from tests.support.model_server import case


@pytest.fixture
def only_our_server(server):
    """Discovery looks at the loopback server, and at no port of the machine's."""
    server.models = ["qwen3", "gemma3"]
    with patch.dict(PRESETS, {"lmstudio": server.settings(billing="free")}, clear=True):
        yield


def test_init_writes_a_panel_that_works_and_calls_no_model(only_our_server, server, home):
    result = allheard("init", "--json")

    assert (result.code, result.json["config"]) == (0, str(home / "config.toml"))
    assert set(result.json["panel"].values()) == {"lmstudio/qwen3", "lmstudio/gemma3"}
    assert server.calls() == []
    assert allheard("review", "-", input="Drop it.").code == 0


def test_init_replaces_a_file_only_when_forced_and_keeps_it(only_our_server, home):
    (settings := home / "config.toml").write_text("[experts\n")

    refused = allheard("init", "--yes")
    assert (refused.code, settings.read_text()) == (2, "[experts\n")
    assert "--force" in refused.err

    forced = allheard("init", "--force")
    assert forced.code == 0
    assert "ready    lmstudio" in forced.out
    assert (home / "config.toml.old").read_text() == "[experts\n"


def test_init_writes_nothing_when_nothing_can_answer(only_our_server, server, tmp_path):
    server.models = []

    result = allheard("init", "--config", tmp_path / "new.toml")

    assert (result.code, list(tmp_path.iterdir())) == (1, [])
    assert "allheard drill" in result.err


def test_doctor_exits_1_on_a_failed_check(panel, server):
    assert allheard("doctor")[:1] == (0,)
    server.script("security", case("openai-insufficient-quota"))

    plain, result = allheard("doctor"), allheard("doctor", "--json")

    assert (plain.code, result.code, result.json["ok"]) == (1, 1, False)
    assert "FAILED  security" in plain.out
    assert [check["name"] for check in result.json["checks"] if not check["ok"]] == ["security"]


def test_errors_explains_each_code_even_with_broken_settings(home):
    (home / "config.toml").write_text("[")

    names = [each["name"] for each in allheard("errors", "--json").json]
    assert [line.split()[0] for line in allheard("errors").out.splitlines()[1:]] == names
    assert {"quota", "E003", "E403"} <= set(names)
    assert "5, after 1, 2, 4, 8 and 16 s" in allheard("errors", "rate-limit").out
    assert allheard("errors", "e302", "--json").json["retries"] == 0


def offered(line):
    *words, typed = line.split(" ")
    return [item.value for item in ShellComplete(group, {}, "allheard", "").get_completions(words, typed)]


def test_completion_offers_commands_ids_turns_and_names(stuck):
    assert offered("re") == ["review", "resume", "retry"]
    assert offered("show ") == offered("ask --follows ") == [stuck]
    assert offered(f"skip {stuck}") == [f"{stuck}.1.security"]
    assert offered("retry ") == [f"{stuck}.1.security", stuck]
    assert offered("ask --panel ") == ["default"]
    assert offered("ask --type b") == ["bug_triage"]
    assert offered("retry x --with cod") == ["coder", "coder/coder"]
    assert offered("answer x --position ob") == ["OBJECTION"]
    assert offered("errors e30") == ["E301", "E302", "E303", "E304"]


def test_completion_goes_by_config_and_is_quiet_about_trouble(home, tmp_path):
    (other := tmp_path / "other.toml").write_text('[panels.night]\nexperts = ["a", "b"]')
    (home / "config.toml").write_text("[")

    assert offered(f"--config {other} ask --panel ") == offered(f"ask --config {other} --panel ") == ["night"]
    assert offered("ask --panel ") == offered("show ") == []
    assert not (home / "allheard.db").exists()


def test_the_completion_script_calls_back_into_the_command():
    assert "_ALLHEARD_COMPLETE=fish_complete" in allheard("completion", "fish").out
    asked = {"_ALLHEARD_COMPLETE": "bash_complete", "COMP_WORDS": "allheard doc", "COMP_CWORD": "1"}

    assert spawn(env=asked)[:2] == (0, "plain,doctor\n")
