"""The Ollama provider against a real server and model."""

import asyncio
import time

import pytest

from allheard.core.providers.base import Request, Stream
from allheard.core.providers.registry import create
from allheard.core.recovery.faults import FaultError
from allheard.core.settings.schema import ProviderSettings
from tests.live.ollama import MODEL
from tests.support.processes import eventually
from tests.support.stand_in import attempt

pytestmark = pytest.mark.live

TRAINED_CONTEXT = 8192
ESSAY = "Write a very long essay on the history of the world."


@pytest.fixture
async def connect(ollama):
    opened = []

    def connect(**settings):
        opened.append(create("local", ProviderSettings("ollama", base_url=ollama.url, **settings)))
        return opened[-1]

    yield connect
    for provider in opened:
        await provider.close()


async def test_it_answers_and_counts_tokens(connect):
    stream = Stream(time.monotonic)
    await connect().answer(
        Request(MODEL, "Be brief.", "What is the capital of France?", temperature=0), stream
    )
    assert "Paris" in stream.text
    assert stream.usage.input_tokens > 10 and stream.usage.output_tokens > 0


async def test_it_lists_its_model_and_names_a_missing_one(connect):
    provider = connect()
    assert await provider.models() == [f"{MODEL}:latest"]
    assert await provider.check(MODEL) is None
    for fault in (await provider.check("absent"), (await attempt(provider, model="absent"))[1]):
        assert fault.kind == "config" and "ollama pull absent" in fault.detail


@pytest.mark.parametrize(("context", "words"), [(512, 600), (None, 10_000), (None, 100_000)])
async def test_a_prompt_over_the_context_is_an_overflow_and_is_never_cut(connect, ollama, context, words):
    stream, fault = await attempt(connect(context=context), "word " * words, MODEL)
    assert (stream.text, fault.kind, fault.window) == ("", "context_overflow", context or TRAINED_CONTEXT)
    assert "truncating input" not in ollama.log.read_text()


async def test_an_answer_that_reaches_the_output_limit_is_a_fault(connect):
    stream, fault = await attempt(connect(max_output=3), ESSAY, MODEL)
    assert stream.text and (fault.kind, fault.output_limit) == ("bad_output", True)


async def test_a_position_asked_for_alone_is_one_of_the_four(connect):
    stream = Stream(time.monotonic)
    await connect().answer(Request(MODEL, "", "Do you support backups?", "position", temperature=0), stream)
    assert any(position in stream.text for position in ("SUPPORT", "CONCERN", "OBJECTION"))


async def test_a_server_that_dies_mid_answer_is_a_network_fault_until_it_is_back(connect, ollama):
    provider, stream = connect(), Stream(time.monotonic)
    call = asyncio.create_task(provider.answer(Request(MODEL, "", ESSAY, temperature=0), stream))
    await asyncio.to_thread(eventually, lambda: stream.pieces, 120)
    ollama.stop()
    with pytest.raises(FaultError) as raised:
        await call
    assert raised.value.fault.kind == (await provider.check(MODEL)).kind == "network"
    ollama.start()
    assert await provider.check(MODEL) is None
