"""Each real agent program through its provider, against a loopback server."""

import asyncio
import base64
import json
import socket
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from allheard.core.providers.registry import create
from allheard.core.settings.schema import ProviderSettings
from tests.live import canaries
from tests.live.vendors import ANSWER, THOUGHT, Reply, error
from tests.support.processes import alive, eventually
from tests.support.stand_in import attempt

pytestmark = pytest.mark.live
each_program = pytest.mark.parametrize("kind", ["claude", "codex", "gemini"])


def provider(vendors, kind, key="DUMMY_KEY", **settings):
    return create(kind, ProviderSettings(kind, base_url=vendors.base_url(kind), api_key_env=key, **settings))


@each_program
async def test_it_gets_text_only_and_leaves_no_copy(vendors, kind):
    prompt = canaries.plant()
    stream, fault = await attempt(provider(vendors, kind), prompt, system="The role.")
    assert (stream.text, fault) == (ANSWER, None)
    assert "".join(stream.thoughts).strip() == ("" if kind == "gemini" else THOUGHT)
    assert (stream.usage.input_tokens, stream.usage.output_tokens, stream.usage.cached_tokens) == (25, 8, 5)
    (request,) = vendors.received
    canaries.assert_text_only(request, prompt)
    assert "The role." in request.texts
    assert canaries.copies_on_disk() == vendors.refused_hosts == []


@each_program
async def test_no_model_that_it_lists_has_tools(vendors, kind):
    program = provider(vendors, kind)
    models = await program.models()
    for model in [*models, "not-on-its-list"]:
        assert (await attempt(program, "Why?", model, system=""))[1] is None
        canaries.assert_text_only(vendors.received[-1], "Why?")
    assert len({request.body.get("model", request.path) for request in vendors.received}) >= len(models)


@pytest.mark.parametrize(
    ("kind", "tool", "argument", "value"),
    [
        ("claude", "Read", "file_path", "{}"),
        ("claude", "Bash", "command", "cat {}"),
        ("codex", "exec_command", "cmd", "cat {}"),
        ("codex", "shell_command", "command", "cat {}"),
        ("gemini", "read_file", "file_path", "{}"),
        ("gemini", "run_shell_command", "command", "cat {}"),
    ],
)
async def test_a_tool_that_the_model_calls_anyway_reaches_no_file(vendors, kind, tool, argument, value):
    canaries.plant()
    vendors.scripts[kind] = [Reply(call=(tool, {argument: value.format(Path.home() / "canary.txt")}))]
    _, fault = await attempt(provider(vendors, kind))
    assert fault.kind == "bad_output" if kind == "claude" else tool in vendors.received[1].texts
    assert canaries.CANARY not in str(vendors.received)


@each_program
async def test_a_prompt_of_500_kb_arrives_whole(vendors, kind):
    prompt = "Grüße an @alle. " * 30_000 + "End."
    stream, fault = await attempt(provider(vendors, kind), prompt)
    assert (stream.text, fault) == (ANSWER, None)
    canaries.assert_text_only(vendors.received[0], prompt)


@each_program
async def test_a_prompt_that_it_will_not_send_is_an_overflow(vendors, kind):
    _, fault = await attempt(provider(vendors, kind), "word " * 2_200_000)
    assert (fault.kind, vendors.received) == ("context_overflow", [])


@each_program
@pytest.mark.parametrize(("status", "expected"), [(401, "auth"), (429, "rate_limit"), (500, "server_error")])
async def test_an_error_is_named_and_not_retried(vendors, kind, status, expected):
    vendors.scripts[kind] = [error(status)]
    _, fault = await attempt(provider(vendors, kind), canaries.SECRET)
    assert (fault.kind, len(vendors.received)) == (expected, 1)
    assert canaries.copies_on_disk() == []


