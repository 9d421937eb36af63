import subprocess
import sys

import pytest
from msgspec.structs import replace

from allheard.core.providers.pricing import billing_of, ceiling, priced
from allheard.core.recovery.usage import Usage
from allheard.core.settings.presets import PRESETS
from allheard.core.settings.schema import Price, ProviderSettings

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
    assert priced(PRESETS["openai"], "gpt-4o", cached) == replace(cached, cost=11.25, billing="metered")
    azure = ProviderSettings("openai", base_url="https://mine.openai.azure.com/openai/v1")
    assert priced(azure, "gpt-4o", MILLIONS).cost == pytest.approx(12.5)


def test_unknown_stays_unknown_and_a_subscription_has_no_cost():
    assert priced(PRESETS["openai"], "no-such-model", MILLIONS) == MILLIONS
    assert ceiling(PRESETS["openai"], "no-such-model", 1000, 1000) is None
    assert priced(PRESETS["claude"], "opus", Usage(cost=3.0)) == Usage(billing="subscription")
    assert ceiling(PRESETS["claude"], "claude-opus-4-1", 1000, 1000) is None


def test_a_program_that_was_logged_in_with_a_key_is_metered():
    assert priced(PRESETS["codex"], "gpt-4o", replace(MILLIONS, billing="metered")).cost == pytest.approx(
        12.5
    )


def test_a_stated_cost_stands():
    assert priced(PRESETS["openrouter"], "openai/gpt-4o", replace(MILLIONS, cost=0.5)).cost == 0.5


def test_the_ceiling_allows_for_dense_text_and_a_full_answer():
    assert ceiling(replace(NEARBY, price=Price(1, 10)), "m", 2_000_000, 100_000) == pytest.approx(2)


def test_every_preset_names_a_price_list_that_exists():
    from genai_prices.data import providers

    assert {preset.price_list for preset in PRESETS.values()} - {None} <= {vendor.id for vendor in providers}


def test_local_models_never_load_the_price_library():
    code = """import sys
from allheard.core.providers.pricing import *
for more in ({}, {"api_key_env": "KEY"}, {"billing": "metered"}):
    local = ProviderSettings("openai", base_url="http://127.0.0.1:9", **more)
    priced(local, "gpt-4o", Usage(1, 1)), ceiling(local, "gpt-4o", 1, 1)
print(sorted({"genai_prices", "aiohttp"} & set(sys.modules)))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
