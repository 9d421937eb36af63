"""Codex sends the AGENTS.md in its home, and any skill that a prompt names. Neither has an off switch."""

import base64
import json
import os
import time
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from allheard.core.providers.programs.program import Workspace, read_users_file
from allheard.core.recovery.faults import Fault, FaultError

_LOG_IN_FILES = ("auth.json", "auth.lock")
_RENEWS_EARLY = 300
_STORE = "cli_auth_credentials_store"
_SYSTEM_SKILLS = Path("/etc/codex/skills")


def users_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()


def renewal_due() -> bool:
    """It tells whether the next run will renew the log-in's token."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        token = json.loads(read_users_file(users_home() / "auth.json"))["tokens"]["access_token"]
        expiry = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["exp"]
        return bool(expiry < time.time() + _RENEWS_EARLY)
    return False


def keep_out_users_files(space: Workspace, *, with_log_in: bool) -> dict[str, object]:
    """Give the run a home that holds only the log-in, and return the settings that do the rest."""
    users = users_home()
    home = Path(space.write("codex/config.toml", "")).parent
    store = _users_config().get(_STORE, "file") if with_log_in else "file"
    if store == "auto" and (users / _LOG_IN_FILES[0]).exists():
        store = "file"  # Codex removes that file when it saves a log-in to the keyring.
    # A log-in in the keyring is filed under the path of the home, so that home has to stay.
    if store != "file" or (with_log_in and not _link_log_in(users, home)):
        home = users
        _require_no_instructions(users)
    space.env["CODEX_HOME"] = str(home)
    # HOME itself stays, since version managers need it to find Node.
    roots = (Path.home() / ".agents" / "skills", home / "skills", _SYSTEM_SKILLS)
    return {
        _STORE: store,
        "sqlite_home": str(space.folder / "codex"),
        "skills.config": [{"path": skill, "enabled": False} for root in roots for skill in _skills(root)],
    }


def own_gateway() -> str | None:
    """The address that the user's settings for Codex give it."""
    config = _users_config()
    with suppress(LookupError, TypeError):
        return str(config["model_providers"][config["model_provider"]]["base_url"])
    return str(config.get("openai_base_url", "")) or None


def _users_config() -> dict[str, Any]:
    with suppress(ValueError):
        return tomllib.loads(read_users_file(users_home() / "config.toml"))
    return {}


def _require_no_instructions(home: Path) -> None:
    for name in ("AGENTS.override.md", "AGENTS.md"):
        if read_users_file(home / name).strip():
            raise FaultError(
                Fault(
                    "config",
                    f'With this log-in, Codex would send its {name} along. Set {_STORE} = "file" in its '
                    "config.toml and log in again, or move that file.",
                )
            )


def _link_log_in(users: Path, home: Path) -> bool:
    """A token can be renewed only once, so a link lets the new one reach the user's file."""
    try:
        if (users / _LOG_IN_FILES[0]).exists():
            for name in _LOG_IN_FILES:
                (home / name).symlink_to(users / name)
    except OSError:  # Windows allows links only in developer mode
        return False
    return True


def _skills(root: Path) -> Iterator[str]:
    seen = set()
    for folder, subfolders, files in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        yield from (os.path.join(real, name) for name in files if name.upper() == "SKILL.MD")
