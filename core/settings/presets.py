"""The providers that need no entry in the settings. An entry of the same name changes one."""

from allheard.core.settings.schema import ProviderSettings

# Room for a long answer after hidden reasoning. The smaller limit is for vendors whose models take no more,
# or who hold the whole limit against a minute's tokens or the account's credit.
_OUTPUT = 16_384
_SMALL_OUTPUT = 8_192

PRESETS: dict[str, ProviderSettings] = {
    "claude": ProviderSettings("claude"),
    "codex": ProviderSettings("codex"),
    "gemini": ProviderSettings("gemini"),
    "anthropic": ProviderSettings(
        "anthropic",
        base_url="https://api.anthropic.com",
        api_key_env="ANTHROPIC_API_KEY",
        max_output=_OUTPUT,
        price_list="anthropic",
    ),
    "openai": ProviderSettings(
        "openai",
        base_url="https://api.openai.com/v1",
        api_key_env="OPENAI_API_KEY",
        max_output=_OUTPUT,
        output_limit_field="max_completion_tokens",
        price_list="openai",
    ),
    "google": ProviderSettings(
        "openai",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai",
        api_key_env="GEMINI_API_KEY",
        max_output=_OUTPUT,
        price_list="google",
    ),
    "openrouter": ProviderSettings(
        "openai",
        base_url="https://openrouter.ai/api/v1",
        api_key_env="OPENROUTER_API_KEY",
        max_output=_SMALL_OUTPUT,
        price_list="openrouter",
    ),
    "groq": ProviderSettings(
        "openai",
        base_url="https://api.groq.com/openai/v1",
        api_key_env="GROQ_API_KEY",
        max_output=_SMALL_OUTPUT // 2,
        output_limit_field="max_completion_tokens",
        price_list="groq",
    ),
    "deepseek": ProviderSettings(
        "openai",
        base_url="https://api.deepseek.com",
        api_key_env="DEEPSEEK_API_KEY",
        max_output=_SMALL_OUTPUT,
        price_list="deepseek",
    ),
    "mistral": ProviderSettings(
        "openai",
        base_url="https://api.mistral.ai/v1",
        api_key_env="MISTRAL_API_KEY",
        max_output=_SMALL_OUTPUT,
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
