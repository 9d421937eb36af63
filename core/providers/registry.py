"""From a provider's settings to the code that speaks to it, imported only when it is used."""

from pkgutil import resolve_name

from allheard.core.providers.base import Provider
from allheard.core.settings.schema import ProviderKind, ProviderSettings

_CLASSES: dict[ProviderKind, str] = {
    "openai": "servers.openai:OpenAI",
    "anthropic": "servers.anthropic:Anthropic",
    "ollama": "servers.ollama:Ollama",
    "claude": "programs.claude:Claude",
    "codex": "programs.codex:Codex",
    "gemini": "programs.gemini:Gemini",
    "command": "programs.command:CommandProvider",
}


def create(name: str, settings: ProviderSettings) -> Provider:
    provider: Provider = resolve_name(f"allheard.core.providers.{_CLASSES[settings.kind]}")(name, settings)
    return provider
