"""Google's Gemini CLI."""

import re
import time

from allheard.core.effort import Effort, nearest_effort
from allheard.core.providers.base import Request, Stream
from allheard.core.providers.http_route import own_headers
from allheard.core.providers.programs.agent import DEFAULT_MODEL, Agent, RunReader, system_file, tokens
from allheard.core.providers.programs.gemini_home import (
    GOOGLE_LOG_IN,
    KEY_LOG_IN,
    chosen_log_in,
    cloud_project,
    furnish_home,
    stored_log_in,
)
from allheard.core.providers.programs.program import Workspace
from allheard.core.recovery.classify import classify
from allheard.core.recovery.faults import Fault, Kind
from allheard.core.recovery.usage import Billing, Usage

_ARGUMENTS = (
    *("-p", "", "-o", "stream-json", "--skip-trust", "--approval-mode", "default"),
    *("-e", "none", "--allowed-mcp-server-names", "__none__"),
)
_SWITCHES = {
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "GEMINI_CLI_NO_RELAUNCH": "true",
    "NO_BROWSER": "true",
    # It echoes the prompt and exits without flushing, which after a long prompt loses the whole answer.
    "NODE_OPTIONS": "--import=data:text/javascript,try{process.stdout._handle.setBlocking(true)}catch{}",
}
_SETTINGS = {
    "general": {"maxAttempts": 1, "retryFetchErrors": False, "enableAutoUpdate": False},
    "tools": {"core": []},
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "skills": {"enabled": False},
    "hooksConfig": {"enabled": False},
    "experimental": {"enableAgents": False},
    "privacy": {"usageStatisticsEnabled": False},
    "advanced": {"ignoreLocalEnv": True},
}
_DENY_ALL_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
_ALIASES = ("pro", "flash", "flash-lite")
_LONG_PROMPT = 100_000
_EXIT_KINDS: dict[int, Kind] = {41: "auth", 52: "config"}
_CHATTER = re.compile(
    r"^(?:Warning: |Ripgrep is not|\[STARTUP\]|Loaded cached credentials|\s+at ).*\n?", re.MULTILINE
)
_PERSONAL_LOG_IN = Fault("auth", "Gemini CLI is no longer supported for personal Google accounts.")


class _GeminiReader(RunReader):
    def __init__(self, stream: Stream, billing: Billing) -> None:
        super().__init__(stream, billing)
        self._error: object = None
        self._prompt_length = 0

    def take(self, event: object) -> None:
        match event:
            case {"type": "message", "role": "assistant", "content": str(text)}:
                self.stream.write(text)
            case {"type": "message", "role": "user", "content": str(prompt)}:
                self._prompt_length = len(prompt)
            case {"type": "error", "severity": "error", "message": str(message)}:
                self._error = message
            case {"type": "result", **result}:
                self.complete = True
                self._count(result.get("stats"))
                if result.get("status") != "success":
                    self._error = result.get("error") or self._error or "Gemini failed and gave no reason."

    def fault(self, code: int) -> Fault | None:
        if self._error:
            status = code + 256 if code + 256 >= 400 else None  # it exits with the HTTP status, in one byte
            return classify(now=time.time(), status=status, body=self._error)
        if (
            self.complete
            and self._prompt_length > _LONG_PROMPT
            and not (self.stream.usage or self.stream.pieces)
        ):
            # It reports success for a prompt that it found too long to send.
            return Fault("context_overflow", "Gemini did not send the prompt: it is over the context window.")
        return None

    def _count(self, stats: object) -> None:
        if isinstance(stats, dict) and (read := tokens(stats, "input_tokens")):
            if isinstance(models := stats.get("models"), dict):
                self.stream.model = next(iter(models), None)
            # Thinking is paid for as output, but shows only in the total.
            written = max(tokens(stats, "output_tokens"), tokens(stats, "total_tokens") - read)
            self.stream.usage = Usage(
                read, written, cached_tokens=tokens(stats, "cached"), billing=self.billing
            )


