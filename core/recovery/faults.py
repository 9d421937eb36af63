"""A fault: the classified failure of one attempt."""

from typing import Literal

from msgspec import Struct

Kind = Literal[
    "timeout",
    "network",
    "server_error",
    "overloaded",
    "rate_limit",
    "quota",
    "auth",
    "config",
    "not_installed",
    "context_overflow",
    "bad_output",
    "unclear",
    "refused",
    "spawn_failed",
    "resource_exhausted",
    "unknown",
    # Fetching a source
    "inaccessible",
    "unreadable",
    "tool_failed",
    # Nothing broke, but the question waits for a person
    "human",
    "stopped",
]


class Fault(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    detail: str = ""
    """The provider's own words. The engine redacts them before they are stored or shown."""
    code: str | None = None
    """An error code such as E302. Where the policy table has a row for it, that row applies."""
    wait: float | None = None
    """Seconds that the provider asked us to wait."""
    reset_at: float | None = None
    """When a quota comes back, in seconds since the epoch."""
    model_only: bool = False
    """The limit is on this model, not on the whole provider."""
    output_limit: bool = False
    """The answer was cut off at the output limit."""
    window: int | None = None
    """The model's context size in tokens, where an overflow names it."""
    lacks: Literal["position", "choice"] = "position"
    """An unclear answer does not give this."""


class FaultError(Exception):
    """How a provider reports a fault."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.kind)
        self.fault = fault
