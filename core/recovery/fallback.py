"""Who may stand in: along a role's chain, and only where the text already goes."""

from collections.abc import Callable, Iterable

from allheard.core.recovery.breaker import provider_of


def roles_along(role: str, chain_of: Callable[[str], Iterable[str]]) -> list[str]:
    """The role itself, its chain, then their chains: nearest first and each once, so cycles end."""
    reached = [role]
    for current in reached:
        reached.extend(other for other in dict.fromkeys(chain_of(current)) if other not in reached)
    return reached


def is_cloud_model(model: str) -> bool:
    """Ollama passes a model with this tag on to its own service."""
    return ":" in model and model.lower().endswith((":cloud", "-cloud"))


def destination_of(model: str) -> tuple[str, bool]:
    """Two models have the same destination if text that may go to one may go to the other."""
    return provider_of(model), is_cloud_model(model)