class Gemini(Agent):
    reader = _GeminiReader
    vendor = "Google"
    marks_end = False
    key_variable = "GEMINI_API_KEY"
    own_variables = (
        "GOOGLE_CLOUD_PROJECT",
        "GOOGLE_CLOUD_PROJECT_ID",
        "GOOGLE_CLOUD_LOCATION",
        "GOOGLE_APPLICATION_CREDENTIALS",
        "GEMINI_FORCE_ENCRYPTED_FILE_STORAGE",
    )

    async def prepare(self, request: Request, space: Workspace, stream: Stream) -> list[str]:
        # Its own default is `auto`: `pro` behind a router that makes calls and retries of its own.
        model = "pro" if request.model == DEFAULT_MODEL else request.model
        furnish_home(space, _SETTINGS | _thinking(request.effort))
        space.write("work/.geminiignore", "*\n")  # the only way to keep `@path` from being expanded
        space.env.update(_SWITCHES, GEMINI_SYSTEM_MD=system_file(request, space))
        if address := self.address():
            space.env["GOOGLE_GEMINI_BASE_URL"] = address.rstrip("/")
        if headers := own_headers(self.settings):
            space.env["GEMINI_CLI_CUSTOM_HEADERS"] = ",".join(map(":".join, headers.items()))
        return [*_ARGUMENTS, "-m", model, "--policy", space.write("deny.toml", _DENY_ALL_TOOLS)]

    async def explain_exit(self, space: Workspace, code: int, stderr: str) -> Fault:
        if "UNSUPPORTED_CLIENT" in stderr:
            return _PERSONAL_LOG_IN
        if "Manual authorization is required" not in stderr:
            return self.exit_fault(code, _CHATTER.sub("", stderr), _EXIT_KINDS.get(code, "unknown"))
        # It says this when it is merely offline, too. A run with no prompt and `--debug` tells which.
        debugged = await self.ask(space, *_ARGUMENTS, "--debug")
        if reason := re.search(r"Cached credentials are not valid: (.+)", debugged.stderr):
            return classify(now=time.time(), body=reason[1], default="auth")
        if "Loaded cached credentials" in debugged.stderr:
            return Fault("network", "Gemini could not reach Google to confirm its log-in.")
        return self.logged_out("gemini")

    def hides_reasoning(self, model: str) -> bool:
        return True

    def logged_in_with_key(self) -> bool:
        return chosen_log_in() in (KEY_LOG_IN, "vertex-ai")

    async def check_log_in(self, space: Workspace) -> Fault | None:
        """It has no command for this, so its files have to tell."""
        has_project = (
            cloud_project() or {"GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID"} & space.env.keys()
        )
        if self.key_variable in space.env:
            return None
        if chosen_log_in() not in (GOOGLE_LOG_IN, KEY_LOG_IN):
            lacks_project = chosen_log_in() == "vertex-ai" and not (
                has_project or "GOOGLE_API_KEY" in space.env
            )
            return (
                Fault("config", "Vertex AI needs GOOGLE_CLOUD_PROJECT to be set.") if lacks_project else None
            )
        if not stored_log_in():
            return self.logged_out("gemini")
        # Only a company's licence still works with a Google log-in, and that comes with a project.
        return None if has_project or chosen_log_in() == KEY_LOG_IN else _PERSONAL_LOG_IN

    async def models(self) -> list[str]:
        return [DEFAULT_MODEL, *_ALIASES]


def _thinking(effort: Effort | None) -> dict[str, object]:
    """Its Gemini 3 models think at `high` by themselves, and the older ones know no levels."""
    level = nearest_effort(effort, ("low", "medium", "high"))
    if level in (None, "high"):
        return {}
    thinking = {"generateContentConfig": {"thinkingConfig": {"thinkingLevel": str(level).upper()}}}
    return {
        "modelConfigs": {"customOverrides": [{"match": {"model": "chat-base-3"}, "modelConfig": thinking}]}
    }
