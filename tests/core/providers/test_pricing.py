import subprocess
import sys

import pytest
from msgspec.structs import replace

from allheard.core.providers.pricing import billing_of, price_of, priced
from allheard.core.recovery.usage import Usage
from allheard.core.settings.presets import PRESETS
from allheard.core.settings.schema import Price, ProviderSettings
from tests.support.model_server import Raw

NEARBY = ProviderSettings("openai", base_url="http://127.0.0.1:9/v1")
MILLIONS = Usage(1_000_000, 1_000_000)


@pytest.mark.parametrize(
    ("settings", "billing"),
    [
        (PRESETS["claude"], "subscription"),
        (replace(PRESETS["claude"], api_key_env="KEY"), "metered"),
        (PRESETS["ollama"], "free"),
        (replace(PRESETS["vllm"], price=Price(1, 1)), "metered"),
        (PRESETS["groq"], "metered"),
        (ProviderSettings("anthropic"), "metered"),
        (NEARBY, "free"),
        (replace(NEARBY, api_key_env="KEY"), "unknown"),
        (ProviderSettings("command", command=("llm",)), "unknown"),
    ],
)
def test_billing(settings, billing):
    assert billing_of(settings) == billing


def test_list_prices_with_the_discount_for_cached_input():
    assert priced(PRESETS["openai"], "gpt-4o", MILLIONS).cost == pytest.approx(12.5)
    cached = replace(MILLIONS, cached_tokens=1_000_000)
    assert priced(PRESETS["openai"], "gpt-4o", cached) == replace(
        cached, cost=11.25, saved=1.25, billing="metered"
    )
    azure = ProviderSettings("openai", base_url="https://mine.openai.azure.com/openai/v1")
    assert priced(azure, "gpt-4o", MILLIONS).cost == pytest.approx(12.5)


def test_unknown_stays_unknown_and_a_subscription_has_no_cost():
    assert priced(PRESETS["openai"], "no-such-model", MILLIONS) == MILLIONS
    assert priced(PRESETS["claude"], "opus", Usage(cost=3.0)) == Usage(billing="subscription")


def test_a_program_that_was_logged_in_with_a_key_is_metered():
    assert priced(PRESETS["codex"], "gpt-4o", replace(MILLIONS, billing="metered")).cost == pytest.approx(
        12.5
    )


def test_a_stated_cost_stands():
    assert priced(PRESETS["openrouter"], "openai/gpt-4o", replace(MILLIONS, cost=0.5)).cost == 0.5


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        *(("claude", alias) for alias in ("default", "sonnet", "opus", "haiku")),
        ("codex", "default"),
        ("gemini", "pro"),
        ("gemini", "flash"),
        ("openrouter", "anthropic/claude-sonnet-5.6"),
        ("openrouter", "openai/gpt-6.2-sol"),
    ],
)
def test_the_names_that_init_writes_have_a_price(provider, model):
    assert priced(PRESETS[provider], model, replace(MILLIONS, billing="metered")).cost > 0


def test_a_long_prompt_has_the_higher_price_and_a_written_cache_costs_more():
    short, long = (
        price_of(PRESETS["anthropic"], "claude-sonnet-4-5", tokens) for tokens in (200_000, 200_001)
    )
    assert (short, long.input) == (Price(3, 15, 0.3, 3.75), 6)
    own = ProviderSettings("anthropic", price=Price(4, 0))
    written, read = Usage(10**6, cache_write_tokens=10**6), Usage(10**6, cached_tokens=10**6)
    assert [(each.cost, each.saved) for each in (priced(own, "m", written), priced(own, "m", read))] == [
        (5, -1),
        pytest.approx((0.4, 3.6)),
    ]


async def test_a_servers_own_prices_are_kept_from_its_list(server, connect):
    pricing = {"prompt": "0.000002", "completion": "0.00001", "input_cache_read": "0.0000002"}
    rows = [
        {"id": "new", "pricing": pricing},
        {"id": "auto", "pricing": {"prompt": "-1", "completion": "-1"}},
    ]
    server.models = Raw(body={"data": rows})
    provider = connect(billing="metered")
    await provider.models()
    assert priced(provider.settings, "new", MILLIONS).cost == pytest.approx(12)
    assert price_of(provider.settings, "auto") is None


def test_a_second_start_needs_no_price_library_and_a_broken_note_does_no_harm(home):
    (home / "prices.json").write_bytes(b"\xff{")
    price = price_of(PRESETS["openai"], "gpt-4o")
    code = """import sys
from allheard.core.providers.pricing import price_of
from allheard.core.settings.presets import PRESETS
print(price_of(PRESETS["openai"], "gpt-4o"), "genai_prices" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{price} False\n"


def test_every_preset_names_a_price_list_that_exists():
    from genai_prices.data import providers

    assert {preset.price_list for preset in PRESETS.values()} - {None} <= {vendor.id for vendor in providers}


def test_local_models_never_load_the_price_library():
    code = """import sys
from allheard.core.providers.pricing import *
for more in ({}, {"api_key_env": "KEY"}, {"billing": "metered"}):
    local = ProviderSettings("openai", base_url="http://127.0.0.1:9", **more)
    priced(local, "gpt-4o", Usage(1, 1))
print(sorted({"genai_prices", "aiohttp"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
