"""What a call cost, and the most that one could cost. Prices are those bundled with genai-prices."""

from functools import lru_cache

from msgspec.structs import replace

from allheard.core.providers.http_route import host_of, is_local, with_defaults
from allheard.core.recovery.fallback import is_cloud_model
from allheard.core.recovery.usage import Billing, Usage
from allheard.core.settings.schema import ProviderSettings

_PROGRAM_VENDORS = {"claude": "anthropic", "codex": "openai", "gemini": "google"}
_CHARACTERS_PER_TOKEN = 4
_FEWEST_CHARACTERS_PER_TOKEN = 2
_UNLIMITED_OUTPUT = 32_000
"""What a call is taken to write at most, where we cannot set it a limit."""


@lru_cache(maxsize=256)
def billing_of(settings: ProviderSettings) -> Billing:
    settings = with_defaults(settings)
    if settings.price and settings.billing in (None, "free"):
        return "metered"
    if settings.billing:
        return settings.billing
    if settings.kind in _PROGRAM_VENDORS:
        return "metered" if settings.api_key_env else "subscription"
    if settings.price_list:
        return "metered"
    if settings.kind == "command":
        return "unknown"
    if settings.kind == "ollama" or is_local(host_of(settings.base_url or "")):
        # A server nearby that wants a key may be a gateway to paid models.
        return "unknown" if settings.api_key_env else "free"
    return "metered"


def priced(settings: ProviderSettings, model: str, usage: Usage) -> Usage:
    """The usage with its cost and billing. A stated cost stands, unless a subscription covers it."""
    billing = billing_of(settings)
    if settings.kind in _PROGRAM_VENDORS and not settings.billing and usage.billing != "unknown":
        billing = usage.billing  # the program knows which log-in it really used
    if billing == "free" and is_cloud_model(model):
        billing = "subscription"
    if billing == "subscription":
        return replace(usage, cost=None, billing=billing)
    cost = usage.cost
    if billing == "metered" and (cost is None or settings.price):
        cost = _cost(settings, model, usage)
    if cost is None:
        return replace(usage, billing="free" if billing == "free" else "unknown")
    return replace(usage, cost=cost, billing="metered")


def estimate_tokens(characters: int) -> int:
    return -(-characters // _CHARACTERS_PER_TOKEN)


def ceiling(
    settings: ProviderSettings, model: str, prompt_characters: int, output_limit: int | None
) -> float | None:
    """Dollars for a dense prompt and an answer that runs to the limit. None if not metered, or not known."""
    if billing_of(settings) != "metered":
        return None
    worst = Usage(-(-prompt_characters // _FEWEST_CHARACTERS_PER_TOKEN), output_limit or _UNLIMITED_OUTPUT)
    return _cost(settings, model, worst)


def _cost(settings: ProviderSettings, model: str, usage: Usage) -> float | None:
    if price := settings.price:
        return (usage.input_tokens * price.input + usage.output_tokens * price.output) / 1e6
    settings = with_defaults(settings)
    vendor = settings.price_list or _PROGRAM_VENDORS.get(settings.kind)
    url = settings.base_url or ""
    if vendor is None and is_local(host_of(url)):
        return None
    import genai_prices

    cached = min(usage.cached_tokens, usage.input_tokens)
    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=min(usage.cache_write_tokens, usage.input_tokens - cached),
    )
    try:
        if vendor:
            found = genai_prices.calc_price(counts, model, provider_id=vendor)
        else:
            found = genai_prices.calc_price(counts, model, provider_api_url=url)
    except (LookupError, ValueError):
        return None
    # The library lists some models without a price, and reckons those at nothing.
    unpriced = not found.total_price and (usage.input_tokens or usage.output_tokens) and "free" not in model
    return None if unpriced else float(found.total_price)
