"""The names that shell completion offers."""

from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from allheard.core.home import Home
    from allheard.core.surface import Engine, Settings

_Choices = Iterable[tuple[str, str]]
"""Each with a word on what it is."""
_Completer = Callable[[click.Context, click.Parameter, str], list["CompletionItem"]]
_LATEST = 200
_REVIEWS = 10


def _offering(choices: Callable[["Home"], _Choices]) -> _Completer:
    def complete(ctx: click.Context, _: click.Parameter, typed: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        from allheard.core.errors import AllheardError
        from allheard.core.home import Home
        from allheard.core.text import one_line

        try:
            found = dict(choices(Home.locate(getattr(ctx.find_root().obj, "config", None))))
        except AllheardError:
            return []  # The command will say what is wrong.
        return [
            CompletionItem(name, help=one_line(about, 60) or None)
            for name, about in found.items()
            if name.lower().startswith(typed.lower())
        ]

    return complete


def _settings(home: "Home") -> "Settings":
    from allheard.core.surface import load_settings

    return load_settings(home)


def _stored(home: "Home", query: Callable[["Engine"], Awaitable[_Choices]]) -> _Choices:
    import asyncio

    from allheard.core.surface import connect

    async def look() -> _Choices:
        async with connect(home) as engine:
            return await query(engine)

    return asyncio.run(look()) if home.database.exists() else []


async def _discussions(engine: "Engine") -> _Choices:
    return [(each.id, each.title) for each in await engine.history.summaries(limit=_LATEST)]


async def _turns(engine: "Engine") -> _Choices:
    return [(failed.id, failed.explain().label) for failed in await engine.history.inbox(_LATEST)]


async def _findings(engine: "Engine") -> _Choices:
    from allheard.core.result.result import Result

    reviews = [each.id for each in await engine.history.summaries(limit=_LATEST) if each.mode == "review"]
    results = {name: Result(await engine.load(name)) for name in reviews[:_REVIEWS]}
    return [(f"{name}.{each.id}", each.best.title) for name in results for each in results[name].findings]


async def _both(engine: "Engine") -> _Choices:
    return [*await _turns(engine), *await _discussions(engine)]


def _models(home: "Home") -> _Choices:
    experts = _settings(home).experts.values()
    return [(model, "") for expert in experts for model in (expert.model, *expert.fallback) if "/" in model]


@_offering
def panels(home: "Home") -> _Choices:
    return [(name, ", ".join(panel.experts)) for name, panel in _settings(home).panels.items()]


@_offering
def types(home: "Home") -> _Choices:
    from allheard.core.surface import type_names

    return [(name, "") for name in type_names(_settings(home))]


@_offering
def stand_ins(home: "Home") -> _Choices:
    return [*((name, expert.model) for name, expert in _settings(home).experts.items()), *_models(home)]


@_offering
def positions(_: "Home") -> _Choices:
    from allheard.core.surface import VOTES

    return [(vote, "") for vote in VOTES]


@_offering
def error_codes(_: "Home") -> _Choices:
    from allheard.core.recovery.catalog import entries

    return [(entry.name, entry.title) for entry in entries()]


models = _offering(_models)
discussions = _offering(lambda home: _stored(home, _discussions))
turns = _offering(lambda home: _stored(home, _turns))
findings = _offering(lambda home: _stored(home, _findings))
discussions_and_turns = _offering(lambda home: _stored(home, _both))
