"""What a call cost, and what caching saved of that."""

import re

from msgspec.structs import replace

from allheard.core.providers import price_list
from allheard.core.providers.http_route import address_of, host_of, is_local, with_defaults
from allheard.core.providers.traits import traits_of
from allheard.core.recovery.fallback import is_cloud_model
from allheard.core.recovery.usage import Billing, Usage
from allheard.core.settings.schema import Price, ProviderSettings

_PROGRAM_VENDORS = {"claude": "anthropic", "codex": "openai", "gemini": "google"}
# These are the shares of the input price that Anthropic and OpenAI charge for a marked prefix.
_CACHE_READ, _CACHE_WRITE = 0.1, 1.25


def billing_of(settings: ProviderSettings, reported: Billing | None = None) -> Billing:
    """`reported` is what a program knows of its own log-in."""
    if settings.price and settings.billing in (None, "free"):
        return "metered"
    if settings.billing:
        return settings.billing
    if settings.kind in _PROGRAM_VENDORS:
        return reported or ("metered" if settings.api_key_env else "subscription")
    settings = with_defaults(settings)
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
    billing = billing_of(settings, None if usage.billing == "unknown" else usage.billing)
    if billing == "subscription" or (billing == "free" and is_cloud_model(model)):
        return replace(usage, cost=None, billing="subscription")
    price = price_of(settings, model, usage.input_tokens) if billing == "metered" else None
    if price is None:
        unpriced: Billing = "free" if billing == "free" else "unknown"
        return replace(usage, billing=unpriced if usage.cost is None else "metered")
    cost = cost_at(price, usage)
    saved = cost_at(price, Usage(usage.input_tokens, usage.output_tokens)) - cost
    if usage.cost is not None and not settings.price:
        cost = usage.cost
    return replace(usage, cost=cost, saved=saved, billing="metered")


def cost_at(price: Price, usage: Usage) -> float:
    cached = min(usage.cached_tokens, usage.input_tokens)
    written = min(usage.cache_write_tokens, usage.input_tokens - cached)
    return (
        (usage.input_tokens - cached - written) * price.input
        + cached * (price.input if price.cached is None else price.cached)
        + written * (price.input * _CACHE_WRITE if price.cache_write is None else price.cache_write)
        + usage.output_tokens * price.output
    ) / 1e6


def price_of(settings: ProviderSettings, model: str, input_tokens: int = 0) -> Price | None:
    """The user's price, else the server's own, the vendor's, or that of the model's maker."""
    if price := settings.price:
        marked = settings.kind in ("anthropic", "claude") or settings.cache_marks not in (None, "off")
        if price.cached is None and (marked or traits_of(model).cache_marks):
            return replace(price, cached=price.input * _CACHE_READ)
        return price
    settings = with_defaults(settings)
    address = address_of(settings.base_url or "")
    tiers = price_list.servers_price(address, model)
    source = settings.price_list or _PROGRAM_VENDORS.get(settings.kind)
    if not tiers and (source or not is_local(host_of(address))):
        tiers = price_list.list_price(source or address, model) or _makers_price(model)
    return next((price for start, price in reversed(tiers) if input_tokens > start or not start), None)


def _makers_price(model: str) -> price_list.PriceTiers:
    """A gateway passes on the maker's price, under a name such as `anthropic/claude-opus-5.6`."""
    maker, name = traits_of(model).maker, model.rpartition("/")[2]
    if maker is None or name.endswith(":free"):
        return []
    if maker == "anthropic":
        name = re.sub(r"^.*(?=claude-)", "", name).replace(".", "-")
    return price_list.list_price(maker, name.partition(":")[0])
