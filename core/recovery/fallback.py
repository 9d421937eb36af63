"""Following a role's chain of stand-ins."""

from collections.abc import Callable, Iterable


def roles_along(role: str, chain_of: Callable[[str], Iterable[str]]) -> list[str]:
    """The role itself, its chain, then their chains: nearest first and each once, so cycles end."""
    reached = [role]
    for current in reached:
        reached.extend(other for other in dict.fromkeys(chain_of(current)) if other not in reached)
    return reached
