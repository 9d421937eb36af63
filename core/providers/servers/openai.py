"""OpenAI's chat completions, which most hosted and local servers also speak."""

import re
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from allheard.core.providers.base import CUT_AT_LIMIT, FULL_WINDOW, REFUSED, Request
from allheard.core.providers.http_route import host_of
from allheard.core.providers.pricing import billing_of
from allheard.core.providers.servers.http import HttpProvider, chat_messages, without_none
from allheard.core.providers.servers.replies import (
    ReplyReader,
    classified,
    token_count,
)
from allheard.core.recovery.error_text.body import is_error_body, parse_json
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Usage

# A call that costs money always has a limit, or the budget could not hold.
METERED_OUTPUT = 8_192
_NATIVE_ENDINGS = (
    ("context|model_length", FULL_WINDOW),
    ("length|max_.*tokens|token_limit", CUT_AT_LIMIT),
    ("filter|safety|block|recitation|prohibited|spii|sensitive|refus|guardrail|toxic|moderat", REFUSED),
    ("overload|capacity|resource", Fault("overloaded", "The provider ran short of capacity.")),
    (
        "error|fail|abort|time_?d?_?out|cancel|interrupt",
        Fault("server_error", "The provider failed while it was writing."),
    ),
    (
        "other|incomplete|malformed|unexpected|language|pause|tool|function",
        Fault("bad_output", "The answer ended early."),
    ),
)


class _Part(Struct, gc=False):
    text: str | None = None
    thinking: "list[_Part] | str | None" = None


class _Delta(Struct, gc=False):
    content: str | list[_Part] | None = None
    reasoning: Any = None
    reasoning_content: str | None = None
    reasoning_details: list[_Part] | None = None
    refusal: str | None = None


class _ChunkChoice(Struct, gc=False):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    native_finish_reason: Any = None
    provider_specific_fields: Any = None
    error: Any = None


class _Chunk(Struct, gc=False):
    choices: list[_ChunkChoice] | None = None
    usage: Any = None
    error: Any = None
    x_groq: dict[str, Any] | None = None


_decode = msgspec.json.Decoder(_Chunk).decode


class _ChunkReader(ReplyReader):
    ENDINGS = {
        **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence")),
        **dict.fromkeys(("length", "max_tokens"), CUT_AT_LIMIT),
        **dict.fromkeys(("content_filter", "safety", "recitation", "prohibited_content", "refusal"), REFUSED),
        "model_length": FULL_WINDOW,
        "error": Fault("server_error", "The provider failed while it was writing."),
        "insufficient_system_resource": Fault("overloaded", "The provider ran short of capacity."),
    }
    _refusal = ""
    _native: Fault | None = None

    def read(self, documents: list[bytes]) -> None:
        text = self.text
        for document in documents:
            chunk = _decode(document)
            if chunk.usage or chunk.x_groq or chunk.error or chunk.choices is None:
                self._read_extras(chunk, document)
            if not chunk.choices:
                continue
            choice = chunk.choices[0]
            if delta := choice.delta or choice.message:
                content = delta.content
                if isinstance(content, str):
                    text.append(content)
                elif content:  # Mistral's reasoning models send thinking and text parts
                    text.append(_joined(content))
                    self.thoughts += [_joined(part.thinking) for part in content]
                if delta.reasoning_content or delta.reasoning or delta.reasoning_details or delta.refusal:
                    self._read_asides(delta)
            if choice.error:
                raise FaultError(classified({"error": choice.error}))
            if choice.finish_reason and not self.ENDINGS.get(self.finish or ""):
                self.finish = choice.finish_reason
            if choice.native_finish_reason or choice.provider_specific_fields:
                self._read_native_ending(choice)

    def end(self) -> None:
        if self._refusal:
            raise FaultError(Fault("refused", self._refusal))
        if self._native:
            raise FaultError(self._native)
        super().end()

    def _read_native_ending(self, choice: _ChunkChoice) -> None:
        """A gateway calls every ending that it does not know `stop`, and adds the vendor's word."""
        kept = choice.provider_specific_fields
        word = str(
            choice.native_finish_reason or (isinstance(kept, dict) and kept.get("native_finish_reason"))
        )
        for pattern, fault in _NATIVE_ENDINGS:
            if re.search(pattern, word, re.IGNORECASE):
                self._native = replace(fault, detail=f"{fault.detail[:-1]} ({word[:80]}).")
                return

    def _read_asides(self, delta: _Delta) -> None:
        reasoning = delta.reasoning if isinstance(delta.reasoning, str) else None
        self.thoughts.append(delta.reasoning_content or reasoning or _joined(delta.reasoning_details))
        self._refusal = (self._refusal + (delta.refusal or ""))[:2000]

    def _read_extras(self, chunk: _Chunk, document: bytes) -> None:
        groq = chunk.x_groq or {}
        if counts := chunk.usage or groq.get("usage"):
            self.stream.usage = _usage(counts) or self.stream.usage
        if error := chunk.error or groq.get("error"):
            raise FaultError(classified({"error": error}))
        if chunk.choices is None and is_error_body(flat := parse_json(document)):
            raise FaultError(classified(flat))


def _joined(parts: list[_Part] | str | None) -> str:
    return parts if isinstance(parts, str) else "".join(part.text or "" for part in parts or ())


def _usage(counts: object) -> Usage | None:
    if not isinstance(counts, dict) or not (read := token_count(counts, "prompt_tokens")):
        return None
    details, cost = counts.get("prompt_tokens_details"), counts.get("cost")
    cached = token_count(details, "cached_tokens") or token_count(counts, "prompt_cache_hit_tokens")
    cached = cached or token_count(counts, "cache_read_input_tokens")
    written = token_count(details, "cache_write_tokens") or token_count(counts, "cache_creation_input_tokens")
    # Some gateways count as Anthropic does, with the cached tokens apart.
    apart = cached + written if cached + written > read else 0
    total = token_count(counts, "total_tokens")
    return Usage(
        input_tokens=read + apart,
        # Google bills hidden reasoning, but counts it in the total alone.
        output_tokens=max(token_count(counts, "completion_tokens"), total - read - apart),
        cached_tokens=cached,
        cache_write_tokens=written,
        cost=float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e6 else None,
    )


class OpenAI(HttpProvider):
    CHAT = "/chat/completions"
    READER = _ChunkReader

    def usual_output(self) -> int | None:
        return self.settings.max_output or (
            METERED_OUTPUT if billing_of(self.settings) == "metered" else None
        )

    def body(self, request: Request) -> dict[str, Any]:
        body = without_none(
            model=request.model,
            messages=chat_messages(request),
            stream=True,
            stream_options={"include_usage": True} if self.settings.stream_usage else None,
            temperature=request.temperature,
        )
        if limit := self.output_limit(request):
            body[self.settings.output_limit_field or self._usual_limit_field()] = limit
        return body

    async def models(self) -> list[str]:
        rows = await self.listed("/models", "data")
        rows.sort(key=lambda row: -token_count(row, "created"))
        return [row["id"].removeprefix("models/") for row in rows if isinstance(row.get("id"), str)]

    def _usual_limit_field(self) -> str:
        is_openai = host_of(self.settings.base_url or "").endswith((".openai.com", ".azure.com"))
        return "max_completion_tokens" if is_openai else "max_tokens"
