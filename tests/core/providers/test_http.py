"""The three HTTP providers against a loopback server."""

import asyncio
import json
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core.providers.base import Request, Stream
from allheard.core.providers.registry import create
from allheard.core.providers.servers import anthropic, ollama, openai
from allheard.core.recovery.faults import FaultError
from allheard.core.recovery.policy import Policy
from allheard.core.recovery.usage import Usage
from tests.support.model_calls import ask
from tests.support.model_server import CASES, Answer, Hold, Raw, case, cut, hang
from tests.support.model_wire import STREAMS

PROTOCOLS = ["openai", "responses", "anthropic", "ollama"]
READERS = {
    "openai": openai._ChunkReader,
    "responses": openai.ResponsesReader,
    "anthropic": anthropic._MessageReader,
    "ollama": ollama._LineReader,
}
WHOLE_TEXTS = {
    "openai-answer-without-position": "Both designs have merits, and much depends on the load.",
    "openai-answer-about-rate-limits": "The plan handles both.\n\n[POSITION: SUPPORT] - ok",
    "deepseek-keep-alive-then-answer": "retried, which is right.\n\n[POSITION: SUPPORT] - ok",
    "anthropic-answer-quoting-error": "is transient, and the plan retries it.\n\n[POSITION: SUPPORT] - ok",
    "ollama-menu-echoed": "[POSITION: SUPPORT | SUPPORT_WITH_CONDITIONS | CONCERN | OBJECTION] - reason",
}


def events(*chunks):
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def read(protocol, *blocks):
    stream = Stream(time.time)
    reader = READERS[protocol](stream)
    try:
        for block in blocks:
            reader.feed(block.encode() if isinstance(block, str) else block)
        reader.end()
    except FaultError as error:
        return stream, error.fault
    return stream, None


@pytest.mark.parametrize("name", CASES)
async def test_every_failure_case(name, server, connect):
    row = CASES[name]
    server.default = case(name)
    stream, fault = await ask(connect(row["protocol"]))
    if row["kind"] in (None, "unclear"):
        assert fault is None
        assert stream.text.endswith(WHOLE_TEXTS[name])
        assert "Perhaps" not in stream.text and "The log shows" not in stream.text
    else:
        assert fault.wait == row["wait"]
        assert Policy().settle(fault, time.time()).kind == row["kind"]
    assert len(server.calls()) == 1


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_an_answer_with_its_thinking_and_usage_over_one_connection(protocol, server, connect):
    server.default = Answer("Grüße, 世界", thinking="hmm, well")
    provider = connect(protocol)
    await ask(provider)
    stream, fault = await ask(provider)
    assert (fault, stream.text, "".join(stream.thoughts)) == (None, "Grüße, 世界", "hmm, well")
    assert stream.usage == Usage(120, 40)
    first, second = server.calls()
    assert (second.system, second.prompt, second.port) == ("Be brief.", "Why?", first.port)
    assert "temperature" not in json.dumps(second.body)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_an_answer_without_its_proper_end_is_a_fault(protocol, server, connect):
    server.script("m", cut("Half"), Answer("Half", end="close"), Answer("Half", end="length"))
    provider = connect(protocol)
    results = [await ask(provider) for _ in range(3)]
    assert [(fault.kind, fault.output_limit) for _, fault in results] == [
        ("network", False),
        ("bad_output", False),
        ("bad_output", True),
    ]
    assert results[2][0].usage == Usage(120, 40)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_stopped_server_is_a_network_fault_until_it_is_back(protocol, server, connect):
    provider = connect(protocol)
    server.script("m", hang("So far"), "Back.")
    call = asyncio.create_task(ask(provider))
    await server.until_called()
    server.stop()
    assert (await call)[1].kind == "network"
    assert (await provider.check("m")).kind == "network"
    server.start()
    assert await provider.check("m") is None
    assert await provider.models() == ["m"]
    assert (await ask(provider))[0].text == "Back."
    assert len(server.calls()) == 2


