"""OpenAI's chat completions, which most hosted and local servers also speak."""

import re
from contextlib import suppress
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from allheard.core.providers import price_list
from allheard.core.providers.base import ANTHROPIC_MARK, CUT_AT_LIMIT, FULL_WINDOW, REFUSED, Request
from allheard.core.providers.http_route import host_of
from allheard.core.providers.servers.http import HttpCall, HttpProvider, chat_messages, without_none
from allheard.core.providers.servers.openai_responses import ResponsesReader
from allheard.core.providers.servers.replies import (
    ReplyReader,
    classified,
    openai_usage,
    token_count,
)
from allheard.core.providers.traits import traits_of
from allheard.core.recovery.error_text.body import is_error_body, parse_json
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.settings.schema import Price

_OPENAI_MARK = {"prompt_cache_breakpoint": {"mode": "explicit"}}
_ROUTED_BY_KEY = ("openai", "openrouter", "mistral")
"""These vendors bring calls with the same `prompt_cache_key` to the same cache."""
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
        if delta.refusal:
            self.refuse(delta.refusal)
        elif not self.thoughts[-1]:  # Encrypted reasoning has no text.
            self.stream.think("")

    def _read_extras(self, chunk: _Chunk, document: bytes) -> None:
        groq = chunk.x_groq or {}
        if counts := chunk.usage or groq.get("usage"):
            self.stream.usage = openai_usage(counts) or self.stream.usage
        if error := chunk.error or groq.get("error"):
            raise FaultError(classified({"error": error}))
        if chunk.choices is None and is_error_body(flat := parse_json(document)):
            raise FaultError(classified(flat))


def _joined(parts: list[_Part] | str | None) -> str:
    return parts if isinstance(parts, str) else "".join(part.text or "" for part in parts or ())


class OpenAI(HttpProvider):
    """Chat completions, or the Responses API for a model that needs it."""

    CHAT = "/chat/completions"

    def usual_output(self, request: Request) -> int | None:
        # A call that costs money always has a limit, or the budget could not hold.
        return super().usual_output(request) if self.is_metered else self.settings.max_output

    def hides_reasoning(self, model: str) -> bool:
        # A gateway does not ask Claude for the summary that shows it thinking.
        return traits_of(model).hides_reasoning or traits_of(model).maker == "anthropic"

    def call(self, request: Request) -> HttpCall:
        quirks, effort, limit = (
            self.lessons[request.model].quirks,
            self.effort(request),
            self.output_limit(request),
        )
        shared = without_none(model=request.model, stream=True, temperature=self.temperature(request))
        shared |= self._cache_fields(request)
        if self._needs_responses(request.model):
            blocks = self._marked_blocks(request, "input_text")
            body = without_none(
                input=chat_messages(request, blocks),
                reasoning=effort and {"effort": effort},
                max_output_tokens=limit,
                store=False,
            )
            return HttpCall("/responses", shared | body, ResponsesReader)
        counted = self.settings.stream_usage and "stream_options" not in quirks
        body = without_none(
            messages=chat_messages(request, self._marked_blocks(request, "text")),
            stream_options={"include_usage": True} if counted else None,
            reasoning_effort=effort,
        )
        if limit:
            usual = "max_completion_tokens" if self._is_openais() else "max_tokens"
            field = self.settings.output_limit_field or usual
            body["max_completion_tokens" if "limit_field" in quirks else field] = limit
        return HttpCall(self.CHAT, shared | body, _ChunkReader)

    async def models(self) -> list[str]:
        if self.settings.price_list == "openrouter":
            await self._require_valid_key()
        rows = [
            row for row in await self.endpoint.listed("/models", "data") if isinstance(row.get("id"), str)
        ]
        if prices := {row["id"]: price for row in rows if (price := _listed_price(row.get("pricing")))}:
            price_list.note_servers_prices(self.address, prices)
        rows.sort(key=lambda row: -token_count(row, "created"))
        return [row["id"].removeprefix("models/") for row in rows]

    async def _require_valid_key(self) -> None:
        """OpenRouter lists its models for anyone."""
        try:
            await self.endpoint.fetch_json("/key")
        except FaultError as error:
            if error.fault.kind == "auth":
                raise

    def _is_openais(self) -> bool:
        return host_of(self.address).endswith((".openai.com", ".azure.com"))

    def _needs_responses(self, model: str) -> bool:
        if self.settings.api:
            return self.settings.api == "responses"
        direct = self._is_openais() or self.settings.price_list == "openai"  # Other gateways translate.
        return "responses" in self.lessons[model].quirks or (direct and traits_of(model).responses_only)

    def _marked_blocks(self, request: Request, text_type: str) -> list[dict[str, Any]] | None:
        if not request.cache_points or not (marks := self.cache_marks(request.model)):
            return None
        return request.blocks(text_type, ANTHROPIC_MARK if marks == "anthropic" else _OPENAI_MARK)

    def _cache_fields(self, request: Request) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if self.cache_marks(request.model) == "openai":
            # Left to itself, it charges for caching the whole prompt, which no other call repeats.
            fields["prompt_cache_options"] = {"mode": "explicit"}
        keyed = self.settings.price_list in _ROUTED_BY_KEY or self._is_openais()
        if request.cache_points and keyed and "cache" not in self.lessons[request.model].quirks:
            opening = request.prompt[: min(request.cache_points[0], 65_536)]
            fields["prompt_cache_key"] = f"{crc32(opening.encode(errors='replace')):08x}"
        return fields


def _listed_price(pricing: object) -> Price | None:
    """OpenRouter gives dollars for one token, as text. A price below 0 means that it varies."""
    if isinstance(pricing, dict):
        with suppress(KeyError, TypeError, ValueError):
            rates = [float(pricing["prompt"]), float(pricing["completion"])]
            rates += [float(pricing.get(f"input_cache_{use}") or rates[0]) for use in ("read", "write")]
            if all(0 <= rate < 1 for rate in rates):
                return Price(*(rate * 1e6 for rate in rates))
    return None
