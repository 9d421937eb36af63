"""Every key, read from the bindings: for help, the palette, remapping and the page of keys."""

import pkgutil
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any
from weakref import WeakKeyDictionary

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import Keys, format_key
from textual.screen import Screen
from textual.widget import Widget

from allheard.core.errors import InputError, unknown
from allheard.tui.dashboard.base_screen import BaseScreen

_MODIFIERS = ("alt", "ctrl", "meta", "shift", "super")
_NAMED = sorted({key.value for key in Keys if re.fullmatch(r"[a-z]+\d*", key.value)} - {"return"})
_TITLES = {
    "app": "Everywhere",
    "home": "Home",
    "inbox": "Inbox",
    "lists": "Lists",
    "new": "New discussion",
    "discussion": "Discussion",
    "finding": "Findings of a review",
    "view": "Views of a discussion",
    "panes": "Panes of a discussion",
    "reader": "Reader",
    "start": "First start",
    "panels": "Panels",
    "seats": "Seats of a panel",
    "agenda": "Agenda",
}
_KEYMAPS: WeakKeyDictionary[App[Any], Mapping[str, str]] = WeakKeyDictionary()


def bind(id: str, keys: str, action: str, tooltip: str, word: str = "", **more: Any) -> Binding:
    """The settings remap a key by its id, and help shows its tooltip. A word puts it in the footer."""
    return Binding(keys, action, word, show=bool(word), id=id, tooltip=tooltip, **more)


def use_keymap(app: App[Any], keymap: Mapping[str, str]) -> None:
    _KEYMAPS[app] = keymap
    app.set_keymap(keymap)


def keymap_of(node: DOMNode) -> Mapping[str, str]:
    return _KEYMAPS.get(node.app, {})


def group_of(binding: Binding) -> str:
    name = (binding.id or "").partition(".")[0]
    return _TITLES.get(name, name.replace("_", " ").capitalize())


def spelled(keys: str) -> list[str]:
    """The keys read as a person writes them: "?" for "question_mark"."""
    return [name if name in _NAMED else format_key(name) for name in map(str.strip, keys.split(","))]


def keys_of(binding: Binding, keymap: Mapping[str, str]) -> list[str]:
    return spelled(_long_comma(keymap.get(binding.id or "", binding.key)))


def key_for(node: DOMNode, binding_id: str) -> str:
    """A sentence names the key as the user has mapped it."""
    binding = next(each for _, each in on_screen(node.screen) if each.id == binding_id)
    return keys_of(binding, keymap_of(node))[0]


def named_keys(node: DOMNode) -> dict[str, str]:
    """Sentences name the node's keys and the app's: "retry" gives the key of "discussion.retry"."""
    bindings = (*_declared(type(node.app)), *_declared(type(node)))
    return {(each.id or "").partition(".")[2]: keys_of(each, keymap_of(node))[0] for each in bindings}


def on_screen(screen: Screen[Any]) -> Iterator[tuple[DOMNode, Binding]]:
    """Each binding of a screen comes once, with its owner: the screen's, its panes', then the app's."""
    focused = screen.focused.ancestors_with_self[:-2] if screen.focused else []
    seen = set()
    for node in (screen, *focused, *screen.walk_children(), screen.app):
        for binding in _declared(type(node)):
            if binding.id not in seen:
                seen.add(binding.id)
                yield node, binding


def on_offer(screen: Screen[Any]) -> Iterator[tuple[DOMNode, Binding]]:
    applies = screen.applies if isinstance(screen, BaseScreen) else lambda _: True
    return ((node, binding) for node, binding in on_screen(screen) if applies(binding))


def is_command(binding: Binding) -> bool:
    """A command is worth a line in the palette, and a move of the cursor is not."""
    moves = ("lists.", "panes.", "reader.", "dialog.", "new.next", "new.previous", "app.leave", "app.palette")
    return not (binding.id or "").startswith(moves)


async def press(node: DOMNode, binding: Binding) -> None:
    """The action runs as if its key were pressed with the focus on its pane."""
    if isinstance(node, Widget) and node.focusable:
        node.screen.set_focus(node)
    await node.app.run_action(binding.action, node)


def all_bindings() -> list[Binding]:
    return list({binding.id: binding for owner in _owners() for binding in _declared(owner)}.values())


def checked_keymap(given: Mapping[str, str]) -> dict[str, str]:
    """`[dashboard.keys]` becomes a keymap. An unknown id or key, or a clash, raises `InputError`."""
    if not given:
        return {}
    known = [binding.id or "" for binding in all_bindings()]
    keymap = {}
    for name, keys in given.items():
        if name not in known:
            raise unknown("action", name, known)
        keymap[name] = ",".join(_checked_key(key.strip()) for key in _long_comma(keys).split(","))
    for owner in _owners():
        # A pane's keys meet those of its screen, which are in its group.
        groups = {group_of(binding) for binding in _declared(owner)} | {_TITLES["app"]}
        _refuse_clashes((each for each in all_bindings() if group_of(each) in groups), keymap)
    return keymap


def page_of_keys() -> str:
    """These are the tables of docs/keys.md."""
    groups: dict[str, list[str]] = {title: [] for title in _TITLES.values()}
    for binding in all_bindings():
        keys = " ".join(f"`{key}`" for key in keys_of(binding, {}))
        groups.setdefault(group_of(binding), []).append(f"| {keys} | {binding.tooltip} | `{binding.id}` |\n")
    head = "| key | what it does | id |\n| --- | --- | --- |\n"
    return "\n".join(f"## {group}\n\n{head}{''.join(rows)}" for group, rows in groups.items())


def _long_comma(keys: str) -> str:
    return "comma" if keys.strip() == "," else keys


def _checked_key(key: str) -> str:
    if len(key) == 1 and key.isprintable():
        return key
    *modifiers, name = key.lower().split("+")
    for modifier in modifiers:
        if modifier not in _MODIFIERS:
            raise unknown("modifier", modifier, _MODIFIERS)
    if name not in _NAMED and not re.fullmatch(r"[!-~]", format_key(name)):
        raise unknown("key", name, _NAMED)
    return "+".join([*sorted(modifiers), name])


def _refuse_clashes(bindings: Iterable[Binding], keymap: Mapping[str, str]) -> None:
    taken: dict[str, Binding] = {}
    for binding in bindings:
        for key in keys_of(binding, keymap):
            other = taken.setdefault(key, binding)
            if other.id != binding.id and key not in set(keys_of(other, {})) & set(keys_of(binding, {})):
                raise InputError(
                    f"{other.id!r} and {binding.id!r} both have the key {key}. Give one another."
                )


@cache
def _declared(owner: type) -> list[Binding]:
    return [
        binding
        for base in owner.__mro__
        if base.__module__.startswith("allheard.")
        for binding in vars(base).get("BINDINGS", ())
        if isinstance(binding, Binding) and binding.id
    ]


@cache
def _owners() -> list[type]:
    """Finding the classes with bindings imports all screens, so it is done only where keys are remapped."""
    names = ["allheard.tui.dashboard.app"]
    for package in (
        import_module(f"allheard.tui.dashboard.{name}") for name in ("screens", "dialogs", "widgets")
    ):
        names += (module.name for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."))
    members = (member for name in names for member in vars(import_module(name)).values())
    return list(dict.fromkeys(each for each in members if isinstance(each, type) and _declared(each)))