async def test_text_shows_while_it_streams_and_cancelling_hangs_up(server, connect):
    server.default = Hold(Answer("abcdef"), after=1)
    stream = Stream(time.time)
    call = asyncio.create_task(connect().answer(Request("m", "", "Why?"), stream))
    async with asyncio.timeout(20):
        while not stream.pieces:
            await asyncio.sleep(0.002)
        call.cancel()
        while server.calls()[0].open:
            await asyncio.sleep(0.002)
    assert stream.text == "ab"


async def test_calls_are_not_queued_by_a_connection_limit(server, connect):
    server.default = gate = Hold("Yes.")
    provider = connect()
    calls = asyncio.gather(*(ask(provider) for _ in range(110)))
    await server.until_called(count=110)
    gate.release()
    assert {stream.text for stream, _ in await calls} == {"Yes."}


async def test_a_finished_answer_does_not_wait_for_a_server_that_lingers(server, connect, monkeypatch):
    monkeypatch.setattr("allheard.core.providers.servers.endpoint._AFTER_THE_END", 0.01)
    server.default = Raw(body=events(delta("stop", content="Done.")), linger=True)
    stream, fault = await ask(connect())
    assert (stream.text, fault) == ("Done.", None)


@given(
    st.sampled_from(PROTOCOLS), st.lists(st.integers(0, 1500), max_size=12), st.booleans(), st.integers(1, 9)
)
def test_it_does_not_matter_where_blocks_and_chunks_are_cut(protocol, cuts, crlf, size):
    text = "\n<think>Maybe [POSITION: OBJECTION] < 世界</think>\n\nUse <think> tags: data: é"
    opening, chunks, ending = STREAMS[protocol](
        [], [text[i : i + size] for i in range(0, len(text), size)], "stop"
    )
    body = (opening + "".join(chunks) + ending).replace("\n", "\r\n" if crlf else "\n").encode()
    edges = [0, *sorted(cuts), None]
    stream, fault = read(protocol, *(body[a:b] for a, b in pairwise(edges)))
    assert (fault, stream.text) == (None, "Use <think> tags: data: é")
    assert "".join(stream.thoughts) == "Maybe [POSITION: OBJECTION] < 世界"


FIELDS = (
    "choices delta content message error usage done finish_reason x_groq thinking prompt_tokens code "
    "type response output"
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(JUNK.map(lambda junk: json.dumps(junk).encode()) | st.binary(max_size=20))
def test_garbage_is_a_fault_never_a_crash_or_an_answer(junk):
    for protocol in PROTOCOLS:
        assert read(protocol, junk)[1] is not None
        assert read(protocol, b"data: " + junk + b"\n\n")[1] is not None


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (json.dumps({"error": {"code": 429, "message": "Slow down"}}, indent=2), "rate_limit"),
        (events([{"error": {"code": 503, "status": "UNAVAILABLE"}}]), "overloaded"),
        (events({"object": "error", "message": "maximum context length is 4096"}), "context_overflow"),
        (events(delta(content="Yes"), {"choices": [], "x_groq": {"error": "over_capacity"}}), "overloaded"),
        (events(delta("stop", content="Yes"), {"error": "It broke."}), "server_error"),
        (events(delta("insufficient_system_resource")), "overloaded"),
        (events(delta(refusal="I cannot."), delta("stop")), "refused"),
        (events(delta("content_filter", content="Yes"), delta("stop")), "refused"),
        (events(delta("tool_calls", content="Let me look")), "bad_output"),
        (events(delta(content="Yes")) + "data: [DONE]\n\n", "bad_output"),
        (
            events(delta(content="Do ")) + "data: {not\n\n" + events(delta("stop", content="merge")),
            "bad_output",
        ),
        (
            'error: {"code":400,"message":"the request exceeds the available context size"}\n\n',
            "context_overflow",
        ),
        ("<html><title>Sign in to the Wi-Fi</title></html>", "bad_output"),
        ("data: " + "[" * 5000 + "\n\n", "bad_output"),
    ],
    ids=lambda value: value[:40],
)
def test_errors_after_a_200(body, kind):
    assert read("openai", body)[1].kind == kind


