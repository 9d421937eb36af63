"""The providers in use, made when they are first needed and again when their settings change."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from allheard.core.providers import registry
from allheard.core.providers.base import Provider
from allheard.core.providers.pricing import billing_of, priced
from allheard.core.recovery.breaker import provider_of
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Billing, Usage
from allheard.core.redact import Redactor, is_secret_name
from allheard.core.settings.schema import ProviderSettings, Settings

_PROGRAMS_AT_ONCE = 8
_REQUESTS_AT_ONCE = 128
_PLUGGED = ProviderSettings("command", max_parallel=_REQUESTS_AT_ONCE)
_FETCHING = ProviderSettings("command", billing="free")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy")


class Route(NamedTuple):
    """A provider, with the name and the settings that it was made from."""

    name: str
    provider: Provider
    settings: ProviderSettings

    @property
    def billing(self) -> Billing:
        return billing_of(self.settings, self.provider.billing())

    def priced(self, model: str, usage: Usage) -> Usage:
        """The usage with its cost. A program that did not say how it was paid is taken to go on as before."""
        billing = self.provider.billing() if usage.billing == "unknown" else None
        return priced(self.settings, model, replace(usage, billing=billing) if billing else usage)

    @property
    def max_parallel(self) -> int:
        if self.settings.max_parallel:
            return self.settings.max_parallel
        by_kind = {"ollama": 1, "openai": _REQUESTS_AT_ONCE, "anthropic": _REQUESTS_AT_ONCE}
        return by_kind.get(self.settings.kind, _PROGRAMS_AT_ONCE)


class Pool:
    """It turns a model's name into its provider, by the settings file that a discussion keeps to."""

    def __init__(self, settings: Settings, plugged: Mapping[str, Provider], own_file: str = "") -> None:
        self.own_file = own_file
        self.plugged = plugged
        self._made: list[Route] = []
        self.by_file: dict[str, Settings] = {}
        """This process's settings, and those of discussions that have another file. "" is the usual one."""
        self.use(settings, own_file)

    @property
    def settings(self) -> Settings:
        return self.by_file[self.own_file]

    def use(self, settings: Settings, file: str) -> None:
        plugged = {name: settings.providers.get(name, _PLUGGED) for name in self.plugged}
        self.by_file[file] = replace(settings, providers=settings.providers | plugged)
        self.redactor = redactor_for(*self.by_file.values())

    def route(self, model: str, *, file: str | None = None, public_only: bool = False) -> Route:
        """It raises `FaultError` if the settings no longer have the model's provider."""
        name, file = provider_of(model), self.own_file if file is None else file
        if name in ("web", "tool"):
            return Route(name, self._fetcher(model, self.by_file[file], public_only), _FETCHING)
        settings = self.by_file[file].providers.get(name)
        if settings is None:
            raise FaultError(
                Fault(
                    "config", f"{file or 'The settings file'} names no provider {name!r}, or cannot be read."
                )
            )
        if name in self.plugged:
            return Route(name, self.plugged[name], settings)
        if not (made := [route for route in self._made if route.name == name and route.settings == settings]):
            self._made.append(Route(name, registry.create(name, settings), settings))
        # The form's preview asks from a thread, so two may have been made. The first is the one in use.
        return made[0] if made else self.route(model, file=file)

    async def close(self) -> None:
        for route in list(self._made):
            await route.provider.close()

    def _fetcher(self, model: str, settings: Settings, public_only: bool) -> Provider:
        from allheard.core.evidence.tools import ToolProvider
        from allheard.core.evidence.web import ArchiveProvider, WebProvider

        if model.startswith("tool/"):
            return ToolProvider(settings.mcp_servers)
        if model == "web/archive":
            return ArchiveProvider(settings.evidence.archive_url)
        return WebProvider(public_only=public_only)


def redactor_for(*all_settings: Settings) -> Redactor:
    """It knows every key that the settings name."""
    providers = [each for settings in all_settings for each in settings.providers.values()]
    passed = [name for each in providers for name in each.pass_env]
    passed += [
        name for settings in all_settings for each in settings.mcp_servers.values() for name in each.pass_env
    ]
    named = [each.api_key_env for each in providers if each.api_key_env]
    headers = (header for each in providers for header in each.headers.items())
    named += [variable for header, variable in headers if is_secret_name(header + variable)]
    keys = [os.environ.get(name, "") for name in [*named, *filter(is_secret_name, passed)]]
    proxies = " ".join(os.environ.get(name, "") for each in _PROXIES for name in (each, each.upper()))
    return Redactor([*keys, *re.findall(r"[^\s:/]+:([^\s/]+)@", proxies)])
