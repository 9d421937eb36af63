"""Ollama's native API, the only one through which it can be told not to cut a prompt silently."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from allheard.core.discussion.replies.positions import VOTES
from allheard.core.providers.base import CUT_AT_LIMIT, FULL_WINDOW, Request, Stream
from allheard.core.providers.servers.http import HttpCall, HttpProvider, chat_messages, without_none
from allheard.core.providers.servers.replies import ReplyReader, classified, token_count
from allheard.core.recovery.fallback import is_cloud_model
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Usage
from allheard.core.settings.schema import ProviderSettings
from allheard.core.settings.starter.models import parameters_named

USUAL_OUTPUT = 4_096
_THINKING_OUTPUT = 12_288  # With a short prompt, the context still fits in 16,384.
SMALLEST_CONTEXT = 8_192
_BYTES_PER_TOKEN = 3
_BYTES_PER_PARAMETER = 0.6
_POSITION_FORMAT = {
    "type": "object",
    "properties": {
        "position": {"type": "string", "enum": VOTES},
        "reason": {"type": "string", "maxLength": 300},
    },
    "required": ["position", "reason"],
}


class _Message(Struct, gc=False):
    content: str | None = None
    thinking: str | None = None


class _Line(Struct, gc=False):
    message: _Message | None = None
    done: bool = False
    done_reason: str | None = None
    error: Any = None


_decode = msgspec.json.Decoder(_Line).decode


class _LineReader(ReplyReader):
    ENDINGS = {"stop": None, "length": CUT_AT_LIMIT}

    def documents(self, lines: list[bytes]) -> list[bytes]:
        return [line for line in lines if line.strip()]

    def read(self, documents: list[bytes]) -> None:
        for document in documents:
            line = _decode(document)
            if line.error:
                raise FaultError(classified({"error": line.error}))
            if line.message:
                self.text.append(line.message.content or "")
                if line.message.thinking:
                    self.thoughts.append(line.message.thinking)
            if line.done:
                self.finish = line.done_reason
                counts = msgspec.json.decode(document)
                if written := token_count(counts, "eval_count"):
                    self.stream.usage = Usage(token_count(counts, "prompt_eval_count"), written)


class Ollama(HttpProvider):
    CHAT = "/api/chat"

    def __init__(self, name: str, settings: ProviderSettings) -> None:
        super().__init__(name, settings)
        self._loaded: dict[str, int] = {}
        self._thinks: dict[str, bool] = {}

    def usual_output(self, request: Request) -> int:
        thinks = self._thinks.get(request.model) and request.effort != "none"
        return self.settings.max_output or (_THINKING_OUTPUT if thinks else USUAL_OUTPUT)

    def reasons(self, model: str) -> bool:
        return False  # A thinking model thinks unasked, and more of it is slow on one's own machine.

    def may_state_costs(self) -> bool:
        return False

    def caches(self, model: str) -> bool:
        return False

    def reassess(self, request: Request, stream: Stream, fault: Fault | None) -> Fault | None:
        return None if fault else super().reassess(request, stream, fault)

    def call(self, request: Request) -> HttpCall:
        effort = self.effort(request) if self._thinks.get(request.model, True) else None
        body = without_none(
            model=request.model,
            messages=chat_messages(request),
            stream=True,
            truncate=False,
            shift=False,
            # Only gpt-oss has levels. The others think or do not.
            think=effort and (effort if "gpt-oss" in request.model else effort != "none"),
            format=_POSITION_FORMAT if request.remedy == "position" else None,
            options=without_none(
                num_ctx=self._context(request),
                num_predict=self.output_limit(request),
                temperature=request.temperature,
            ),
        )
        return HttpCall(self.CHAT, body, _LineReader)

    async def answer(self, request: Request, stream: Stream) -> None:
        await self._get_to_know(request.model)
        context = self._context(request)
        try:
            await super().answer(request, stream)
        except FaultError as error:
            raise FaultError(
                await self._name_the_cause(error.fault, request.model, context, stream.usage)
            ) from None
        self._loaded[request.model] = context

    async def check(self, model: str) -> Fault | None:
        try:
            await self._trained_context(model)
        except FaultError as error:
            return _with_pull_hint(error.fault, model)
        return None

    async def models(self) -> list[str]:
        rows = await self.endpoint.listed("/api/tags", "models")
        named = [row for row in rows if isinstance(row.get("name"), str)]
        self.sizes = {row["name"]: size for row in named if (size := _billions_of_parameters(row))}
        return [row["name"] for row in named if is_cloud_model(row["name"]) or not row.get("remote_host")]

    async def _get_to_know(self, model: str) -> None:
        """A copy of a cloud model can have any name, and the user was told that the text stays here."""
        if model in self._thinks:
            return
        try:
            shown = await self.endpoint.fetch_json("/api/show", {"model": model})
        except FaultError as error:
            if error.fault.kind != "config":
                raise
            return  # The call itself says best what is wrong.
        facts = shown if isinstance(shown, dict) else {}
        if (host := facts.get("remote_host")) and not is_cloud_model(model):
            said = (
                f"{model} runs at {host}, not here. To send the text there, use its name with the cloud tag."
            )
            raise FaultError(Fault("config", said))
        self._thinks[model] = "thinking" in str(facts.get("capabilities"))

    def _context(self, request: Request) -> int:
        """Each new size makes Ollama load the model again, so it grows by doubling and never shrinks."""
        if self.settings.context:
            return self.settings.context
        prompt = len((request.system + request.prompt).encode(errors="replace")) // _BYTES_PER_TOKEN
        size = self._loaded.get(request.model, SMALLEST_CONTEXT)
        while size < prompt + (self.output_limit(request) or 0):
            size *= 2
        return size

    async def _name_the_cause(self, fault: Fault, model: str, context: int, usage: Usage | None) -> Fault:
        """Several of Ollama's faults may really mean that the prompt is too long."""
        if fault.kind == "resource_exhausted" and not self.settings.context:
            fitted = self._loaded.pop(model, SMALLEST_CONTEXT)
            if context > fitted:  # it was the long prompt that needed the memory
                return replace(fault, kind="context_overflow", window=fitted)
        if fault.kind == "context_overflow" or fault.output_limit:
            with suppress(FaultError):
                context = min(context, await self._trained_context(model) or context)
            if not fault.output_limit:
                return replace(fault, window=context)
            if usage and usage.input_tokens > max(usage.output_tokens, context - usage.output_tokens - 2):
                return replace(FULL_WINDOW, window=context)
        return _with_pull_hint(fault, model)

    async def _trained_context(self, model: str) -> int | None:
        shown = await self.endpoint.fetch_json("/api/show", {"model": model})
        facts = shown.get("model_info") if isinstance(shown, dict) else None
        names = (
            [name for name in facts if name.endswith(".context_length")] if isinstance(facts, dict) else []
        )
        return token_count(facts, names[0]) if names else None


def _billions_of_parameters(row: dict[str, Any]) -> float:
    match row:
        case {"details": {"parameter_size": str(size)}} if parameters_named(size):
            return parameters_named(size)
        case {"size": int(size)}:
            return size / _BYTES_PER_PARAMETER / 1e9
    return 0


def _with_pull_hint(fault: Fault, model: str) -> Fault:
    if fault.kind == "config" and "model" in fault.detail and "not found" in fault.detail:
        return replace(fault, detail=f"{fault.detail} (ollama pull {model})")
    return fault
