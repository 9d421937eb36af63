"""What each family of models is sent, and what is learned from a rejection."""

import asyncio
import gzip
import json
import time

import pytest

from allheard.core.providers.base import Request, Stream
from allheard.core.recovery.classify import classify
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.policy import Policy
from tests.support.model_calls import ask
from tests.support.model_server import Answer, Raw
from tests.support.model_wire import STREAMS

ADAPTIVE = {"type": "adaptive", "display": "summarized"}


def rejection(message, status=400, **fields):
    return Raw(status, {"error": {"message": message, **fields}})


def events(*chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)


@pytest.mark.parametrize(
    ("kind", "model", "effort", "sent"),
    [
        ("anthropic", "claude-opus-5-6", None, {"thinking": ADAPTIVE}),
        ("anthropic", "claude-sonnet-7", "none", {"thinking": ADAPTIVE, "output_config": {"effort": "low"}}),
        ("anthropic", "claude-opus-4-6", "xhigh", {"thinking": ADAPTIVE, "output_config": {"effort": "max"}}),
        ("anthropic", "claude-opus-4-6", None, {"temperature": 0.5}),
        ("anthropic", "claude-haiku-4-5", "low", {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
        ("anthropic", "claude-sonnet-4-20250514", "none", {"temperature": 0.5}),
        ("openai", "anthropic/claude-opus-5.6", "high", {"reasoning_effort": "high"}),
        ("openai", "gpt-6.2-sol", "max", {"reasoning_effort": "xhigh"}),
        ("openai", "gpt-5-mini", None, {}),
        ("openai", "gpt-4o", "high", {"temperature": 0.5}),
        ("openai", "deepseek-v4-pro", "medium", {"reasoning_effort": "high", "temperature": 0.5}),
        ("openai", "house-model", "low", {"reasoning_effort": "low", "temperature": 0.5}),
        ("responses", "gpt-5-pro", "low", {"reasoning": {"effort": "high"}}),
        ("ollama", "gpt-oss:20b", "max", {"think": "high"}),
        ("ollama", "qwen3", "none", {"think": False}),
    ],
)
async def test_effort_and_temperature_as_each_model_takes_them(kind, model, effort, sent, server, connect):
    server.capabilities = ["thinking"]
    await ask(connect(kind), model=model, effort=effort, temperature=0.5)
    fields = ("thinking", "output_config", "reasoning_effort", "reasoning", "think", "temperature")
    assert {name: value for name, value in server.calls()[0].body.items() if name in fields} == sent


async def test_ollama_asks_no_thinking_of_a_model_that_cannot(server, connect):
    await ask(connect("ollama"), effort="high")
    assert "think" not in server.calls()[0].body


@pytest.mark.parametrize(
    ("model", "limits"),
    [
        ("claude-opus-5-6", [32_000, 64_000, 128_000]),
        ("deepseek-v4-pro", [64_000, 128_000, 256_000]),
        ("gemini-4-argon", [32_000, 64_000, 65_536]),
        ("gpt-4-turbo", [4096] * 3),
    ],
)
def test_the_output_limit_suits_the_model_and_grows_with_each_cut(model, limits, connect):
    provider = connect(billing="metered")
    assert [provider.output_limit(Request(model, "", "", cut_offs=cuts)) for cuts in range(3)] == limits


@pytest.mark.parametrize(
    ("kind", "model", "mark"),
    [
        ("anthropic", "any", {"cache_control": {"type": "ephemeral"}}),
        ("openai", "anthropic/claude-sonnet-5.6", {"cache_control": {"type": "ephemeral"}}),
        ("openai", "gpt-5.6-sol", {"prompt_cache_breakpoint": {"mode": "explicit"}}),
        ("responses", "gpt-6-cyber", {"prompt_cache_breakpoint": {"mode": "explicit"}}),
        ("openai", "gpt-5.5", None),
    ],
)
async def test_cache_points_become_the_vendors_marks(kind, model, mark, server, connect):
    provider = connect(kind)
    await ask(provider, "Shared. Own.", model=model, cache_points=(8,))
    await ask(provider, "Alone.", model=model)
    marked, alone = (
        (call.body.get("messages") or call.body["input"])[-1]["content"] for call in server.calls()
    )
    text = {"type": "input_text" if kind == "responses" else "text"}
    blocks = mark and [text | {"text": "Shared. "} | mark, text | {"text": "Own."}]
    assert (marked, alone) == (blocks or "Shared. Own.", "Alone.")
    # Without this, OpenAI would charge for caching a prompt that is never repeated.
    explicit = server.calls()[1].body.get("prompt_cache_options") == {"mode": "explicit"}
    assert explicit == (model in ("gpt-5.6-sol", "gpt-6-cyber"))


async def test_a_model_that_needs_the_responses_api_gets_it_and_nothing_is_stored_there(server, connect):
    await ask(connect(price_list="openai"), model="gpt-5.5-pro")
    await ask(connect(price_list="openrouter"), model="openai/gpt-5.5-pro")
    direct, translated = server.calls()
    assert (direct.path, direct.body["store"], translated.path) == (
        "/v1/responses",
        False,
        "/v1/chat/completions",
    )


@pytest.mark.parametrize(
    ("said", "gone"),
    [
        ("This model is only supported in v1/responses and not in v1/chat/completions.", "messages"),
        ("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_tokens"),
        ("Unrecognized request argument supplied: reasoning_effort", "reasoning_effort"),
        ("`temperature` is deprecated for this model.", "temperature"),
        ("messages.0.content.0.cache_control: Extra inputs are not permitted", "cache_control"),
        ("Unknown field: stream_options", "stream_options"),
    ],
)
async def test_what_a_server_rejects_is_left_out_of_the_next_attempt(said, gone, server, connect):
    server.default = lambda call: rejection(said) if f'"{gone}"' in json.dumps(call.body) else "Yes."
    provider = connect(max_output=2000, cache_marks="anthropic")
    fields = {"effort": "low", "temperature": 0.5, "cache_points": (2,)}
    # Calls that were in flight together all get their retry.
    for _, fault in await asyncio.gather(ask(provider, **fields), ask(provider, **fields)):
        assert Policy().rule(fault).retries and Policy().rule(fault).breaker == "none"
    assert (await ask(provider, **fields))[1] is None


@pytest.mark.parametrize(
    ("status", "said", "limit"),
    [
        (429, "Request too large on output tokens per minute (OTPM): Limit 1000, Requested 1263.", 1000),
        (413, "Request too large on tokens per minute (TPM): Limit 8000, Requested 34000.", 4500),
        (400, "The maximum context length is 32768 tokens. However, you requested 36768 tokens.", 21_000),
        (413, "Request too large on tokens per minute (TPM): Limit 8000, Requested 52000.", None),
    ],
)
async def test_an_output_limit_that_leaves_no_room_is_lowered(status, said, limit, server, connect):
    server.script("m", rejection(said, status, code="rate_limit_exceeded"), "Yes.")
    provider = connect(billing="metered")
    assert (await ask(provider))[1].kind == ("bad_output" if limit else "context_overflow")
    await ask(provider)
    assert server.calls()[1].body["max_tokens"] == (limit or 32_000)


@pytest.mark.parametrize(
    ("status", "error", "kind"),
    [
        (403, {"message": "This model is not available in your region."}, "config"),
        (401, {"message": "key not allowed to access model.", "type": "key_model_access_denied"}, "config"),
        (403, {"message": "Project `p` does not have access to model `m`"}, "config"),
        (403, {"message": "Forbidden"}, "auth"),
        (400, {"message": "No.", "code": "bio_policy", "type": "invalid_request_error"}, "refused"),
        (400, {"message": "No.", "code": "misalignment_policy_violation"}, "refused"),
        (400, {"message": "Content Exists Risk", "type": "invalid_request_error"}, "refused"),
    ],
)
def test_a_denied_model_is_no_bad_key_and_a_refusal_no_wrong_setting(status, error, kind):
    assert classify(now=0, status=status, body={"error": error}).kind == kind


def test_the_tables_wait_is_the_floor():
    assert [Policy().pause(Fault("rate_limit", wait=wait), 3) for wait in (0, 30)] == [4, 30]


async def test_anthropics_reason_for_a_refusal_is_kept(server, connect):
    details = {"type": "refusal", "category": "cyber", "explanation": "It asks for an exploit."}
    server.default = Raw(body=events({"delta": {"stop_reason": "refusal", "stop_details": details}}))
    assert (await ask(connect("anthropic")))[1] == Fault("refused", "cyber: It asks for an exploit.")


async def test_thinking_without_text_is_a_sign_of_life(server, connect):
    server.default = Raw(body=events({"delta": {"type": "thinking_delta", "thinking": ""}}))
    assert (await ask(connect("anthropic")))[0].last_content


async def test_a_local_server_that_does_not_name_an_overflow(server, connect):
    full = {"choices": [{"delta": {"content": "Half"}, "finish_reason": "length"}]}
    server.script(
        "m", "", Raw(), Raw(body=events(full | {"usage": {"prompt_tokens": 4000, "completion_tokens": 96}}))
    )
    faults = [(await ask(connect(), "word " * 2000))[1] for _ in range(3)]
    assert [(fault.kind, fault.window) for fault in faults] == [
        ("context_overflow", w) for w in (None, None, 4096)
    ]
    server.script("m", "")
    assert (await ask(connect()))[1] is (await ask(connect(billing="metered"), "word " * 2000))[1] is None


async def test_keep_alives_after_the_end_cost_no_answer(server, connect, monkeypatch):
    monkeypatch.setattr("allheard.core.providers.servers.endpoint._AFTER_THE_END", 0.05)
    opening, chunks, ending = STREAMS["openai"]([], ["Yes."], "stop")
    server.default = Raw(body=[opening + chunks[0] + ending, *[": ping\n\ndata: ping\n\n"] * 100_000])
    stream, fault = await asyncio.wait_for(ask(connect()), 20)
    assert (stream.text, fault) == ("Yes.", None)


async def test_endless_reasoning_and_endless_line_feeds_end_in_a_fault(server, connect, monkeypatch):
    monkeypatch.setattr("allheard.core.providers.servers.replies.LONGEST_LINE", 3_000_000)
    blank = Raw(body=gzip.compress(b"\n" * 4_000_000, 1), headers={"content-encoding": "gzip"}, linger=True)
    server.script("m", Answer(thinking="hm " * 1_000_000, end="hang"), blank)
    assert "reasoning is over the limit" in (await ask(connect()))[1].detail
    assert (await ask(connect()))[1].detail.endswith("has no end.")


@pytest.mark.parametrize(
    ("event", "kind"),
    [
        (
            {"type": "response.failed", "response": {"error": {"code": "bio_policy", "message": "No."}}},
            "refused",
        ),
        ({"type": "error", "code": "rate_limit_exceeded", "message": "Slow down."}, "rate_limit"),
        (
            {
                "status": "completed",
                "output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}],
            },
            "refused",
        ),
    ],
)
async def test_the_responses_api_fails_after_a_200(event, kind, server, connect):
    server.default = Raw(body=events(event))
    with pytest.raises(FaultError, match=kind):
        await connect("responses").answer(Request("m", "", "Why?"), Stream(time.time))


async def test_a_connection_to_llama_cpp_is_not_used_twice(server, connect):
    opening, chunks, ending = STREAMS["openai"]([], ["Yes."], "stop")
    server.default = Raw(body=[opening + chunks[0]] + [""] * 20 + [ending], headers={"Server": "llama.cpp"})
    provider = connect()
    assert [(await ask(provider))[0].text for _ in range(2)] == ["Yes."] * 2
    assert len({call.port for call in server.calls()}) == 2
