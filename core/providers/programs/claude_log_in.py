"""Claude Code runs without the user's settings. Those that say how it reaches a model are carried over."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from allheard.core.providers.programs.program import read_users_file

_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_MANTLE": "Amazon Bedrock",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": "Anthropic on AWS",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": "Anthropic on Google Cloud",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}
_OF_A_CLOUD = (
    r"(?:AWS|AZURE|VERTEX_REGION|CLOUDSDK|ANTHROPIC_(?:AWS|BEDROCK|VERTEX|GOOGLE_CLOUD|FOUNDRY))_\w+"
    r"|CLOUD_ML_REGION|GCLOUD_PROJECT|GOOGLE_(?:APPLICATION_CREDENTIALS|CLOUD_PROJECT)"
    r"|CLAUDE_CODE_SKIP_\w+_AUTH|ANTHROPIC_DEFAULT_\w+_MODEL|ANTHROPIC_CUSTOM_HEADERS"
)
_OF_A_GATEWAY = (
    r"ANTHROPIC_(?:BASE_URL|AUTH_TOKEN|API_KEY|WORKSPACE_ID)|(?i:(?:https?|no)_proxy)|NODE_EXTRA_CA_CERTS"
    r"|CLAUDE_CODE_(?:OAUTH_TOKEN|CLIENT_(?:CERT|KEY|KEY_PASSPHRASE))"
)
_HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "modelOverrides")


class ClaudeLogIn(NamedTuple):
    variables: dict[str, str]
    helpers: dict[str, Any]
    """These settings name the commands that fetch a key."""

    @property
    def cloud(self) -> str | None:
        return _cloud_in(self.variables)

    @property
    def is_metered(self) -> bool:
        keys = self.variables.keys() & {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}
        return bool(keys or self.cloud or "apiKeyHelper" in self.helpers)


def users_log_in() -> ClaudeLogIn:
    """A key in the shell is not taken along, since it would replace a subscription unasked."""
    settings = _read(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "settings.json"))
    stated = (
        {name: str(value) for name, value in env.items()}
        if isinstance(env := settings.get("env"), dict)
        else {}
    )
    from_shell = _named(dict(os.environ), _OF_A_CLOUD) if _cloud_in({**os.environ, **stated}) else {}
    variables = from_shell | _named(stated, f"{_OF_A_CLOUD}|{_OF_A_GATEWAY}")
    helpers = {name: settings[name] for name in _HELPERS if settings.get(name)}
    if "apiKeyHelper" in helpers and (gateway := os.environ.get("ANTHROPIC_BASE_URL")):
        variables.setdefault("ANTHROPIC_BASE_URL", gateway)
    return ClaudeLogIn(variables, helpers)


def has_console_key() -> bool:
    """A log-in to Anthropic's console leaves a key, which is paid by the token."""
    return bool(
        _read(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")).get("primaryApiKey")
    )


def _cloud_in(variables: dict[str, str]) -> str | None:
    switched_on = (name for name in _CLOUDS if variables.get(name, "").lower() in ("1", "true", "yes", "on"))
    return _CLOUDS.get(next(switched_on, ""))


def _named(variables: dict[str, str], pattern: str) -> dict[str, str]:
    return {
        name: value for name, value in variables.items() if name in _CLOUDS or re.fullmatch(pattern, name)
    }


def _read(path: Path) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(settings := json.loads(read_users_file(path)), dict):
            return settings
    return {}
