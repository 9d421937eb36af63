"""Claude Code."""

import time
from typing import Any, cast

from msgspec.structs import replace

from allheard.core.providers.base import CUT_AT_LIMIT, FULL_WINDOW, Request, Stream
from allheard.core.providers.programs.agent import (
    CUT_OFF,
    DEFAULT_MODEL,
    Agent,
    RunReader,
    decoded,
    system_file,
    tokens,
)
from allheard.core.providers.programs.program import Workspace
from allheard.core.recovery.classify import classify
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Billing, Usage

Fields = dict[str, Any]

_ARGUMENTS = (
    *("-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
    *("--tools", "", "--safe-mode", "--setting-sources", "", "--strict-mcp-config"),
    *("--disable-slash-commands", "--permission-mode", "dontAsk", "--no-session-persistence"),
)
_SWITCHES = {
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
_ALIASES = ("sonnet", "opus", "haiku", "fable")
_WHOLE_PLAN_LIMITS = (None, "five_hour", "seven_day", "overage")


class _ClaudeReader(RunReader):
    def __init__(self, stream: Stream, billing: Billing) -> None:
        super().__init__(stream, billing)
        self._counts: Fields = {}
        self._streaming = False
        """A message has begun, and has not yet said why it stopped."""
        self._error: Fields = {}
        self._result: Fields = {}
        self._plan: Fields = {}

    def take(self, event: object) -> None:
        match event:
            case {"type": "stream_event", "event": inner}:
                self._take_partial(inner)
            case {"type": "assistant", "message": {"content": list(blocks)} as message, **fields}:
                text = "".join(_text_of(block) for block in blocks)
                if fields.get("error") or message.get("model") == "<synthetic>":
                    self._error = cast(Fields, fields) | {
                        "text": text,
                        "stop_reason": message.get("stop_reason"),
                    }
                elif not self.stream.pieces:
                    self.stream.write(text)
            case {"type": "system", "apiKeySource": str(source)} if source != "none":
                self.billing = "metered"
            case {"type": "rate_limit_event", "rate_limit_info": dict(plan)}:
                self._plan = plan
            case {"type": "user"}:
                # No switch keeps it from asking the model again, which would be a retry of its own.
                raise FaultError(
                    CUT_OFF if self.stream.pieces else Fault("bad_output", "The answer is empty.")
                )
            case {"type": "result", **result}:
                self._result = cast(Fields, result)
                self._count(result.get("usage"))
                self.complete = not self._streaming

    def _take_partial(self, event: object) -> None:
        match event:
            case {"delta": {"type": "text_delta", "text": str(text)}}:
                self.stream.write(text)
            case {"delta": {"type": "thinking_delta", "thinking": str(text)}}:
                self.stream.think(text)
            case {"type": "message_start", "message": dict(message)}:
                self._streaming = True
                self._count(message.get("usage"))
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}, **fields}:
                self._streaming = False
                self._count(fields.get("usage"))
                if reason == "max_tokens":
                    raise FaultError(CUT_AT_LIMIT)
                if reason == "model_context_window_exceeded":
                    raise FaultError(FULL_WINDOW)

    def _count(self, usage: object) -> None:
        if isinstance(usage, dict):
            self._counts |= {name: count for name, count in usage.items() if count}
        cached, written = "cache_read_input_tokens", "cache_creation_input_tokens"
        if read := tokens(self._counts, "input_tokens", cached, written):
            self.stream.usage = Usage(
                input_tokens=read,
                output_tokens=tokens(self._counts, "output_tokens"),
                cached_tokens=tokens(self._counts, cached),
                cache_write_tokens=tokens(self._counts, written),
                billing=self.billing,
            )

    def fault(self, code: int) -> Fault | None:
        error, result = self._error, self._result
        if not error and not result.get("is_error") and result.get("subtype", "success") == "success":
            return None
        status = result.get("api_error_status") or error.get("api_error_status")
        refused = "refusal" in (result.get("stop_reason"), error.get("stop_reason"))
        too_long = result.get("terminal_reason") == "prompt_too_long"
        body = {
            "message": error.get("text") or result.get("result") or str(result.get("errors") or "It failed."),
            "reason": "refusal" if refused else "prompt_too_long" if too_long else None,
            "code": error.get("error"),
            "type": error.get("api_error_type"),
        }
        fault = classify(now=time.time(), status=status if isinstance(status, int) else None, body=body)
        match self._plan:
            case {"status": "rejected", "resetsAt": int(at) | float(at)} if fault.kind in (
                "rate_limit",
                "quota",
            ):
                one_model = self._plan.get("rateLimitType") not in _WHOLE_PLAN_LIMITS
                return replace(fault, kind="quota", wait=None, reset_at=at, model_only=one_model)
        return fault


def _text_of(block: object) -> str:
    match block:
        case {"type": "text", "text": str(text)}:
            return text
    return ""


class Claude(Agent):
    reader = _ClaudeReader
    vendor = "Anthropic"
    key_variable = "ANTHROPIC_API_KEY"
    own_variables = ("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_GIT_BASH_PATH")

    async def prepare(self, request: Request, space: Workspace) -> list[str]:
        space.env.update(_SWITCHES)
        if address := self.address():
            space.env["ANTHROPIC_BASE_URL"] = address.rstrip("/").removesuffix("/v1")
        if self.settings.max_output:
            space.env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(self.settings.max_output)
        model = () if request.model == DEFAULT_MODEL else ("--model", request.model)
        return [*_ARGUMENTS, *model, "--system-prompt-file", system_file(request, space)]

    async def check_log_in(self, space: Workspace) -> Fault | None:
        space.env.update(_SWITCHES)
        code, stdout, stderr = await self.ask(space, "auth", "status")
        match decoded(stdout):
            case {"loggedIn": False}:
                return self.logged_out("claude auth login")
        return self.exit_fault(code, stderr) if code else None

    async def models(self) -> list[str]:
        return [DEFAULT_MODEL, *_ALIASES]

    def output_limit(self, request: Request) -> int | None:
        return self.settings.max_output
