"""The shape of `config.toml`."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from allheard.core.effort import Effort
from allheard.core.limits import ROUNDS
from allheard.core.recovery.policy import Dollars, Limits, Policy, PositiveSeconds, Seconds
from allheard.core.recovery.usage import Billing

Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(gt=0, le=1)]
ProviderKind = Literal["openai", "anthropic", "ollama", "claude", "codex", "gemini", "command"]


class _Table(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Price(_Table, frozen=True):
    """Dollars per million tokens."""

    input: Dollars
    output: Dollars
    cached: Dollars | None = None
    cache_write: Dollars | None = None


class ProviderSettings(_Table, frozen=True):
    kind: ProviderKind
    base_url: str | None = None
    api_key_env: str | None = None
    api_key_header: str | None = None
    """A header that takes the bare key, in place of the protocol's own. Azure wants `api-key`."""
    command: tuple[str, ...] = ()
    """The program and its arguments. For an agent program, what to run in place of its usual name."""
    pass_env: tuple[str, ...] = ()
    """More environment variables that a program may see."""
    max_parallel: Count | None = None
    max_output: Count | None = None
    output_limit_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    stream_usage: bool = True
    context: Count | None = None
    """The context size to ask Ollama for, in tokens."""
    billing: Billing | None = None
    price: Price | None = None
    price_list: str | None = None
    """The vendor whose prices apply, by its id in the price library."""
    headers: dict[str, str] = {}
    """More headers, each with the variable that holds its value."""
    extra_body: dict[str, Any] = {}
    api: Literal["chat", "responses"] | None = None
    cache_marks: Literal["anthropic", "openai", "off"] | None = None
    """The form of cache marks, where the model's name does not tell."""


class ExpertSettings(_Table, frozen=True):
    model: str
    """`provider/model`, or `human`."""
    role: str | None = None
    prompt: str | None = None
    fallback: tuple[str, ...] = ()
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    effort: Effort | None = None


class PanelSettings(_Table, frozen=True):
    experts: tuple[str, ...]


class TypeSettings(_Table, frozen=True):
    """A discussion type, or changes to a built-in one."""

    threshold: Share | None = None
    partial_threshold: Share | None = None
    critical_roles: tuple[str, ...] | None = None
    max_missing_critical: Annotated[int, Meta(ge=0)] | None = None
    min_votes: Count | None = None
    rounds: Annotated[int, Meta(ge=1, le=ROUNDS)] | None = None
    response: PositiveSeconds | None = None
    silence: PositiveSeconds | None = None
    turn: PositiveSeconds | None = None
    max_wait: Seconds | None = None
    deadline: PositiveSeconds | None = None
    budget: Dollars | None = None
    check_brief: bool | None = None
    check_citations: bool | None = None
    check_claims: bool | None = None
    check_sources: bool | None = None
    check_quality: bool | None = None


class McpServerSettings(_Table, frozen=True):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    pass_env: tuple[str, ...] = ()
    fallback: dict[str, tuple[str, ...]] = {}
    """For a tool of this server, the `SERVER:TOOL` names to try when it fails."""


class EvidenceSettings(_Table, frozen=True):
    exclude: tuple[str, ...] = ()
    """Files that match these globs are always left out."""
    repo: bool = False
    """Every discussion that starts in a repository has `--repo`."""
    archive: bool = False
    """Look for an archived copy of an inaccessible page without asking first."""
    archive_url: str = "https://archive.org/wayback/available"
    search_tool: str | None = None
    """`SERVER:TOOL`, called with a `query` when every source is weak."""


class DashboardSettings(_Table, frozen=True):
    theme: str | None = None
    bell: bool = True
    keys: dict[str, str] = {}


class Settings(_Table, frozen=True):
    providers: dict[str, ProviderSettings] = {}
    """The file's entries, laid over the presets."""
    experts: dict[str, ExpertSettings] = {}
    panels: dict[str, PanelSettings] = {}
    types: dict[str, TypeSettings] = {}
    limits: Limits = Limits()
    recovery: Policy = Policy()
    """The `[recovery]` table with its rows, and `limits` again."""
    mcp_servers: dict[str, McpServerSettings] = {}
    evidence: EvidenceSettings = EvidenceSettings()
    dashboard: DashboardSettings = DashboardSettings()
