"""What one attempt used, whether it was answered or not."""

from typing import Literal

from msgspec import Struct

Billing = Literal["metered", "subscription", "free", "unknown"]


class Usage(Struct, frozen=True, omit_defaults=True):
    input_tokens: int = 0
    """All input, cached or not."""
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None
    """Dollars, where the call is metered and its price is known."""
    billing: Billing = "unknown"
    estimated: bool = False
    """The provider gave no counts, so they come from the length of the text."""
    saved: float = 0.0
    """Dollars that caching took off the cost. It is below 0 for a call that wrote the cache."""