@pytest.mark.parametrize(
    "body",
    [
        events(delta(reasoning="Hm"), delta("stop", content="Yes")),
        "\ufeff" + events(delta(reasoning_details=[{"text": "Hm"}]), delta("STOP", content="Yes")).rstrip(),
        events(
            {"choices": [], "prompt_filter_results": []},
            delta(content=[{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]),
            delta("stop", content=[{"type": "text", "text": "Yes"}]) | {"usage": "odd"},
        ),
        json.dumps(
            {"choices": [{"message": {"content": "<think>Hm</think>Yes"}, "finish_reason": "stop"}]}, indent=1
        ),
    ],
)
def test_dialects_of_a_good_answer(body):
    stream, fault = read("openai", body)
    assert (fault, stream.text, "".join(stream.thoughts)) == (None, "Yes", "Hm")


def test_an_endless_line_is_refused():
    assert read("openai", "data: ", *["x" * 2**20] * 15)[1].detail.endswith("has no end.")


def test_usage_holds_hidden_reasoning_cache_and_a_stated_cost():
    counts = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 165, "cost": 0.25}
    counts["prompt_tokens_details"] = {"cached_tokens": 80}
    stream, _ = read("openai", events(delta("stop", content="Yes") | {"usage": counts}))
    assert stream.usage == Usage(100, 65, cached_tokens=80, cost=0.25)
    counts = {"input_tokens": 5, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 15}
    stream, _ = read("anthropic", events({"message": {"usage": counts}}, {"usage": {"output_tokens": 7}}))
    assert stream.usage == Usage(100, 7, cached_tokens=80, cache_write_tokens=15)


async def test_output_before_a_break_is_still_counted(server, connect):
    server.default = Answer("word " * 400, end="close")
    stream, _ = await ask(connect("anthropic"))
    assert stream.usage == Usage(120, 500, estimated=True)


async def test_the_output_limit_follows_the_remedy(server, connect):
    provider = connect(max_output=1000, output_limit_field="max_completion_tokens", stream_usage=False)
    for remedy in ("plain", "shorter", "condensed"):
        await ask(provider, remedy=remedy)
    assert [call.body["max_completion_tokens"] for call in server.calls()] == [1000, 2000, 500]
    assert not {"max_tokens", "stream_options"} & server.calls()[0].body.keys()


def test_a_metered_call_always_has_an_output_limit(server):
    request = Request("m", "", "")
    assert create("work", server.settings()).output_limit(request) is None
    assert create("work", server.settings(price_list="openai")).output_limit(request) == 32_000


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: 16384. This model supports at most 4096 completion tokens",
        "max_tokens: 16384 > 4096, which is the maximum allowed number of output tokens",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
        "`max_completion_tokens` must be less than or equal to `4096`",
        "Add credits, or use fewer max_tokens. You requested up to 16384 tokens, but can only afford 4096.",
    ],
)
async def test_a_models_lower_output_limit_is_learned(message, server, connect):
    server.script("m", Raw(400, {"error": {"message": message}}), "Yes.")
    provider = connect(max_output=16384)
    assert Policy().rule((await ask(provider))[1]).retries
    await ask(provider, remedy="shorter")
    assert server.calls()[1].body["max_tokens"] == 4096


async def test_ollama_never_cuts_a_prompt_and_keeps_its_context_size(server, connect):
    provider = connect("ollama")
    for prompt in ("Why?", "word " * 10_000, "Why?"):
        await ask(provider, prompt=prompt)
    await ask(connect("ollama", context=512), remedy="position")
    bodies = [call.body for call in server.calls()]
    assert [body["options"]["num_ctx"] for body in bodies] == [8192, 32768, 32768, 512]
    assert all(
        b["truncate"] is False and b["shift"] is False and b["options"]["num_predict"] > 0 for b in bodies
    )
    assert "format" not in bodies[0]
    assert "OBJECTION" in bodies[3]["format"]["properties"]["position"]["enum"]


