"""How the agent programs are run, and what they can see."""

import asyncio
import base64
import json
import tomllib
from pathlib import Path

import pytest

from allheard.core.providers.pricing import priced
from allheard.core.providers.registry import create
from allheard.core.recovery.catalog import explain, without_quotes
from allheard.core.settings.schema import ProviderSettings
from tests.support.processes import alive, eventually
from tests.support.stand_in import StandIn, attempt

KEYS = {"claude": "ANTHROPIC_API_KEY", "codex": "CODEX_API_KEY", "gemini": "GEMINI_API_KEY"}
each_agent = pytest.mark.parametrize("kind", KEYS)


def users_file(name, content):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def partial(**event):
    return {"type": "stream_event", "event": event}


@each_agent
async def test_a_key_reaches_a_program_only_when_the_settings_name_it(kind, tmp_path, monkeypatch):
    for name in (
        *KEYS.values(),
        "OPENAI_API_KEY",
        "GOOGLE_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_BASE_URL",
    ):
        monkeypatch.setenv(name, "ambient")
    for name, value in {"MY_KEY": "named\n", "EXTRA": "passed", "HTTPS_PROXY": "proxy"}.items():
        monkeypatch.setenv(name, value)
    program = StandIn(tmp_path, kind)
    await attempt(program.provider())
    assert not {"ambient", "named", "passed"} & set(program.environment.values())
    await attempt(program.provider(api_key_env="MY_KEY", pass_env=("EXTRA",)))
    seen = program.environment
    assert (seen[KEYS[kind]], seen["EXTRA"], seen["HTTPS_PROXY"]) == ("named", "passed", "proxy")
    assert "ambient" not in seen.values() and "MY_KEY" not in seen


@each_agent
async def test_the_prompt_goes_on_standard_input_and_its_folder_is_removed(kind, tmp_path):
    program = StandIn(tmp_path, kind, extra='echo * > "$here/listing"; echo copy > "$TMPDIR/prompt"')
    prompt = "Grüße @file $name " * 30_000
    await attempt(program.provider(), prompt, system="Secret role.")
    assert program.noted("input") == prompt
    assert not any("Grüße" in argument or "Secret" in argument for argument in program.arguments)
    assert program.noted("listing") == "*\n"
    assert not Path(program.environment["PWD"]).parent.exists()
    assert not Path(program.environment["TMPDIR"]).exists()


@pytest.mark.parametrize("prompt", ["/init", "\n /login now", "\ufeff/help"])
async def test_a_prompt_never_opens_with_a_slash(prompt, tmp_path):
    program = StandIn(tmp_path, "gemini")
    await attempt(program.provider(), prompt)
    assert program.noted("input") == f"Message:\n{prompt}"


@pytest.mark.parametrize(("kind", "option"), [("claude", "--model"), ("codex", "-m")])
async def test_the_default_model_is_left_to_the_program(kind, option, tmp_path):
    program = StandIn(tmp_path, kind)
    await attempt(program.provider())
    assert option not in program.arguments
    await attempt(program.provider(), model="big")
    assert program.arguments[program.arguments.index(option) + 1] == "big"
    _, fault = await attempt(program.provider(), model="--yolo")
    assert fault.kind == "config" and "--yolo" not in program.arguments


async def test_a_cancel_leaves_no_process_and_no_folder(tmp_path):
    program = StandIn(tmp_path, "claude", extra='sleep 60 & echo $$ $! > "$here/pids"; wait')
    call = asyncio.create_task(attempt(program.provider()))
    await asyncio.to_thread(eventually, lambda: (tmp_path / "pids").exists() and program.noted("pids"))
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert not Path(program.environment["PWD"]).parent.exists()
    eventually(lambda: not any(alive(int(pid)) for pid in program.noted("pids").split()))


@each_agent
async def test_a_missing_program_or_key_is_known_before_any_run(kind, tmp_path):
    absent = create(kind, ProviderSettings(kind))
    assert absent.missing().kind == (await absent.check("default")).kind == "not_installed"
    assert (await attempt(absent))[1].kind == "not_installed"
    keyless = StandIn(tmp_path, kind).provider(api_key_env="MY_KEY")
    assert keyless.missing().kind == "auth" and "MY_KEY" in keyless.missing().detail
    assert (await attempt(keyless))[1] == keyless.missing()
    assert not (tmp_path / "arguments").exists()


