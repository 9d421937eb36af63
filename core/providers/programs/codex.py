"""OpenAI's Codex."""

import asyncio
import json
import time
from typing import Any

from allheard.core.effort import EFFORTS, Effort, nearest_effort
from allheard.core.providers.base import Request, Stream
from allheard.core.providers.http_route import own_headers
from allheard.core.providers.programs.agent import (
    DEFAULT_MODEL,
    Agent,
    RunReader,
    decoded,
    system_file,
    tokens,
)
from allheard.core.providers.programs.codex_home import (
    keep_out_users_files,
    own_gateway,
    renewal_due,
    users_home,
)
from allheard.core.providers.programs.program import Workspace, read_users_file
from allheard.core.recovery.classify import classify
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Usage

_ARGUMENTS = (
    *("exec", "--json", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules"),
    *("--sandbox", "read-only"),
)
_FEATURES_OFF = (
    "shell_tool unified_exec view_image image_generation apps plugins hooks multi_agent goals sleep_tool "
    "tool_suggest browser_use computer_use shell_snapshot unbounded_connection_retries incremental_tools"
)
_CONFIG: dict[str, object] = {
    **{f"features.{feature}": False for feature in _FEATURES_OFF.split()},
    "web_search": "disabled",
    "agents.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "skills.include_instructions": False,
    "skills.bundled.enabled": False,
    "project_doc_max_bytes": 0,
    "project_root_markers": [],
    "analytics.enabled": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "approval_policy": "never",
    # Its built-in provider always retries. One of ours with no address uses the same endpoint and log-in.
    "model_provider": "expert",
    "model_providers.expert.name": "expert",
    "model_providers.expert.wire_api": "responses",
    "model_providers.expert.requires_openai_auth": True,
    "model_providers.expert.request_max_retries": 0,
    "model_providers.expert.stream_max_retries": 0,
    "model_providers.expert.stream_idle_timeout_ms": 86_400_000,  # The engine has the time-outs.
}
# The catalog gives each model tools that no switch takes away.
_NO_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


class _CodexReader(RunReader):
    _error: object = None

    def take(self, event: object) -> None:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                self.stream.write(f"\n\n{text}" if self.stream.pieces else text)
            case {"type": "item.completed", "item": {"type": "reasoning", "text": str(text)}}:
                self.stream.think(f"{text}\n")
            case {"type": "turn.failed", **fields}:
                self._error = fields.get("error") or "Codex failed and gave no reason."
            case {"type": "turn.completed", **fields}:
                self.complete = True
                if isinstance(usage := fields.get("usage"), dict) and tokens(usage, "input_tokens"):
                    self.stream.usage = Usage(
                        input_tokens=tokens(usage, "input_tokens"),
                        output_tokens=tokens(usage, "output_tokens"),
                        cached_tokens=tokens(usage, "cached_input_tokens"),
                        cache_write_tokens=tokens(usage, "cache_write_input_tokens"),
                        billing=self.billing,
                    )

    def fault(self, code: int) -> Fault | None:
        return classify(now=time.time(), body=self._error) if self._error else None


class Codex(Agent):
    reader = _CodexReader
    vendor = "OpenAI"
    key_variable = "CODEX_API_KEY"
    own_variables = ("CODEX_HOME", "CODEX_CA_CERTIFICATE")
    _runs = 0

    async def answer(self, request: Request, stream: Stream) -> None:
        # Runs that start together would each spend the same one-time token, so the first renews it alone.
        while self._runs and not self.key and renewal_due():
            await asyncio.sleep(0.05)
        self._runs += 1
        try:
            await super().answer(request, stream)
        finally:
            self._runs -= 1

    async def prepare(self, request: Request, space: Workspace, stream: Stream) -> list[str]:
        config = _CONFIG | keep_out_users_files(space, with_log_in=not self.key)
        if space.env["CODEX_HOME"] == str(users_home()) and self.seen_billing is None:
            await self.check_log_in(space)  # Only Codex can tell whether its keyring holds a key.
        catalog = [model | _NO_TOOLS for model in await self._catalog(space)]
        config |= {
            "model_instructions_file": system_file(request, space),
            "model_catalog_json": space.write("models.json", json.dumps({"models": catalog})),
        }
        if entry := _entry_for(request.model, catalog):
            stream.model = entry["slug"]
        if effort := nearest_effort(request.effort, _efforts_of(entry)):
            config["model_reasoning_effort"] = effort
        for number, (header, value) in enumerate(own_headers(self.settings).items()):
            space.env[f"ALLHEARD_HEADER_{number}"] = value  # Arguments can be read by other users.
            config[f"model_providers.expert.env_http_headers.{header}"] = f"ALLHEARD_HEADER_{number}"
        if address := self.address():
            config["model_providers.expert.base_url"] = address.rstrip("/")
        model = () if request.model == DEFAULT_MODEL else ("-m", request.model)
        return [*_ARGUMENTS, *model, *_options(config), "-"]

    def address(self) -> str | None:
        return super().address() or (own_gateway() if not self.key and self.logged_in_with_key() else None)

    def hides_reasoning(self, model: str) -> bool:
        return True

    def logged_in_with_key(self) -> bool:
        match decoded(read_users_file(users_home() / "auth.json")):
            case {"OPENAI_API_KEY": str(), **others}:
                return not others.get("tokens")
        return False

    async def check_log_in(self, space: Workspace) -> Fault | None:
        config = keep_out_users_files(space, with_log_in=True)
        del config["skills.config"]
        code, _, stderr = await self.ask(space, "login", "status", *_options(config))
        if code and "not logged in" in stderr.lower():
            return self.logged_out("codex login")
        if not code:
            self.seen_billing = "metered" if "api key" in stderr.lower() else "subscription"
        return self.exit_fault(code, stderr) if code else None

    async def models(self) -> list[str]:
        with self.workspace() as space:
            catalog = await self._catalog(space)
        return [DEFAULT_MODEL, *(model["slug"] for model in catalog if model.get("visibility") != "hide")]

    async def _catalog(self, space: Workspace) -> list[dict[str, Any]]:
        code, stdout, stderr = await self.ask(space, "debug", "models", "--bundled")
        if code:
            raise FaultError(self.exit_fault(code, stderr, "config"))
        match decoded(stdout):
            case {"models": list(models)}:
                return [model for model in models if isinstance(model, dict) and "slug" in model]
        raise FaultError(
            Fault("config", "Codex did not list its models, so its tools cannot be switched off.")
        )


def _entry_for(model: str, catalog: list[dict[str, Any]]) -> dict[str, Any]:
    if model == DEFAULT_MODEL:
        shown = (entry for entry in catalog if entry.get("visibility") != "hide")
        return min(shown, key=lambda entry: entry.get("priority") or 0, default={})
    return next((entry for entry in catalog if entry["slug"] == model), {})


def _efforts_of(entry: dict[str, Any]) -> list[Effort]:
    listed = str(entry.get("supported_reasoning_levels"))
    return [level for level in EFFORTS if f"'{level}'" in listed] or ["low", "medium", "high"]


def _options(config: dict[str, object]) -> list[str]:
    return [argument for key, value in config.items() for argument in ("-c", f"{key}={_toml(value)}")]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
