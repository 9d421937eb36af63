"""Reading `config.toml`. Any mistake gets one sentence with its line, and never repeats a value."""

import re
from typing import Any, get_args

from msgspec.structs import replace

from allheard.core.discussion.setup import HUMAN, IMPORTED
from allheard.core.home import Home
from allheard.core.limits import SETTINGS_BYTES
from allheard.core.recovery.policy import RULES, Limits, Policy, RuleChange
from allheard.core.settings import schema
from allheard.core.settings.presets import PRESETS, presets
from allheard.core.settings.schema import ProviderKind, ProviderSettings, Settings
from allheard.core.settings.toml_file import TomlFile, Where

RESERVED_PROVIDERS = (HUMAN, IMPORTED, "web", "tool")
_OUR_FIELDS = (
    *("model", "messages", "input", "system", "instructions", "stream", "n"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
)
NAME = r"\w[\w-]{0,63}"
"""Names go into ids, which dots divide, and into models, which a slash does."""
NAME_ADVICE = "A name may hold only letters, digits, _ and -."
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")


def load_settings(home: Home) -> Settings:
    if not home.config_named and not home.config.exists():
        return Settings(providers=presets())
    file = TomlFile(home.config, SETTINGS_BYTES)
    file.only(file.data, (), Settings.__struct_fields__)
    limits = file.struct(file.data.get("limits", {}), Limits, ("limits",))
    return Settings(
        providers=presets()
        | {name: _provider(file, name, raw) for name, raw in _named(file, "providers").items()},
        experts=_section(file, "experts", schema.ExpertSettings),
        panels=_section(file, "panels", schema.PanelSettings),
        types=_section(file, "types", schema.TypeSettings),
        limits=limits,
        recovery=_policy(file, limits),
        mcp_servers=_section(file, "mcp_servers", schema.McpServerSettings),
        evidence=file.struct(file.data.get("evidence", {}), schema.EvidenceSettings, ("evidence",)),
        dashboard=file.struct(file.data.get("dashboard", {}), schema.DashboardSettings, ("dashboard",)),
    )


def _named(file: TomlFile, section: str) -> dict[str, Any]:
    tables = file.table(file.data.get(section, {}), (section,))
    for name in tables:
        if not re.fullmatch(NAME, name):
            raise file.mistake((section, name), f"{NAME_ADVICE} Rename it.")
    return tables


def _section(file: TomlFile, section: str, shape: Any) -> dict[str, Any]:
    return {name: file.struct(raw, shape, (section, name)) for name, raw in _named(file, section).items()}


def _provider(file: TomlFile, name: str, raw: object) -> ProviderSettings:
    where = ("providers", name)
    entry = file.table(raw, where)
    if name in RESERVED_PROVIDERS:
        raise file.mistake(where, f"The name {name!r} is reserved. Rename the provider.")
    if "api_key" in entry:
        advice = (
            "Keys are named, never stored: put it in a variable, and that variable's name in api_key_env."
        )
        raise file.mistake((*where, "api_key"), advice)
    preset = presets().get(name)
    if isinstance(kind := entry.get("kind", preset and preset.kind), str):
        entry = {**entry, "kind": file.choice(kind.lower(), get_args(ProviderKind), (*where, "kind"))}
    provider = file.struct(entry, ProviderSettings, where)
    if preset and preset.kind == provider.kind:
        if (
            provider.base_url not in (None, preset.base_url, PRESETS[name].base_url)
            and "api_key_env" not in entry
        ):
            # A vendor's key goes to another address only where the settings say so.
            preset = replace(preset, api_key_env=None, price_list=None, headers={})
        provider = replace(preset, **{field: getattr(provider, field) for field in entry})
    if provider.api_key_env is not None and not _VARIABLE.fullmatch(provider.api_key_env):
        raise file.mistake((*where, "api_key_env"), "It must be the name of a variable, not the key itself.")
    if provider.base_url is not None and not re.match(r"https?://[^\s/]", provider.base_url, re.IGNORECASE):
        raise file.mistake(
            (*where, "base_url"), "It must be an address that starts with http:// or https://."
        )
    if provider.kind == "command" and not provider.command:
        raise file.mistake(where, 'Name the program, as in command = ["llm", "-m", "{model}"].')
    if provider.kind == "openai" and provider.base_url is None:
        raise file.mistake(where, 'Give its address, as in base_url = "http://127.0.0.1:8080/v1".')
    _check_additions(file, where, provider)
    return provider


def _check_additions(file: TomlFile, where: Where, provider: ProviderSettings) -> None:
    for header, variable in provider.headers.items():
        if not re.fullmatch(r"[\w-]+", header, re.ASCII) or not _VARIABLE.fullmatch(variable):
            advice = 'Name the variable that holds each value, as in headers = { X-Team = "TEAM_ID" }.'
            raise file.mistake((*where, "headers"), advice)
    if provider.headers and provider.kind == "command":
        raise file.mistake((*where, "headers"), "A command sends no headers. Use pass_env.")
    if provider.extra_body and provider.kind in ("codex", "gemini", "command"):
        raise file.mistake(
            (*where, "extra_body"), f"The kind {provider.kind} takes no extra_body. Remove it."
        )
    for field in provider.extra_body.keys() & _OUR_FIELDS:
        advice = "Use max_output." if field.startswith("max_") else "Remove it."
        raise file.mistake((*where, "extra_body", field), f"allheard sets this field itself. {advice}")


def _policy(file: TomlFile, limits: Limits) -> Policy:
    table = file.table(file.data.get("recovery", {}), ("recovery",))
    file.only(table, ("recovery",), ["round_end", "final", *RULES])
    passes = file.struct({key: table[key] for key in table if key not in RULES}, Policy, ("recovery",))
    changes = {row: file.struct(table[row], RuleChange, ("recovery", row)) for row in table if row in RULES}
    return replace(passes, limits=limits, changes=changes)
