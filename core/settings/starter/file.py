"""Writing a first panel to `config.toml`."""

import json
import tomllib
from pathlib import Path

import msgspec

from allheard.core.errors import AllheardError, InputError
from allheard.core.files import write_whole
from allheard.core.home import Home
from allheard.core.limits import SETTINGS_BYTES
from allheard.core.recovery.policy import Limits
from allheard.core.settings.presets import presets
from allheard.core.settings.schema import ProviderSettings
from allheard.core.settings.starter.panel import StarterPanel
from allheard.core.text import read_file

_OPENING = """\
# Settings for allheard. `allheard doctor` checks them, with a small real call to each model.
# Keys are never stored here: a provider names the variable that holds its key.
"""
_PANEL = """
# The first expert is the lead, who proposes. The others vote.
[panels.default]
experts = {experts}

# A model is PROVIDER/MODEL. For stand-ins, add: fallback = ["PROVIDER/MODEL"]
"""
_EXAMPLES = """
# Any server that speaks OpenAI's protocol can be a provider:
# [providers.NAME]
# kind = "openai"
# base_url = "http://127.0.0.1:8080/v1"
# api_key_env = "NAME_KEY"

# [limits]
# budget = {limits.budget}  # dollars for one discussion
# deadline = {limits.deadline}  # seconds for one discussion
# response = {limits.response}  # seconds until a model's first words
"""


def write_settings(home: Home, panel: StarterPanel, *, force: bool = False) -> Path:
    """With `force`, a file without experts gains the panel, and any other is replaced but kept as a copy."""
    path = home.config.resolve()
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            write_whole(path, _whole_file(panel).encode())
        elif (kept := _text_without_panel(path)) is not None:
            if not force:
                raise InputError(f"{home.config} exists. `allheard init --force` adds a panel to it.")
            write_whole(path, f"{kept.rstrip()}\n{_panel_tables(panel)}".encode())
        elif force:
            write_whole(_unused_copy_name(path), path.read_bytes())
            write_whole(path, _whole_file(panel).encode())
        else:
            advice = (
                f"Edit it, or replace it with `allheard init --force`, which keeps a copy as {path.name}.old"
            )
            raise InputError(f"{home.config} exists. {advice}.")
    except OSError as error:
        advice = "Correct its permissions, or set ALLHEARD_HOME."
        raise AllheardError(f"E304: Cannot write {home.config}: {error.strerror}. {advice}") from None
    return home.config


def _text_without_panel(path: Path) -> str | None:
    try:
        text = read_file(path, SETTINGS_BYTES, "")
        return None if {"experts", "panels"} & tomllib.loads(text).keys() else text
    except (InputError, ValueError, RecursionError):
        return None


def _whole_file(panel: StarterPanel) -> str:
    own = [
        _provider_table(name, entry)
        for name, entry in panel.providers.items()
        if entry != presets().get(name)
    ]
    return "".join([_OPENING, _panel_tables(panel), *own, _EXAMPLES.format(limits=Limits())])


def _panel_tables(panel: StarterPanel) -> str:
    experts = [
        f'[experts.{role}]\nrole = "{role}"\nmodel = {_toml(model)}\n' for role, model in panel.seats.items()
    ]
    return _PANEL.format(experts=_toml(list(panel.seats))) + "\n".join(experts)


def _provider_table(name: str, entry: ProviderSettings) -> str:
    fields = msgspec.to_builtins(entry)
    if (preset := presets().get(name)) and not preset.stream_usage:
        fields["stream_usage"] = entry.stream_usage
    if preset and (preset.kind, preset.base_url) == (entry.kind, entry.base_url):
        fields.pop("base_url", None)  # It goes on following the environment.
    lines = [f"{field} = {_toml(value)}\n" for field, value in fields.items()]
    return f"\n[providers.{name if name.isascii() else _toml(name)}]\n{''.join(lines)}"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(name)} = {_toml(inner)}" for name, inner in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _unused_copy_name(path: Path) -> Path:
    copy, number = path.with_name(f"{path.name}.old"), 1
    while copy.exists():
        number += 1
        copy = path.with_name(f"{path.name}.old{number}")
    return copy
