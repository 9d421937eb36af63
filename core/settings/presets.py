"""The providers that need no entry in the settings. An entry of the same name changes one."""

import os

from msgspec.structs import replace

from allheard.core.settings.schema import ProviderSettings

PRESETS: dict[str, ProviderSettings] = {
    "claude": ProviderSettings("claude"),
    "codex": ProviderSettings("codex"),
    "gemini": ProviderSettings("gemini"),
    "anthropic": ProviderSettings(
        "anthropic",
        base_url="https://api.anthropic.com",
        api_key_env="ANTHROPIC_API_KEY",
        price_list="anthropic",
    ),
    "openai": ProviderSettings(
        "openai",
        base_url="https://api.openai.com/v1",
        api_key_env="OPENAI_API_KEY",
        output_limit_field="max_completion_tokens",
        price_list="openai",
    ),
    "google": ProviderSettings(
        "openai",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        api_key_env="GEMINI_API_KEY",
        price_list="google",
    ),
    "openrouter": ProviderSettings(
        "openai",
        base_url="https://openrouter.ai/api/v1",
        api_key_env="OPENROUTER_API_KEY",
        price_list="openrouter",
    ),
    "groq": ProviderSettings(
        "openai",
        base_url="https://api.groq.com/openai/v1",
        api_key_env="GROQ_API_KEY",
        output_limit_field="max_completion_tokens",
        price_list="groq",
    ),
    "deepseek": ProviderSettings(
        "openai",
        base_url="https://api.deepseek.com",
        api_key_env="DEEPSEEK_API_KEY",
        price_list="deepseek",
    ),
    "mistral": ProviderSettings(
        "openai",
        base_url="https://api.mistral.ai/v1",
        api_key_env="MISTRAL_API_KEY",
        stream_usage=False,
        price_list="mistral",
    ),
    # Without a `base_url`, the provider goes by OLLAMA_HOST as Ollama's own client does.
    "ollama": ProviderSettings("ollama", max_parallel=1),
    "lmstudio": ProviderSettings(
        "openai", base_url="http://localhost:1234/v1", max_parallel=1, billing="free"
    ),
    "llamacpp": ProviderSettings(
        "openai", base_url="http://localhost:8080/v1", max_parallel=1, billing="free"
    ),
    "vllm": ProviderSettings("openai", base_url="http://localhost:8000/v1", max_parallel=1, billing="free"),
}

# The variables that move a vendor's own client to a gateway, and the path that the client adds.
_ADDRESS_VARIABLES = {
    "anthropic": (("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"), ""),
    "openai": (("OPENAI_BASE_URL", "OPENAI_API_BASE"), ""),
    "google": (("GOOGLE_GEMINI_BASE_URL",), "/v1beta/openai"),
    "groq": (("GROQ_BASE_URL",), "/openai/v1"),
    **{
        name: ((f"{name.upper()}_BASE_URL", f"{name.upper()}_API_BASE"), "")
        for name in ("openrouter", "deepseek", "mistral")
    },
}
_OTHER_KEY_VARIABLES = {"anthropic": "ANTHROPIC_AUTH_TOKEN", "google": "GOOGLE_API_KEY"}
_HEADER_VARIABLES = {
    "anthropic": {"anthropic-workspace-id": "ANTHROPIC_WORKSPACE_ID"},
    "openai": {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"},
}


def presets() -> dict[str, ProviderSettings]:
    """The presets as the environment changes them: a key that is meant for a gateway goes only there."""
    found = dict(PRESETS)
    for name, (_, path) in _ADDRESS_VARIABLES.items():
        if gateway := gateway_for(name):
            found[name] = replace(found[name], base_url=gateway.removesuffix(path) + path)
    for name, other in _OTHER_KEY_VARIABLES.items():
        if _variable(other) and not _variable(found[name].api_key_env or ""):
            found[name] = replace(found[name], api_key_env=other)
    for name, known in _HEADER_VARIABLES.items():
        if headers := {header: variable for header, variable in known.items() if _variable(variable)}:
            found[name] = replace(found[name], headers=headers)
    return found


def gateway_for(vendor: str) -> str | None:
    """The address that the environment gives this vendor's own client."""
    return next(filter(None, map(_variable, _ADDRESS_VARIABLES[vendor][0])), "").rstrip("/") or None


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip("\"' \r\n")
