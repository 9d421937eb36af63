"""Anthropic's Messages API."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from allheard.core.providers.base import (
    ANTHROPIC_MARK,
    CUT_AT_LIMIT,
    FULL_WINDOW,
    REFUSED,
    Request,
    Stream,
    refusal_with,
)
from allheard.core.providers.pricing import billing_of
from allheard.core.providers.servers.http import HttpCall, HttpProvider, without_none
from allheard.core.providers.servers.replies import (
    ReplyReader,
    classified,
    stated_cost,
    token_count,
)
from allheard.core.providers.tokens import tokens_of_length
from allheard.core.providers.traits import traits_of
from allheard.core.recovery.faults import FaultError
from allheard.core.recovery.usage import Usage

_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_THINKING_BUDGETS = {"low": 2_048, "medium": 8_192, "high": 16_000}
_SMALLEST_BUDGET = 1_024


class _ContentPiece(Struct, gc=False):
    text: str | None = None
    thinking: str | None = None
    stop_reason: str | None = None
    stop_details: Any = None


class _MessageEvent(Struct, gc=False):
    delta: _ContentPiece | None = None
    content_block: _ContentPiece | None = None
    message: Any = None
    usage: Any = None
    error: Any = None
    # A gateway that does not stream sends the whole message instead.
    content: list[_ContentPiece] = []
    stop_reason: str | None = None
    stop_details: Any = None


_decode = msgspec.json.Decoder(_MessageEvent).decode


class _MessageReader(ReplyReader):
    ENDINGS = {
        "end_turn": None,
        "stop_sequence": None,
        "max_tokens": CUT_AT_LIMIT,
        "refusal": REFUSED,
        "model_context_window_exceeded": FULL_WINDOW,
    }

    def __init__(self, stream: Stream) -> None:
        super().__init__(stream)
        self._counts = dict.fromkeys(_COUNTS, 0)

    def read(self, documents: list[bytes]) -> None:
        for document in documents:
            event = _decode(document)
            piece = event.delta or event.content_block
            for part in (piece,) if piece else event.content:
                if part.text:
                    self.text.append(part.text)
                elif part.thinking:
                    self.thoughts.append(part.thinking)
                elif part.thinking is not None:
                    self.stream.think("")
            ending = piece or event
            self.finish = ending.stop_reason or self.finish
            if ending.stop_reason == "refusal":
                self.refuse(refusal_with(ending.stop_details).detail)
            if event.error:
                raise FaultError(classified({"error": event.error}))
            if counts := event.message.get("usage") if isinstance(event.message, dict) else event.usage:
                self._count(counts)
            if event.message:
                self.stream.begin()

    def _count(self, counts: object) -> None:
        """The counts are running totals, and each event has only some of them."""
        self._counts = {name: token_count(counts, name) or old for name, old in self._counts.items()}
        fresh, cached, cache_written, output = self._counts.values()
        self.stream.usage = Usage(
            fresh + cached + cache_written, output, cached, cache_written, stated_cost(counts)
        )


class Anthropic(HttpProvider):
    CHAT = "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        keyed = {self.settings.api_key_header or "x-api-key": key} if key else {}
        if self.settings.api_key_env == "ANTHROPIC_AUTH_TOKEN":
            keyed = super().headers(key)
        return {"anthropic-version": "2023-06-01", **keyed}

    def cache_marks(self, model: str) -> str | None:
        off = self.settings.cache_marks == "off" or "cache" in self.lessons[model].quirks
        return None if off else "anthropic"

    def caches(self, model: str) -> bool:
        is_paid = billing_of(self.settings) != "free" or traits_of(model).maker is not None
        return is_paid and self.cache_marks(model) is not None

    def call(self, request: Request) -> HttpCall:
        marked = request.cache_points and self.cache_marks(request.model)
        content = request.blocks("text", ANTHROPIC_MARK) if marked else request.prompt
        body = without_none(
            model=request.model,
            system=request.system or None,
            messages=[{"role": "user", "content": content}],
            max_tokens=self.output_limit(request),
            stream=True,
            temperature=self.temperature(request),
        )
        return HttpCall(self.CHAT, body | self._thinking(request), _MessageReader)

    def _thinking(self, request: Request) -> dict[str, Any]:
        traits, effort = traits_of(request.model), self.effort(request)
        by_itself = traits.maker == "anthropic" and traits.efforts and traits.thinks == "unasked"
        if "effort" in self.lessons[request.model].quirks or (effort in (None, "none") and not by_itself):
            return {}
        if traits.thinks == "by_budget":
            budget = min(_THINKING_BUDGETS[effort or "low"], (self.output_limit(request) or 0) // 2)
            return (
                {"thinking": {"type": "enabled", "budget_tokens": budget}}
                if budget >= _SMALLEST_BUDGET
                else {}
            )
        # Without a summary nothing arrives while it thinks, which looks like a dead connection.
        thinking = {"type": "adaptive", "display": "summarized"}
        return without_none(thinking=thinking, output_config=effort and {"effort": effort})

    async def answer(self, request: Request, stream: Stream) -> None:
        try:
            await super().answer(request, stream)
        finally:
            # Output is counted only at the end, but what came before a break is billed too.
            written = sum(map(len, stream.pieces + stream.thoughts))
            if stream.usage and stream.usage.output_tokens < 10 < (guess := tokens_of_length(written)):
                stream.usage = replace(stream.usage, output_tokens=guess, estimated=True)

    async def models(self) -> list[str]:
        rows = await self.endpoint.listed("/v1/models?limit=1000", "data")
        return [
            row["id"] for row in rows if isinstance(row.get("id"), str) and row.get("lifecycle") != "retired"
        ]