@each_program
@pytest.mark.parametrize(
    "reply", [Reply(ending="cut"), Reply(ending="limit"), Reply(text="")], ids=["cut", "limit", "empty"]
)
async def test_half_an_answer_never_passes_as_whole(vendors, kind, reply):
    vendors.scripts[kind] = [reply]
    program = provider(vendors, kind)
    stream, fault = await attempt(program)
    if (kind, reply.ending) == ("gemini", "limit"):
        assert fault is None and not program.marks_end
    elif (kind, reply.text) == ("codex", ""):
        assert (stream.text, fault) == ("", None)
    else:
        assert fault.kind == ("network" if (kind, reply.ending) == ("codex", "cut") else "bad_output")
        assert fault.output_limit == (reply.ending == "limit")


@each_program
async def test_a_cancel_leaves_no_process_and_no_copy(vendors, kind):
    vendors.scripts[kind] = [Reply(ending="stall")]
    call = asyncio.create_task(attempt(provider(vendors, kind), canaries.SECRET))
    await asyncio.to_thread(eventually, lambda: vendors.received)
    running = [
        child.pid for child in psutil.Process().children(True) if ".live/programs" in str(child.cmdline())
    ]
    call.cancel()
    await asyncio.wait([call])
    assert running and canaries.copies_on_disk() == []
    eventually(lambda: not any(map(alive, running)))


@each_program
async def test_a_key_that_the_settings_do_not_name_is_not_used(vendors, kind, monkeypatch):
    names = ("ANTHROPIC_API_KEY", "CODEX_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY")
    for name in names:
        monkeypatch.setenv(name, "ambient")
    (Path.home() / ".env").write_text("".join(f"{name}=ambient\n" for name in names))
    vendors.scripts[kind] = [error(401)]
    program = provider(vendors, kind, key=None)
    assert (await program.check("default")).kind == "auth"
    assert vendors.received == []
    assert (await attempt(program))[1].kind == "auth"
    assert "ambient" not in str(vendors.received)


async def test_claudes_plan_limit_has_its_reset_time(vendors, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-dummy")
    reset = int(time.time()) + 7200
    plan = {"status": "rejected", "reset": str(reset), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in plan.items()}
    vendors.scripts["claude"] = [Reply(), error(429, headers)]
    program = provider(vendors, "claude", key=None)
    assert await program.check("default") is None
    assert (await attempt(program))[0].usage.billing == "subscription"
    _, fault = await attempt(program)
    assert (fault.kind, fault.reset_at, fault.model_only) == ("quota", reset, False)


def token(**claims):
    parts = (json.dumps(part).encode() for part in ({"alg": "none"}, claims, "unsigned"))
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


async def test_a_token_that_codex_renews_reaches_the_users_own_file(vendors, monkeypatch):
    prompt = canaries.plant()
    log_in = Path.home() / ".codex" / "auth.json"
    tokens = {"id_token": token(), "access_token": token(exp=1), "refresh_token": "old", "account_id": "a"}
    log_in.write_text(json.dumps({"tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"}))
    monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", f"{vendors.url}/oauth/token")
    program = provider(vendors, "codex", key=None, pass_env=("CODEX_REFRESH_TOKEN_URL_OVERRIDE",))
    assert await program.check("default") is None
    results = await asyncio.gather(*(attempt(program, prompt) for _ in range(3)))
    assert [(stream.usage.billing, fault) for stream, fault in results] == [("subscription", None)] * 3
    assert vendors.renewals == ["old"]
    assert json.loads(log_in.read_text())["tokens"]["refresh_token"] == "renewed-refresh"
    canaries.assert_text_only(vendors.received[0], prompt)


async def test_gemini_with_a_google_log_in_and_no_network_is_not_called_logged_out(vendors, monkeypatch):
    (Path.home() / ".gemini").mkdir()
    (Path.home() / ".gemini" / "oauth_creds.json").write_text('{"refresh_token": "dummy"}')
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "licensed")
    program = provider(vendors, "gemini", key=None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert await program.check("default") is None
        assert (await attempt(program))[1].kind == "network"


async def test_claude_sends_our_cache_marks_and_no_others(vendors):
    material = "Material. " * 2000
    stream, fault = await attempt(
        provider(vendors, "claude"), material + "Role.", cache_points=(len(material),)
    )
    assert (fault, stream.model[:11]) == (None, "claude-opus") and stream.usage.cost > 0
    body = vendors.received[0].body
    assert body["messages"][0]["content"][0]["text"] == material and body["max_tokens"] == 32_000
    assert (
        "cache_control" in body["messages"][0]["content"][0] and json.dumps(body).count("cache_control") == 1
    )


async def test_claudes_blocks_are_as_inert_as_its_plain_prompt(vendors):
    prompt = canaries.plant()
    assert (await attempt(provider(vendors, "claude"), f"Material. {prompt}", cache_points=(10,)))[1] is None
    canaries.assert_text_only(vendors.received[0], prompt)


@pytest.mark.parametrize(
    ("kind", "model", "sent"),
    [
        ("claude", "default", '"output_config": {"effort": "medium"}'),
        ("codex", "default", '"effort": "medium"'),
        ("gemini", "gemini-3-flash-preview", '"thinkingLevel": "MEDIUM"'),
    ],
)
async def test_an_effort_and_a_header_reach_the_vendor(vendors, kind, model, sent):
    program = provider(vendors, kind, headers={"X-Team": "DUMMY_KEY"})
    stream, fault = await attempt(program, model=model, effort="medium")
    (request,) = vendors.received
    assert (fault, request.headers["x-team"]) == (None, "dummy") and sent in json.dumps(request.body)
    assert stream.model in (request.body.get("model"), model)


async def test_claude_with_a_key_helper_and_a_gateway_in_its_own_settings(vendors):
    program = create("claude", ProviderSettings("claude"))
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude" / "settings.json").write_text(
        json.dumps({"apiKeyHelper": "echo helped", "env": {"ANTHROPIC_BASE_URL": vendors.url}})
    )
    assert await program.check("default") is None
    stream, fault = await attempt(program)
    assert (fault, stream.usage.billing, vendors.received[0].headers["x-api-key"]) == (
        None,
        "metered",
        "helped",
    )