async def test_ollama_names_the_window_that_a_prompt_must_fit(server, connect):
    server.context = 2048
    server.script("m", case("ollama-context-length"), case("ollama-no-memory"))
    provider = connect("ollama")
    faults = [(await ask(provider, prompt="word " * 10_000))[1] for _ in range(2)]
    assert [(fault.kind, fault.window) for fault in faults] == [
        ("context_overflow", 2048),
        ("context_overflow", 8192),
    ]


async def test_ollama_tells_a_full_window_from_the_output_limit(server, connect):
    server.default = Answer("Half", end="length")
    assert (await ask(connect("ollama", context=160)))[1].kind == "context_overflow"
    assert (await ask(connect("ollama", context=1600)))[1].output_limit


async def test_a_prompt_of_several_megabytes_goes_through(server, connect):
    await ask(connect(), prompt="é" * 1_500_000)
    assert len(server.calls()[0].prompt) == 1_500_000


@pytest.mark.parametrize(
    ("protocol", "ending", "path"),
    [
        ("openai", "/", "/v1/chat/completions"),
        ("openai", "/chat/completions?api-version=2", "/v1/chat/completions?api-version=2"),
        ("anthropic", "/v1/", "/v1/messages"),
        ("ollama", "/v1", "/api/chat"),
    ],
)
async def test_addresses_as_people_paste_them(protocol, ending, path, server, connect):
    await ask(connect(protocol, base_url=server.base_url(protocol) + ending))
    assert server.calls()[0].path == path


@pytest.mark.parametrize(
    ("native", "kind"),
    [
        ("network_error", "server_error"),
        ("MAX_TOKENS", "bad_output"),
        ("model_context_window_exceeded", "context_overflow"),
        ("IMAGE_SAFETY", "refused"),
        ("sensitive", "refused"),
        ("MALFORMED_FUNCTION_CALL", "bad_output"),
        *((whole, None) for whole in ("STOP", "end_turn", "completed", "eos", "stop_sequence", 2)),
    ],
)
def test_the_vendors_own_ending_outranks_a_gateways_stop(native, kind):
    kept = {"native_finish_reason": native}
    for fields in (kept, {"provider_specific_fields": kept}):
        last = {"choices": [{"finish_reason": "stop", **fields}]}
        fault = read("openai", events(delta(content="Yes"), last, delta("stop")))[1]
        assert (fault and fault.kind) == kind


def counted(tokens, **more):
    return Raw(body=events(delta("stop", content="Yes") | {"usage": {"prompt_tokens": tokens, **more}}))


@pytest.mark.parametrize(
    ("prompt", "tokens"),
    [("word " * 120_000, 4096), ("word " * 5000, 4095), ("世界" * 20_000, 3000)],
    ids=["far", "just", "Chinese"],
)
async def test_a_prompt_that_the_server_cut_is_an_overflow(prompt, tokens, server, connect):
    server.default = counted(tokens)
    stream, fault = await ask(connect(), prompt)
    assert (fault.kind, fault.window, stream.text) == ("context_overflow", tokens, "")


async def test_cached_tokens_and_sparse_text_are_not_taken_for_a_cut(server, connect):
    long = "word " * 50_000
    for prompt, *replies in [
        (long, counted(900, prompt_tokens_details={"cached_tokens": 49_100})),
        (long, counted(900, cache_creation_input_tokens=49_100)),
        (long, counted(50_000), counted(900)),
        (long, counted(1)),
        (("=" * 80 + "\n" + " " * 80) * 2000, counted(4096)),
    ]:
        server.script("m", *replies)
        provider = connect()
        assert [(await ask(provider, prompt))[1] for _ in replies] == [None] * len(replies)


async def test_ollama_sends_nothing_to_its_cloud_under_a_local_name(server, connect):
    server.models = Raw(body={"remote_host": "https://ollama.com:443"})
    provider = connect("ollama")
    assert ((await ask(provider))[1].kind, server.calls()) == ("config", [])
    places = [provider.place(model) for model in ("qwen3", "big:cloud", "big:120b-cloud", "word-cloud")]
    assert places == ["this machine", "ollama.com", "ollama.com", "this machine"]
