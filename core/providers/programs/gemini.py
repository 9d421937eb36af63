"""Google's Gemini CLI.

It saves every prompt under its home and sends the GEMINI.md it finds there, so each run gets a home of its
own that holds the user's log-in and nothing else of theirs.
"""

import json
import re
import time
from pathlib import Path

from allheard.core.providers.base import Request, Stream
from allheard.core.providers.programs.agent import DEFAULT_MODEL, Agent, Reader, system_file, tokens
from allheard.core.providers.programs.program import Workspace, read_users_file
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
_LOG_IN_FILES = ("oauth_creds.json", "gemini-credentials.json")
_ALIASES = ("pro", "flash", "flash-lite")
_GOOGLE_LOG_IN, _KEY_LOG_IN = "oauth-personal", "gemini-api-key"
_LONG_PROMPT = 100_000
_EXIT_KINDS: dict[int, Kind] = {41: "auth", 52: "config"}
_CHATTER = re.compile(
    r"^(?:Warning: |Ripgrep is not|\[STARTUP\]|Loaded cached credentials|\s+at ).*\n?", re.MULTILINE
)


class _Reader(Reader):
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
            # Thinking is paid for as output, but shows only in the total.
            written = max(tokens(stats, "output_tokens"), tokens(stats, "total_tokens") - read)
            self.stream.usage = Usage(
                read, written, cached_tokens=tokens(stats, "cached"), billing=self.billing
            )


class Gemini(Agent):
    reader = _Reader
    marks_end = False
    key_variable = "GEMINI_API_KEY"
    own_variables = (
        *("GEMINI_CLI_HOME", "GEMINI_FORCE_ENCRYPTED_FILE_STORAGE"),
        *("GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GOOGLE_CLOUD_LOCATION"),
    )

    async def prepare(self, request: Request, space: Workspace) -> list[str]:
        home = _users_home(space)
        log_in = _KEY_LOG_IN if space.env.get("GEMINI_API_KEY") else _chosen_log_in(home)
        if not self.key:
            for name in _LOG_IN_FILES:
                if content := read_users_file(home / ".gemini" / name):
                    space.write(f".gemini/{name}", content)
        space.write(
            ".gemini/settings.json", json.dumps(_SETTINGS | {"security": {"auth": {"selectedType": log_in}}})
        )
        # It takes the first .env on the way up from its working directory, keys and all. This one is first.
        variables = read_users_file(home / ".gemini" / ".env") or read_users_file(home / ".env")
        space.write(
            ".gemini/.env",
            "\n".join(re.findall(r"(?m)^(?:export )?GOOGLE_CLOUD_(?:PROJECT|LOCATION).*", variables)),
        )
        space.write("work/.geminiignore", "*\n")
        space.env.update(_SWITCHES)
        space.env["GEMINI_CLI_HOME"] = str(space.folder)
        space.env["GEMINI_SYSTEM_MD"] = system_file(request, space)
        if self.settings.base_url:
            space.env["GOOGLE_GEMINI_BASE_URL"] = self.settings.base_url.rstrip("/")
        # Its own default is `auto`: `pro` behind a router that makes calls and retries of its own.
        model = "pro" if request.model == DEFAULT_MODEL else request.model
        return [*_ARGUMENTS, "-m", model, "--policy", space.write("deny.toml", _DENY_ALL_TOOLS)]

    def logged_in_with_key(self, space: Workspace) -> bool:
        return _chosen_log_in(_users_home(space)) in (_KEY_LOG_IN, "vertex-ai")

    async def check_log_in(self, space: Workspace) -> Fault | None:
        """It has no command for this, so its files have to tell."""
        home = _users_home(space)
        if space.env.get("GEMINI_API_KEY") or _chosen_log_in(home) not in (_GOOGLE_LOG_IN, _KEY_LOG_IN):
            return None
        stored = any(read_users_file(home / ".gemini" / name) for name in _LOG_IN_FILES)
        return None if stored else self.logged_out("gemini")

    async def models(self) -> list[str]:
        return [DEFAULT_MODEL, *_ALIASES]

    def exit_fault(self, code: int, said: str, default: Kind = "unknown") -> Fault:
        return super().exit_fault(code, _CHATTER.sub("", said), _EXIT_KINDS.get(code, default))


def _users_home(space: Workspace) -> Path:
    return Path(space.env.get("GEMINI_CLI_HOME") or Path.home())


def _chosen_log_in(home: Path) -> str:
    settings = read_users_file(home / ".gemini" / "settings.json")  # JSON with comments
    chosen = re.search(r'(?m)^(?![ \t]*//).*?"selected(?:Auth)?Type"\s*:\s*"([\w-]+)"', settings)
    return chosen[1] if chosen else _GOOGLE_LOG_IN
