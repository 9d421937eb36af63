"""Gemini saves every prompt under its home and sends the GEMINI.md there, so each run gets its own home."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from allheard.core.providers.programs.program import Workspace, read_users_file

GOOGLE_LOG_IN = "oauth-personal"
KEY_LOG_IN = "gemini-api-key"
_LOG_IN_FILES = ("oauth_creds.json", "gemini-credentials.json")


def furnish_home(space: Workspace, settings: Mapping[str, object]) -> None:
    """It holds our settings, the user's log-in and cloud project, and nothing else of theirs."""
    has_key = "GEMINI_API_KEY" in space.env
    security = {"auth": {"selectedType": KEY_LOG_IN if has_key else chosen_log_in()}}
    space.write(".gemini/settings.json", json.dumps({**settings, "security": security}))
    if not has_key:
        for name, content in stored_log_in().items():
            space.write(f".gemini/{name}", content)
    # It loads the first .env on the way up from its working directory, keys and all. This one is first.
    space.write(".gemini/.env", cloud_project())
    space.env["GEMINI_CLI_HOME"] = str(space.folder)


def cloud_project() -> str:
    """The lines of the user's .env file that name a Google Cloud project."""
    variables = _read(".gemini/.env") or _read(".env")
    return "\n".join(re.findall(r"(?m)^(?:export )?GOOGLE_CLOUD_(?:PROJECT|LOCATION).*", variables))


def chosen_log_in() -> str:
    settings = _read(".gemini/settings.json")  # JSON with comments
    chosen = re.search(r'(?m)^(?![ \t]*//).*?"selected(?:Auth)?Type"\s*:\s*"([\w-]+)"', settings)
    return chosen[1] if chosen else GOOGLE_LOG_IN


def stored_log_in() -> dict[str, str]:
    return {name: content for name in _LOG_IN_FILES if (content := _read(f".gemini/{name}"))}


def _read(name: str) -> str:
    return read_users_file(Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), name))
