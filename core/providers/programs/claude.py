"""Claude Code."""

import json
import time
from functools import cached_property
from typing import Any, cast

from msgspec.structs import replace

from allheard.core.effort import EFFORTS, nearest_effort
from allheard.core.providers.base import (
    ANTHROPIC_MARK,
    CUT_AT_LIMIT,
    FULL_WINDOW,
    Request,
    Stream,
    refusal_with,
)
from allheard.core.providers.http_route import own_headers
from allheard.core.providers.programs.agent import (
    CUT_OFF,
    DEFAULT_MODEL,
    Agent,
    RunReader,
    decoded,
    system_file,
    tokens,
)
from allheard.core.providers.programs.claude_log_in import ClaudeLogIn, has_console_key, users_log_in
from allheard.core.providers.programs.program import Workspace
from allheard.core.providers.traits import traits_of, usual_output
from allheard.core.recovery.classify import classify
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Billing, Usage
from allheard.core.redact import Redactor, is_secret_name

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
    # It would pay extra to cache the whole prompt, which no other call repeats. Our own marks still apply.
    "DISABLE_PROMPT_CACHING": "1",
}
_ALIASES = ("opus", "sonnet", "haiku", "fable")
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
        self._on_a_key = False
        self._hidden_tokens = 0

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
            case {"type": "system", "subtype": "thinking_tokens", **fields}:
                self._thought_unseen(fields.get("estimated_tokens"), so_far=True)
            case {"type": "system", "apiKeySource": str(source), **fields}:
                self.stream.model = str(fields.get("model") or "") or None
                if source != "none":
                    self._on_a_key = True
                    self.billing = self.seen_billing = "metered"
            case {"type": "rate_limit_event", "rate_limit_info": dict(plan)}:
                self._plan = plan
                if not self._on_a_key:  # Past the plan's limit, extra usage is paid by the token.
                    self.billing = self.seen_billing = (
                        "metered" if plan.get("isUsingOverage") else "subscription"
                    )
                    self._count(None)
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
            case {"delta": {"type": "thinking_delta", "thinking": str(text), **fields}}:
                self.stream.think(text)
                self._thought_unseen(fields.get("estimated_tokens"), so_far=False)
            case {"type": "message_start", "message": dict(message)}:
                self._streaming = True
                self._count(message.get("usage"))
                self.stream.begin()
            case {"type": "message_delta", "delta": {"stop_reason": str(reason), **ending}, **fields}:
                self._streaming = False
                self._count(fields.get("usage"))
                if reason == "max_tokens":
                    raise FaultError(CUT_AT_LIMIT)
                if reason == "model_context_window_exceeded":
                    raise FaultError(FULL_WINDOW)
                if reason == "refusal":
                    raise FaultError(refusal_with(ending.get("stop_details")))

    def _thought_unseen(self, count: object, *, so_far: bool) -> None:
        """Current models omit their reasoning, and the program only estimates its length."""
        self.stream.think("")
        if isinstance(count, int):
            self._hidden_tokens = max(self._hidden_tokens, count) if so_far else self._hidden_tokens + count
            self._count(None)

    def _count(self, usage: object) -> None:
        if isinstance(usage, dict):
            self._counts |= {name: count for name, count in usage.items() if count}
        cached, written = "cache_read_input_tokens", "cache_creation_input_tokens"
        if read := tokens(self._counts, "input_tokens", cached, written):
            output = tokens(self._counts, "output_tokens")
            # Output is counted only at the end, but the reasoning before a break is billed too.
            guessed = self._streaming and self._hidden_tokens > output
            cost = self._result.get("total_cost_usd")
            self.stream.usage = Usage(
                input_tokens=read,
                output_tokens=self._hidden_tokens if guessed else output,
                cost=float(cost) if isinstance(cost, int | float) and 0 < cost < 1e6 else None,
                estimated=guessed,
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

    async def answer(self, request: Request, stream: Stream) -> None:
        try:
            await super().answer(request, stream)
        except FaultError as error:  # The engine does not know the keys in the user's settings for it.
            keys = [value for name, value in self._log_in().variables.items() if is_secret_name(name)]
            detail = Redactor(keys).error(error.fault.detail) if keys else error.fault.detail
            raise FaultError(replace(error.fault, detail=detail)) from None

    async def prepare(self, request: Request, space: Workspace, stream: Stream) -> list[str]:
        arguments = [
            *_ARGUMENTS,
            *self._reach_models(space),
            "--system-prompt-file",
            system_file(request, space),
        ]
        if limit := self.output_limit(request):
            space.env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(limit)
        if self.settings.extra_body:
            space.env["CLAUDE_CODE_EXTRA_BODY"] = json.dumps(self.settings.extra_body, default=str)
        if request.model != DEFAULT_MODEL:
            arguments += ["--model", request.model]
        if effort := nearest_effort(request.effort, EFFORTS[1:]):
            arguments += ["--effort", effort]
        return [*arguments, "--input-format", "stream-json"] if self._in_blocks(request) else arguments

    def standard_input(self, request: Request) -> str:
        if not self._in_blocks(request):
            return request.prompt
        message = {"role": "user", "content": request.blocks("text", ANTHROPIC_MARK)}
        return json.dumps({"type": "user", "message": message}, ensure_ascii=False) + "\n"

    async def check_log_in(self, space: Workspace) -> Fault | None:
        settings = self._reach_models(space)
        code, stdout, stderr = await self.ask(space, "--setting-sources=", *settings, "auth", "status")
        match decoded(stdout):
            case {"loggedIn": False}:
                return self.logged_out("claude auth login")
            case {"apiKeySource": str(source)} if source != "none":
                self.seen_billing = "metered"
        return self.exit_fault(code, stderr) if code else None

    async def models(self) -> list[str]:
        return [DEFAULT_MODEL, *_ALIASES]

    def output_limit(self, request: Request) -> int | None:
        """Left to itself it allows 128,000 tokens, which a budget would have to set aside for each call."""
        usual = self.settings.max_output
        if usual is None and self.billing() == "metered":
            usual = usual_output(request.model, request.effort)
        return usual and request.output_limit(usual, traits_of(request.model).most_output or 128_000)

    def address(self) -> str | None:
        return self._log_in().variables.get("ANTHROPIC_BASE_URL") or super().address()

    def place(self, model: str) -> str:
        return self._log_in().cloud or super().place(model)

    def logged_in_with_key(self) -> bool:
        return self._log_in().is_metered or self._has_console_key

    def caches(self, model: str) -> bool:
        return self.settings.cache_marks != "off"

    def may_state_costs(self) -> bool:
        return True

    @cached_property
    def _has_console_key(self) -> bool:
        return has_console_key()  # That file grows to megabytes.

    def _log_in(self) -> ClaudeLogIn:
        """A key or an address in our own settings takes the place of the user's."""
        return ClaudeLogIn({}, {}) if self.settings.api_key_env or self.settings.base_url else users_log_in()

    def _in_blocks(self, request: Request) -> bool:
        return bool(request.cache_points) and self.caches(request.model)

    def _reach_models(self, space: Workspace) -> list[str]:
        """Set the variables, and return the arguments, that a call and the log-in check share."""
        log_in = self._log_in()
        space.env.update(log_in.variables | _SWITCHES)
        if address := self.address():
            space.env["ANTHROPIC_BASE_URL"] = address.rstrip("/").removesuffix("/v1")
        if headers := own_headers(self.settings):
            space.env["ANTHROPIC_CUSTOM_HEADERS"] = "\n".join(map(": ".join, headers.items()))
        return (
            [f"--settings={space.write('settings.json', json.dumps(log_in.helpers))}"]
            if log_in.helpers
            else []
        )