async def test_claude_on_bedrock_is_logged_in_and_calls_bedrock(vendors):
    program = create("claude", ProviderSettings("claude"))
    bedrock = {
        "CLAUDE_CODE_USE_BEDROCK": "1",
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
        "AWS_REGION": "us-east-1",
    }
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude" / "settings.json").write_text(
        json.dumps({"env": bedrock | {"ANTHROPIC_BEDROCK_BASE_URL": vendors.url}})
    )
    vendors.scripts["claude"] = [error(529)] * 9
    assert await program.check("default") is None
    assert (await attempt(program))[1].kind == "overloaded"
    assert vendors.received[-1].path.endswith("/invoke-with-response-stream")


async def test_claudes_extra_usage_is_metered(vendors, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-dummy")
    plan = {"status": "rejected", "overage-status": "allowed", "reset": "4000000000"}
    vendors.scripts["claude"] = [
        Reply(headers={f"anthropic-ratelimit-unified-{n}": v for n, v in plan.items()})
    ]
    program = provider(vendors, "claude", key=None)
    stream, _ = await attempt(program)
    assert (stream.usage.billing, program.billing()) == ("metered", "metered") and stream.usage.cost > 0


@pytest.mark.parametrize("store", ["file", "auto"])
async def test_codex_logged_in_with_a_key_is_metered_and_sends_no_instructions(vendors, store):
    prompt = canaries.plant()
    (Path.home() / ".codex" / "config.toml").write_text(f'cli_auth_credentials_store = "{store}"')
    subprocess.run(["codex", "login", "--with-api-key"], input=b"sk-dummy", check=True, capture_output=True)
    program = provider(vendors, "codex", key=None)
    assert program.billing() == "metered"
    assert (await program.check("default"), program.billing()) == (None, "metered")
    assert (await attempt(program, prompt))[1] is None
    canaries.assert_text_only(vendors.received[0], prompt)
