"""The settings give the seats of a panel, each with its chain of stand-ins."""

from collections.abc import Sequence

from msgspec.structs import replace

from allheard.core.discussion.prompting.roles import Role, find_role, roles
from allheard.core.discussion.setup import HUMAN, Expert, Seat, Text
from allheard.core.errors import InputError, unknown
from allheard.core.limits import PANEL_SEATS
from allheard.core.recovery.breaker import provider_of
from allheard.core.recovery.fallback import destination_of, roles_along
from allheard.core.settings.schema import Settings

FIRST_ROLES = ("architect", "coder", "reviewer", "security", "tester")
NO_PANEL = (
    "No panel is set up. Run `allheard init`, or name the models: "
    'allheard ask -m PROVIDER/MODEL -m PROVIDER/MODEL "QUESTION". `allheard drill` needs no model.'
)


def panel_names(settings: Settings) -> list[str]:
    """The panels to choose from, the default one first."""
    if not settings.panels:
        return ["default"] if len(settings.experts) > 1 else []
    return sorted(settings.panels, key=lambda name: name != "default")


def members_of(settings: Settings, panel: str) -> tuple[str, ...]:
    return settings.panels[panel].experts if settings.panels else tuple(settings.experts)


def seats_for(settings: Settings, panel: str | None, models: Sequence[str]) -> tuple[Seat, ...]:
    if panel is not None and models:
        raise InputError("Give either a panel or models, not both.")
    if models:
        _check_size(len(models), "Give -m once for each seat; one model may take several.")
        return _seats_from_models(settings, models)
    if not (panels := panel_names(settings)) and panel is None:
        raise InputError(NO_PANEL)
    if (panel := panels[0] if panel is None else panel) not in panels:
        raise unknown("panel", panel, panels)
    names = members_of(settings, panel)
    _check_size(len(names), f"Change the experts of the panel {panel!r}.")
    if undefined := [name for name in names if name not in settings.experts]:
        raise InputError(
            f"{unknown('expert', undefined[0], settings.experts)} The panel {panel!r} seats it, so give it "
            "a table under [experts] in the settings, with its model."
        )
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"The panel {panel!r} seats {twice[0]!r} twice. Each expert has one vote.")
    return _with_chains(settings, [Seat(expert_named(settings, name), from_settings=True) for name in names])


def refreshed(settings: Settings, seats: Sequence[Seat]) -> tuple[Seat, ...]:
    """The seats with today's models and stand-ins. Their roles stay as they were."""

    def today(seat: Seat) -> Seat:
        if not seat.from_settings or seat.expert.name not in settings.experts:
            return seat
        current = expert_named(settings, seat.expert.name)
        return replace(
            seat,
            expert=replace(
                seat.expert, model=current.model, temperature=current.temperature, effort=current.effort
            ),
        )

    return _with_chains(settings, [today(seat) for seat in seats])


def stand_in_for(settings: Settings, expert: Expert, name: str) -> Expert:
    """A `provider/model` keeps the role; a bare name is another expert."""
    if "/" in name:
        return replace(expert, model=checked_model(settings, name), temperature=None)
    return expert_named(settings, name)


def expert_named(settings: Settings, name: str) -> Expert:
    if name not in settings.experts:
        raise unknown("expert", name, settings.experts)
    entry = settings.experts[name]
    role = find_role(entry.role or name)
    if role is None and not entry.prompt and entry.model != HUMAN:
        advice = f"Correct the role under [experts.{name}] in the settings, or give it a prompt of its own."
        raise InputError(f"{unknown('role', entry.role or name, roles())} {advice}")
    prompt = Text(entry.prompt or (role.prompt if role else ""))
    model = checked_model(settings, entry.model)
    return Expert(
        name, role.name if role else entry.role or name, prompt, model, entry.temperature, entry.effort
    )


def checked_model(settings: Settings, model: str) -> str:
    provider, _, name = model.partition("/")
    if model == HUMAN:
        return model
    if not name.strip() or not model.isprintable():
        example = f"{provider}/MODEL" if provider in settings.providers else "ollama/qwen3 or claude/default"
        raise InputError(f"{model[:80]!r} is not a model. Write PROVIDER/MODEL, as in {example}.")
    if provider not in settings.providers:
        raise unknown("provider", provider, settings.providers)
    return model


def _seats_from_models(settings: Settings, entries: Sequence[str]) -> tuple[Seat, ...]:
    """Each entry is `PROVIDER/MODEL` or `ROLE=PROVIDER/MODEL`. Those without a role take the usual ones."""
    chosen = [_role_and_model(entry) for entry in entries]
    named = [role.name for role, _ in chosen if role]
    if twice := [name for name in named if named.count(name) > 1]:
        raise InputError(f"The role {twice[0]!r} is given twice. Give each seat a role of its own.")
    unused = (roles()[name] for name in dict.fromkeys([*FIRST_ROLES, *roles()]) if name not in named)
    seated = [(role or next(unused), checked_model(settings, model)) for role, model in chosen]
    return tuple(Seat(Expert(role.name, role.name, Text(role.prompt), model)) for role, model in seated)


def _role_and_model(entry: str) -> tuple[Role | None, str]:
    if "=" not in provider_of(entry):
        return None, entry
    name, _, model = entry.partition("=")
    if (role := find_role(name)) is None:
        raise unknown("role", name, roles())
    return role, model


def _check_size(seats: int, advice: str) -> None:
    if seats < 2:
        raise InputError(f"A panel needs at least two experts. {advice}")
    if seats > PANEL_SEATS:
        raise InputError(f"{seats} experts are over the limit of {PANEL_SEATS} on a panel. Seat fewer.")


def _with_chains(settings: Settings, seats: list[Seat]) -> tuple[Seat, ...]:
    seated = {seat.expert.name for seat in seats}
    destinations = {destination_of(seat.expert.model) for seat in seats}
    bench = [expert_named(settings, name) for name in settings.experts if name not in seated]

    def with_chain(seat: Seat) -> Seat:
        expert = seat.expert
        if not seat.from_settings or expert.name not in settings.experts:
            return seat
        names = settings.experts[expert.name].fallback
        listed = [stand_in_for(settings, expert, name) for name in names if name not in seated]
        # Text goes by itself only where the panel or this seat's own list already sends it.
        allowed = destinations | {destination_of(stand_in.model) for stand_in in listed}
        by_role = [
            other
            for role in (roles_along(expert.role, _chain_of) if bench else ())
            for other in bench
            if other.role == role and destination_of(other.model) in allowed and other.model != HUMAN
        ]
        return replace(seat, chain=tuple(dict.fromkeys([*listed, *by_role])))

    return tuple(map(with_chain, seats))


def _chain_of(role: str) -> tuple[str, ...]:
    return roles()[role].chain if role in roles() else ()
