import os
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from allheard.core import first_start as setup
from allheard.core.errors import AllheardError, InputError
from allheard.core.first_start import Discovery, discover, propose, write_settings
from allheard.core.home import Home
from allheard.core.providers.pricing import billing_of
from allheard.core.settings.load import load_settings
from allheard.core.settings.panels import seats_for
from allheard.core.settings.presets import PRESETS, presets
from allheard.core.settings.schema import Price, ProviderSettings, Settings
from tests.support.model_server import ModelServer, Raw, case
from tests.support.stand_in import StandIn

KEY = "not-a-real-key-0001"


def ready(name, *models):
    return Discovery(name, "ready", "", "", billing_of(PRESETS[name]), PRESETS[name], models)


async def test_discovery_tells_ready_from_broken_from_absent(server, monkeypatch):
    monkeypatch.setenv("WORK_KEY", KEY)
    server.models = ["big", "nomic-embed-text", "whisper-1", "odd\nname", "small"]
    logged_out = (sys.executable, "-c", """print('{"loggedIn": false}'); exit(1)""")
    with ModelServer() as denying:
        denying.models = case("openai-bad-key-echoed")
        providers = {
            "ollama": server.settings("ollama"),
            "work": denying.settings(api_key_env="WORK_KEY"),
            "claude": replace(PRESETS["claude"], command=logged_out),
            "codex": PRESETS["codex"],
        }
        found = await discover(Settings(providers=providers))
    assert [(f.state, f.models) for f in found] == [
        ("ready", ("big", "small")),
        ("problem", ()),
        ("problem", ()),
        ("absent", ()),
    ]
    assert "WORK_KEY" in found[1].next_step and "claude auth login" in found[2].next_step
    assert KEY not in repr(found) and server.calls() == []


async def test_a_silent_server_does_not_hold_discovery_up(server, monkeypatch):
    monkeypatch.setattr(setup, "SERVER_PATIENCE", 0.02)
    server.models = Raw(linger=True)
    found = await discover(Settings(providers={"work": server.settings()}))
    assert found[0].state == "problem" and propose(found) is None


def test_a_panel_is_spread_over_providers_and_takes_no_bill_for_a_subscriptions_models():
    panel = propose(
        [
            ready("ollama", "big:cloud", "qwen3"),
            ready("anthropic", "claude-sonnet-4-5"),
            ready("openai", "gpt-4.1", "gpt-5.10", "gpt-5.9", "gpt-5.9-2026-01-01", "gpt-5-mini"),
            ready("claude", "default", "sonnet", "opus", "haiku"),
        ]
    )
    assert panel.seats == {
        "architect": "claude/opus",
        "coder": "claude/sonnet",
        "reviewer": "ollama/qwen3",
        "security": "openai/gpt-5.10",
        "tester": "openai/gpt-5-mini",
    }
    assert panel.notes == ("Calls to openai are billed to your key.",)


def test_voters_who_share_one_model_are_told_so():
    assert "share one model" in propose([ready("ollama", "phi")]).notes[0]
    assert propose([ready("ollama", "phi", "qwen3")]).notes == ()


def test_the_file_is_private_and_loads_as_it_was_proposed(home):
    own = ProviderSettings("openai", base_url="http://127.0.0.1:9/v1", price=Price(1, 2), stream_usage=False)
    panel = propose([replace(ready("vllm", 'o"dd\\😀', "b"), provider="büro", settings=own)])
    place = Home.locate(folder=home / "new" / "folder")
    path = write_settings(place, panel)
    settings = load_settings(place)
    assert {seat.expert.role: seat.expert.model for seat in seats_for(settings, None, ())} == panel.seats
    assert settings.providers["büro"] == own
    assert (path.stat().st_mode & 0o777, os.listdir(path.parent)) == (0o600, ["config.toml"])


def test_nothing_of_an_earlier_file_is_lost(home):
    place, mine = Home.locate(), "# mine\n[limits]\nbudget = 2"
    place.config.write_text(mine)
    with pytest.raises(InputError, match="--force"):
        write_settings(place, propose([ready("ollama", "a")]))
    assert place.config.read_text() == mine
    for model in "abc":
        write_settings(place, propose([ready("ollama", model)]), force=True)
        assert load_settings(place).experts["coder"].model == f"ollama/{model}"
    assert (home / "config.toml.old").read_text().startswith(mine)
    assert "ollama/b" in (home / "config.toml.old2").read_text()


def test_a_place_that_cannot_be_written(home):
    (home / "file").touch()
    with pytest.raises(AllheardError, match="E304"):
        write_settings(Home.locate(folder=home / "file"), propose([ready("ollama", "a")]))


async def test_the_first_start_shows_a_gateways_key_only_to_the_gateway(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url())
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.models = ["house-model"]
    entry = load_settings(Home.locate()).providers["openai"]
    assert entry.base_url == server.base_url()
    panel = propose(await discover(Settings(providers={"openai": entry})))
    assert panel.seats["coder"] == "openai/house-model"
    assert "[providers.openai]" not in write_settings(Home.locate(), panel).read_text()


async def test_the_largest_local_models_are_seated_and_a_tiny_one_only_for_want_of_others(server):
    sizes = {"smol": "134.52M", "mid": "14B", "big": "32.8B"}
    rows = [{"name": name, "details": {"parameter_size": size}} for name, size in sizes.items()]
    server.models = Raw(body={"models": rows})
    found = await discover(Settings(providers={"ollama": server.settings("ollama")}))
    assert list(dict.fromkeys(propose(found).seats.values())) == ["ollama/big", "ollama/mid"]
    tiny = ready("ollama", "smol:135m")
    assert set(propose([tiny]).seats.values()) == {"ollama/smol:135m"}
    assert set(propose([tiny, ready("openai", "gpt-6-sol")]).seats.values()) == {"openai/gpt-6-sol"}


def test_each_maker_gets_a_seat_before_any_gets_a_second():
    routed = ["anthropic/claude-opus-5.6", "openai/gpt-6.2-sol", "deepseek/deepseek-v4-pro"]
    google = ready("google", "gemini-3.1-pro-preview", "gemini-4-argon", "gemini-4-live", "gemini-3.8-flash")
    seats = propose([ready("claude", "opus", "sonnet", "haiku"), ready("openrouter", *routed), google]).seats
    assert [seats[role] for role in ("architect", "security", "reviewer", "coder")] == [
        "claude/opus",
        "google/gemini-4-argon",
        "openrouter/openai/gpt-6.2-sol",
        "openrouter/deepseek/deepseek-v4-pro",
    ]


async def test_a_personal_gemini_log_in_takes_no_seat_from_a_working_key(server, monkeypatch, tmp_path):
    (Path.home() / ".gemini").mkdir()
    (Path.home() / ".gemini" / "oauth_creds.json").write_text('{"refresh_token": "dummy"}')
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    server.models = ["models/gemini-4-argon"]
    google = replace(presets()["google"], base_url=server.base_url())
    gemini = StandIn(tmp_path, "gemini").provider().settings
    found = await discover(Settings(providers={"gemini": gemini, "google": google}))
    assert found[0].state == "problem" and "GEMINI_API_KEY" in found[0].next_step
    assert set(propose(found).seats.values()) == {"google/gemini-4-argon"}


async def test_a_list_of_models_that_anyone_may_read_proves_no_key(server):
    listing = Raw(body={"data": [{"id": "big"}]})
    server.models = lambda path: Raw(401, "User not found.") if path.endswith("/key") else listing
    found = await discover(Settings(providers={"openrouter": server.settings(price_list="openrouter")}))
    assert found[0].state == "problem"
