"""The built-in roles: what each expert knows, and who may stand in for it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct, convert


class Role(Struct, frozen=True):
    name: str
    title: str
    prompt: str
    chain: tuple[str, ...] = ()
    """The roles that may stand in, in order. Followed onwards, chains have cycles."""
    common: bool = False
    """Pickers show it without a search."""


@cache
def roles() -> Mapping[str, Role]:
    """Every role by name, the common ones first."""
    import tomllib

    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: convert({"name": name, **table}, Role) for name, table in tables.items()}


def find_role(name: str) -> Role | None:
    """The role with this name or title, however it is spaced or capitalised."""
    return roles().get(name) or _by_spelling().get(_letters(name))


def search_roles(query: str) -> list[Role]:
    """The roles that match every word, the common ones first. No words give the common ones.

    Prompts are searched only when no name or title matches, so that "test" is not drowned in mentions.
    """
    words = query.casefold().replace("_", " ").replace("-", " ").split()
    if not words:
        return [role for role in roles().values() if role.common]

    def matches(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    named = [role for role in roles().values() if matches(f"{role.name} {role.title}")]
    return named or [role for role in roles().values() if matches(f"{role.title} {role.prompt}")]


@cache
def _by_spelling() -> Mapping[str, Role]:
    return {
        _letters(spelling): role
        for role in roles().values()
        for spelling in (role.name, role.title, role.title.removesuffix(" L2"), f"{role.name} expert")
    }


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