@pytest.mark.parametrize(
    ("kind", "output", "arguments"),
    [
        ("claude", {"stdout": '{"loggedIn": false}'}, ["auth", "status"]),
        ("codex", {"stderr": "Not logged in"}, ["login", "status"]),
    ],
)
async def test_the_log_in_check_asks_the_program(kind, output, arguments, tmp_path):
    program = StandIn(tmp_path, kind, code=1, **output)
    assert (await program.provider().check("default")).kind == "auth"
    assert " ".join(arguments) in " ".join(program.arguments)
    assert await StandIn(tmp_path, kind).provider().check("default") is None


async def test_gemini_gets_the_log_in_and_project_but_no_key_or_memory(tmp_path):
    extra = 'cd "$GEMINI_CLI_HOME/.gemini"; cat * .env > "$here/home"'
    program = StandIn(tmp_path, "gemini", extra=extra)
    assert (await program.provider().check("default")).kind == "auth"
    users_file(".gemini/oauth_creds.json", '{"refresh_token": "log-in"}')
    users_file(".gemini/GEMINI.md", "memory")
    users_file(
        ".gemini/settings.json", '{\n  // "selectedType": "vertex-ai"\n  "selectedType": "oauth-personal"}'
    )
    users_file(".env", "GEMINI_API_KEY=ambient\nGOOGLE_CLOUD_PROJECT=mine\n")
    assert await program.provider().check("default") is None
    await attempt(program.provider())
    home = program.noted("home")
    assert all(text in home for text in ('"log-in"', "GOOGLE_CLOUD_PROJECT=mine", "oauth-personal"))
    assert "ambient" not in home and "memory\n" not in home + "\n"


async def test_gemini_reports_success_for_a_prompt_that_it_never_sent(tmp_path):
    events = [
        {"type": "message", "role": "user", "content": "x" * 200_000},
        {"type": "result", "status": "success"},
    ]
    _, fault = await attempt(StandIn(tmp_path, "gemini", events).provider())
    assert fault.kind == "context_overflow"


async def test_geminis_exit_code_gives_the_status_of_an_error_with_unknown_words(tmp_path):
    events = [{"type": "result", "status": "error", "error": {"message": "[API Error: nope]"}}]
    _, fault = await attempt(StandIn(tmp_path, "gemini", events, code=403 % 256).provider())
    assert fault.kind == "auth"


async def test_codex_gets_the_log_in_but_no_tools_instructions_or_skills(tmp_path):
    log_in = users_file(".codex/auth.json", "old")
    users_file(".codex/AGENTS.md", "instructions")
    skill = users_file('.agents/skills/a "b"/SKILL.md', "skill")
    (skill.parent / "loop").symlink_to(skill.parent)
    extra = 'cat ../models.json > "$here/models"; cd "$CODEX_HOME"; cat * >"$here/home"; echo new >auth.json'
    program = StandIn(tmp_path, "codex", extra=extra)
    await attempt(program.provider())
    assert (program.noted("home"), log_in.read_text()) == ("old", "new\n")
    config = tomllib.loads("\n".join(argument for argument in program.arguments if "=" in argument))
    assert config["skills"]["config"] == [{"path": str(skill.resolve()), "enabled": False}]
    model = json.loads(program.noted("models"))["models"][0]
    assert (model["tool_mode"], model["supports_search_tool"]) == (None, False)
    assert await program.provider().models() == ["default", "big"]


async def test_codex_keeps_its_home_when_the_log_in_is_in_the_keyring(tmp_path):
    home = users_file(".codex/config.toml", 'cli_auth_credentials_store = "keyring"').parent
    program = StandIn(tmp_path, "codex")
    await attempt(program.provider())
    assert program.environment["CODEX_HOME"] == str(home)
    assert 'cli_auth_credentials_store="keyring"' in program.arguments


