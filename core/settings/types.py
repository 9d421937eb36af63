"""Discussion types and limits, as the settings and the command change them."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import asdict, replace

from allheard.core.discussion.prompting.roles import find_role, roles
from allheard.core.discussion.setup import TYPES, Checks, Rules
from allheard.core.errors import InputError, unknown
from allheard.core.recovery.policy import Limits, Policy
from allheard.core.settings.schema import Settings


def type_names(settings: Settings) -> list[str]:
    return list(dict.fromkeys([*TYPES, *settings.types]))


def rules_for(settings: Settings, name: str) -> Rules:
    if name not in TYPES and name not in settings.types:
        raise unknown("type", name, type_names(settings))
    rules = TYPES.get(name) or Rules(name)
    if name not in settings.types:
        return rules
    given = {key: value for key, value in asdict(settings.types[name]).items() if value is not None}
    if "critical_roles" in given:
        given["critical_roles"] = tuple(_role_name(settings, role) for role in given["critical_roles"])
    checks = {key: given[f"check_{key}"] for key in Checks.__struct_fields__ if f"check_{key}" in given}
    return replace(
        rules,
        **{key: value for key, value in given.items() if key in Rules.__struct_fields__},
        checks=replace(rules.checks, **checks),
        limits=rules.limits | {key: value for key, value in given.items() if key in Limits.__struct_fields__},
    )


def given_limits(budget: float | None, deadline: float | None) -> dict[str, float]:
    limits = {
        name: value for name, value in (("budget", budget), ("deadline", deadline)) if value is not None
    }
    try:
        msgspec.convert(limits, Limits)
    except msgspec.ValidationError:
        raise InputError(
            "The budget must be 0 or more dollars, and the deadline more than 0 seconds."
        ) from None
    return limits


def policy_for(settings: Settings, rules: Rules, own_limits: Mapping[str, float]) -> Policy:
    """The command's limits go over the type's, and those over the settings'."""
    return replace(settings.recovery, limits=replace(settings.limits, **{**rules.limits, **own_limits}))


def _role_name(settings: Settings, spelling: str) -> str:
    """A misspelt critical role would silently make nobody critical."""
    if role := find_role(spelling):
        return role.name
    own = [expert.role or name for name, expert in settings.experts.items()]
    if spelling not in own:
        raise unknown("critical role", spelling, [*own, *roles()])
    return spelling
