"""Experts that are programs on this machine."""

from allheard.core.providers.base import Provider
from allheard.core.settings.schema import ProviderSettings


def create(name: str, settings: ProviderSettings) -> Provider:
    if settings.kind == "claude":
        from allheard.core.providers.programs.claude import Claude

        return Claude(name, settings)
    if settings.kind == "codex":
        from allheard.core.providers.programs.codex import Codex

        return Codex(name, settings)
    if settings.kind == "gemini":
        from allheard.core.providers.programs.gemini import Gemini

        return Gemini(name, settings)
    from allheard.core.providers.programs.command import Command

    return Command(name, settings)
