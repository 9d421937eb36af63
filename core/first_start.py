"""A first start: find what can answer here, propose a panel, and write it down. No model is called."""

import asyncio
from typing import Literal

from allheard.core.engine.pool import redactor_for
from allheard.core.providers import registry
from allheard.core.providers.base import Provider
from allheard.core.providers.pricing import billing_of
from allheard.core.recovery.catalog import explain
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.redact import Redactor
from allheard.core.settings.presets import presets
from allheard.core.settings.schema import ProviderSettings, Settings
from allheard.core.settings.starter.file import write_settings
from allheard.core.settings.starter.models import chat_models
from allheard.core.settings.starter.panel import Discovery, StarterPanel, propose, seated
from allheard.core.text import count

__all__ = ["Discovery", "StarterPanel", "discover", "propose", "seated", "write_settings"]

SERVER_PATIENCE = 5.0
PROGRAM_PATIENCE = 15.0
_SERVERS = ("openai", "anthropic", "ollama")


async def discover(settings: Settings) -> list[Discovery]:
    """One discovery for each of the settings' providers, and no contact with any other."""
    redactor = redactor_for(settings)
    return await asyncio.gather(*(_look(name, entry, redactor) for name, entry in settings.providers.items()))


async def _look(name: str, entry: ProviderSettings, redactor: Redactor) -> Discovery:
    provider = registry.create(name, entry)
    billing, is_server = billing_of(entry), entry.kind in _SERVERS
    lacking = provider.missing()
    try:
        async with asyncio.timeout(SERVER_PATIENCE if is_server else PROGRAM_PATIENCE):
            models = await _offered(provider, entry)
    except TimeoutError:
        fault = Fault("network" if is_server else "unknown", "It did not answer in time.")
    except FaultError as error:
        fault = error.fault
    else:
        billing = billing_of(entry, provider.billing())
        if models:
            listed = count(len(models), "model") if is_server else "logged in"
            return Discovery(name, "ready", listed, "", billing, entry, models, dict(provider.sizes))
        advice = (
            "Get one with `ollama pull MODEL`." if entry.kind == "ollama" else f"Name one as {name}/MODEL."
        )
        return Discovery(name, "problem", "It lists no chat model.", advice, billing, entry)
    finally:
        await provider.close()
    # On a local preset's usual port there is often nothing, or some other program.
    absent = entry == presets().get(name) and (lacking is not None or billing == "free")
    told = explain(fault, name)
    detail = told.sentence if absent or fault.kind != "unknown" else fault.detail
    state: Literal["absent", "problem"] = "absent" if absent else "problem"
    return Discovery(name, state, redactor.error(detail), told.next_step, billing, entry)


async def _offered(provider: Provider, entry: ProviderSettings) -> tuple[str, ...]:
    # A server's list of models is its check too. Some list them for anyone, so only `doctor` proves a key.
    if entry.kind not in _SERVERS and (fault := await provider.check("default")):
        raise FaultError(fault)
    return tuple(chat_models(await provider.models()))
