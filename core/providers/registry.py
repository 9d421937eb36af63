"""From a provider's settings to the code that speaks to it, imported only when it is used."""

from allheard.core.providers.base import Provider
from allheard.core.settings.schema import ProviderSettings


def create(name: str, settings: ProviderSettings) -> Provider:
    if settings.kind == "openai":
        from allheard.core.providers.servers.openai import OpenAI

        return OpenAI(name, settings)
    if settings.kind == "anthropic":
        from allheard.core.providers.servers.anthropic import Anthropic

        return Anthropic(name, settings)
    if settings.kind == "ollama":
        from allheard.core.providers.servers.ollama import Ollama

        return Ollama(name, settings)
    from allheard.core.providers import programs

    return programs.create(name, settings)