@pytest.mark.parametrize(("store", "name"), [("keyring", "AGENTS.md"), ("auto", "AGENTS.override.md")])
async def test_codex_is_not_asked_where_it_would_send_the_users_instructions(store, name, tmp_path):
    users_file(".codex/config.toml", f'cli_auth_credentials_store = "{store}"')
    home = users_file(f".codex/{name}", "instructions").parent
    program = StandIn(tmp_path, "codex")
    for fault in ((await attempt(program.provider()))[1], await program.provider().check("default")):
        assert fault.kind == "config" and name in fault.detail
    assert not (tmp_path / "input").exists()
    users_file(".codex/auth.json", "log-in")
    await attempt(program.provider())
    assert (tmp_path / "input").exists() == (store == "auto")
    assert store == "keyring" or program.environment["CODEX_HOME"] != str(home)


async def test_a_key_follows_the_gateway_that_it_is_meant_for(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://gateway.example")
    claude = StandIn(tmp_path, "claude").provider(api_key_env="ANTHROPIC_API_KEY")
    users_file(".codex/auth.json", '{"OPENAI_API_KEY": "dummy"}')
    users_file(".codex/config.toml", 'openai_base_url = "https://other.example/v1"')
    codex = StandIn(tmp_path, "codex").provider()
    assert (claude.place("default"), codex.place("default")) == ("gateway.example", "other.example")


async def test_codex_is_not_asked_when_its_tools_cannot_be_switched_off(tmp_path):
    program = StandIn(tmp_path, "codex")
    (tmp_path / "catalog").write_text("something else")
    assert (await attempt(program.provider()))[1].kind == "config"
    assert not (tmp_path / "input").exists()


async def test_a_log_in_with_a_stored_key_is_not_called_a_subscription(tmp_path):
    provider = StandIn(
        tmp_path, "codex", [{"type": "turn.completed", "usage": {"input_tokens": 3}}]
    ).provider()
    assert (await attempt(provider))[0].usage.billing == "subscription"
    users_file(".codex/auth.json", '{"OPENAI_API_KEY": "dummy"}')
    assert (await attempt(provider))[0].usage.billing == "metered"


async def test_claudes_thinking_is_apart_and_a_failed_call_keeps_its_usage(tmp_path):
    events = [
        partial(type="message_start", message={"usage": {"input_tokens": 20, "cache_read_input_tokens": 5}}),
        partial(delta={"type": "thinking_delta", "thinking": "[POSITION: OBJECTION]"}),
        partial(delta={"type": "text_delta", "text": "Yes"}),
        {"type": "result", "subtype": "success", "is_error": False},
    ]
    stream, fault = await attempt(StandIn(tmp_path, "claude", events).provider())
    assert (stream.thoughts, stream.text, fault.kind) == (["[POSITION: OBJECTION]"], "Yes", "bad_output")
    assert (stream.usage.input_tokens, stream.usage.cached_tokens) == (25, 5)


@pytest.mark.parametrize(("limit", "model_only"), [("five_hour", False), ("seven_day_opus", True)])
async def test_claudes_plan_limit_has_its_reset_time(limit, model_only, tmp_path):
    plan = {"status": "rejected", "resetsAt": 4_000_000_000, "rateLimitType": limit}
    events = [
        {"type": "rate_limit_event", "rate_limit_info": plan},
        {"type": "result", "is_error": True, "api_error_status": 429, "result": "No more."},
    ]
    _, fault = await attempt(StandIn(tmp_path, "claude", events, code=1).provider())
    assert (fault.kind, fault.reset_at, fault.model_only) == ("quota", 4_000_000_000, model_only)


@pytest.mark.parametrize(
    ("debugged", "kind"),
    [
        ("Cached credentials are not valid: request failed, reason: getaddrinfo ENOTFOUND", "network"),
        ("Cached credentials are not valid: invalid_grant", "auth"),
        ("", "auth"),
    ],
)
async def test_gemini_offline_is_told_from_gemini_logged_out(debugged, kind, tmp_path):
    extra = f'case "$*" in *--debug) echo "{debugged}" >&2; esac'
    program = StandIn(tmp_path, "gemini", stderr="Manual authorization is required", code=41, extra=extra)
    assert (await attempt(program.provider()))[1].kind == kind
    assert program.noted("input") == ""


async def test_codex_runs_that_start_together_renew_the_token_once(tmp_path):
    expired = base64.urlsafe_b64encode(b'{"exp": 1}').decode().rstrip("=")
    users_file(".codex/auth.json", json.dumps({"tokens": {"access_token": f"a.{expired}.c"}}))
    extra = 'cd "$CODEX_HOME"; cat auth.json >> "$here/seen"; sleep 0.05; echo renewed > auth.json'
    program = StandIn(tmp_path, "codex", extra=extra)
    provider = program.provider()
    await asyncio.gather(*(attempt(provider) for _ in range(3)))
    assert program.noted("seen").count("access_token") == 1


async def test_claudes_hidden_thinking_is_a_sign_of_life_and_is_billed(tmp_path):
    hidden = partial(delta={"type": "thinking_delta", "thinking": "", "estimated_tokens": 700})
    events = [partial(type="message_start", message={"usage": {"input_tokens": 20, "output_tokens": 1}})]
    stream, _ = await attempt(StandIn(tmp_path, "claude", [*events, hidden, hidden]).provider())
    assert stream.last_content and (stream.usage.output_tokens, stream.usage.estimated) == (1400, True)


async def test_claudes_extra_usage_is_metered_at_the_cost_that_it_states(tmp_path):
    events = [
        {"type": "system", "subtype": "init", "apiKeySource": "none", "model": "claude-opus-5-6"},
        {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "isUsingOverage": True}},
        {"type": "result", "usage": {"input_tokens": 20}, "total_cost_usd": 0.25},
    ]
    provider = StandIn(tmp_path, "claude", events).provider()
    assert provider.billing() == "subscription"
    stream, fault = await attempt(provider)
    assert (fault, stream.model, provider.billing()) == (None, "claude-opus-5-6", "metered")
    assert priced(provider.settings, stream.model, stream.usage).cost == 0.25


