"""A first panel from what was found on the machine."""

from collections.abc import Sequence
from itertools import cycle, zip_longest
from typing import Literal

from msgspec import Struct

from allheard.core.discussion.wording import shared_model_note
from allheard.core.recovery.breaker import provider_of
from allheard.core.recovery.usage import Billing
from allheard.core.settings.panels import FIRST_ROLES, checked_model
from allheard.core.settings.schema import ProviderSettings, Settings
from allheard.core.settings.starter.models import maker_of, parameters_named, suited_models
from allheard.core.text import listed

_BEST_MODELS_FIRST = ("architect", "security", "reviewer", "coder", "tester")
_BILLING_ORDER = ("subscription", "metered", "unknown", "free")
_WEAK = 7
"""A model with fewer billions of parameters is seated only where there is no other."""
_SAME_MODELS = {"anthropic": "claude", "openai": "codex", "google": "gemini"}


class Discovery(Struct, frozen=True):
    """What a first start found out about one provider."""

    provider: str
    state: Literal["ready", "problem", "absent"]
    """`problem`: it is installed, keyed or set up, but cannot be used as it is."""
    detail: str
    next_step: str
    billing: Billing
    settings: ProviderSettings
    models: tuple[str, ...] = ()
    sizes: dict[str, float] = {}
    """Billions of parameters, where the server tells them."""


class StarterPanel(Struct, frozen=True):
    seats: dict[str, str]
    """Each role with its `provider/model`. The first is the lead."""
    providers: dict[str, ProviderSettings]
    """Every provider that was looked at, so that a new file keeps what the old one said of them."""
    notes: tuple[str, ...] = ()
    """What to tell the user before they accept it."""


def propose(discoveries: Sequence[Discovery]) -> StarterPanel | None:
    """A lead and four voters from strong models, of as many makers as there are."""
    ready = {found.provider: found for found in discoveries if found.state == "ready"}
    # The same models are not worth a bill beside a subscription.
    usable = [found for name, found in ready.items() if _SAME_MODELS.get(name) not in ready]
    usable.sort(key=lambda found: _BILLING_ORDER.index(found.billing))
    offers = [[(f, name) for name in suited_models(f.provider, f.models, f.sizes)] for f in usable]
    ranked = [offer for rank in zip_longest(*offers) for offer in rank if offer]
    strong = [
        (f, name) for f, name in ranked if not 0 < (f.sizes.get(name) or parameters_named(name)) < _WEAK
    ]
    models = [f"{found.provider}/{name}" for found, name in strong or ranked]
    makers = list(map(maker_of, models))
    # Each maker gets a seat before any gets a second.
    models = [models[at] for at in sorted(range(len(models)), key=lambda at: makers[:at].count(makers[at]))]
    if not models:
        return None
    chosen = dict(zip(_BEST_MODELS_FIRST, cycle(models), strict=False))
    return seated({role: chosen[role] for role in FIRST_ROLES}, discoveries)


def seated(seats: dict[str, str], discoveries: Sequence[Discovery]) -> StarterPanel:
    """These seats, with what to tell the user of them. Raises `InputError` for a model that is none."""
    providers = {found.provider: found.settings for found in discoveries}
    settings = Settings(providers=providers)
    used = dict.fromkeys(provider_of(checked_model(settings, model)) for model in seats.values())
    metered = {found.provider for found in discoveries if found.billing == "metered"}
    notes = [shared_model_note(list(seats.values())[1:])]
    if paid := [name for name in used if name in metered]:
        notes.append(f"Calls to {listed(paid)} are billed to your key.")
    return StarterPanel(seats, providers, tuple(filter(None, notes)))
