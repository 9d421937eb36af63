"""The HTTP providers against the real LiteLLM proxy, with a loopback vendor behind it, and real llama.cpp."""

import pytest

from allheard.core.providers.registry import create
from allheard.core.settings.schema import ProviderSettings
from tests.live.servers import litellm, llama_server
from tests.support.billing import Bill
from tests.support.model_calls import ask
from tests.support.model_server import Answer, ModelServer, Raw, case

pytestmark = pytest.mark.live

CLAUDE, GPT = "claude-sonnet-5-5", "gpt-6-sol"
MATERIAL = "One line of the material.\n" * 1000


@pytest.fixture(scope="module")
def _gateway(tmp_path_factory):
    with ModelServer() as vendor:
        models = {
            model: {"model": f"{kind}/{model}", "api_base": vendor.base_url(kind), "api_key": "dummy"}
            for kind, model in (("anthropic", CLAUDE), ("openai", GPT))
        }
        with litellm(tmp_path_factory.mktemp("litellm"), models) as url:
            yield vendor, url


@pytest.fixture
async def gateway(_gateway, monkeypatch):
    """The vendor behind the proxy, and a provider in front of it for each protocol."""
    vendor, url = _gateway
    monkeypatch.setenv("GATEWAY_KEY", "sk-dummy-master-key")
    providers = {
        kind: create("gateway", ProviderSettings(kind, base_url=url, api_key_env="GATEWAY_KEY"))
        for kind in ("openai", "anthropic")
    }
    yield vendor, providers
    for provider in providers.values():
        await provider.close()


@pytest.mark.parametrize(("kind", "model"), [("openai", CLAUDE), ("openai", GPT), ("anthropic", CLAUDE)])
async def test_cache_marks_and_effort_reach_the_vendor_and_its_counts_come_back(gateway, kind, model):
    vendor, providers = gateway
    vendor.script(model, bill := Bill(lambda call: "Yes."))
    for role in ("First role.", "Second role."):
        fields = {"model": model, "effort": "low", "cache_points": (len(MATERIAL),)}
        stream, fault = await ask(providers[kind], MATERIAL + role, **fields)
        assert (stream.text, fault) == ("Yes.", None)
        usage, billed = stream.usage, bill.calls[-1]
        assert (
            usage.input_tokens,
            usage.output_tokens,
            usage.cached_tokens,
            usage.cache_write_tokens,
        ) == billed
    assert bill.input_cost < 0.7 * bill.uncached_cost
    sent = vendor.calls(model)[-1].body
    assert "low" in (sent.get("reasoning_effort"), sent.get("output_config", {}).get("effort"))


@pytest.mark.parametrize(
    ("model", "reply", "kind"),
    [
        (CLAUDE, Answer("Half", end="length"), "bad_output"),
        (CLAUDE, Answer("No.", end="refusal"), "refused"),
        (CLAUDE, Raw(400, {"error": {"message": "Your credit balance is too low"}}), "quota"),
        (GPT, Raw(400, {"error": {"message": "No.", "code": "bio_policy"}}), "refused"),
        (GPT, case("openai-server-error"), "server_error"),
    ],
)
async def test_a_vendors_fault_keeps_its_kind_through_the_gateway(gateway, model, reply, kind):
    vendor, providers = gateway
    vendor.script(model, reply)
    fault = (await ask(providers["openai"], model=model))[1]
    assert fault.kind == kind, fault


async def test_the_gateway_lists_its_models_and_an_unknown_one_is_a_wrong_setting(gateway):
    provider = gateway[1]["openai"]
    assert set(await provider.models()) == {CLAUDE, GPT}
    assert (await ask(provider, model="absent"))[1].kind == "config"


async def test_llama_cpp_answers_and_tells_a_full_window_from_the_output_limit(ollama, tmp_path):
    with llama_server(tmp_path, ollama.weights(), context=1024) as url:
        plain, brief = (
            create("llamacpp", ProviderSettings("openai", base_url=f"{url}/v1", **more))
            for more in ({"extra_body": {"ignore_eos": True}}, {"max_output": 3})
        )
        cut, limit = await ask(brief, "Write a very long essay.", effort="high")
        assert cut.text and cut.usage.input_tokens > 10 and limit.output_limit
        # The second time, the prompt is in its cache, which must not look like a prompt that was cut.
        for words in (980, 980, 3000):
            fault = (await ask(plain, "word " * words))[1]
            assert (fault.kind, fault.window) == ("context_overflow", 1024)
        await plain.close()
        await brief.close()