@pytest.mark.parametrize(
    ("settings", "shell", "place", "carried"),
    [
        ({"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}, {"AWS_PROFILE": "work"}, "Amazon Bedrock", "AWS_PROFILE"),
        ({}, {"CLAUDE_CODE_USE_VERTEX": "1", "CLOUD_ML_REGION": "eu"}, "Google Vertex AI", "CLOUD_ML_REGION"),
        (
            {"env": {"ANTHROPIC_BASE_URL": "https://gateway.example", "ANTHROPIC_AUTH_TOKEN": "made-up-1"}},
            {},
            "gateway.example",
            "ANTHROPIC_AUTH_TOKEN",
        ),
        ({"apiKeyHelper": "print-key"}, {}, "Anthropic", "HOME"),
    ],
)
async def test_claude_reaches_its_models_as_the_user_set_it_up(
    settings, shell, place, carried, tmp_path, monkeypatch
):
    others = {"hooks": {"Stop": []}, "env": {"OTHER": "1", **settings.get("env", {})}}
    users_file(".claude/settings.json", json.dumps(settings | others))
    for name, value in shell.items():
        monkeypatch.setenv(name, value)
    program = StandIn(
        tmp_path, "claude", stderr="made-up-1", code=1, extra='cat ../settings.json > "$here/helpers"'
    )
    provider = program.provider()
    assert (provider.place("default"), provider.billing()) == (place, "metered")
    for run in (provider.check("default"), attempt(provider)):
        outcome = await run
        assert carried in program.environment and "OTHER" not in program.environment
        assert program.noted("helpers") == (json.dumps(settings) if "apiKeyHelper" in settings else "")
    assert carried != "ANTHROPIC_AUTH_TOKEN" or "made-up-1" not in outcome[1].detail


async def test_geminis_ended_log_in_is_explained(tmp_path):
    said = "IneligibleTierError: ...\n  ineligibleTiers: [ { reasonCode: 'UNSUPPORTED_CLIENT' } ]"
    _, fault = await attempt(StandIn(tmp_path, "gemini", stderr=said, code=1).provider())
    assert fault.kind == "auth" and "GEMINI_API_KEY" in explain(without_quotes(fault), "gemini/pro").next_step


@pytest.mark.parametrize(
    ("kind", "sent"), [("claude", "--effort max"), ("codex", 'model_reasoning_effort="high"')]
)
async def test_an_effort_becomes_the_nearest_that_the_program_takes(kind, sent, tmp_path):
    program = StandIn(tmp_path, kind)
    await attempt(program.provider(), effort="max")
    assert sent in " ".join(program.arguments)
