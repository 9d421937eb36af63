"""Anthropic's Messages API."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from allheard.core.providers.base import CUT_AT_LIMIT, FULL_WINDOW, REFUSED, Request, Stream
from allheard.core.providers.pricing import estimate_tokens
from allheard.core.providers.servers.http import HttpProvider, without_none
from allheard.core.providers.servers.replies import (
    ReplyReader,
    classified,
    token_count,
)
from allheard.core.recovery.faults import FaultError
from allheard.core.recovery.usage import Usage
from allheard.core.settings.presets import PRESETS

_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")


class _ContentPiece(Struct, gc=False):
    text: str | None = None
    thinking: str | None = None
    stop_reason: str | None = None


class _MessageEvent(Struct, gc=False):
    delta: _ContentPiece | None = None
    content_block: _ContentPiece | None = None
    message: Any = None
    usage: Any = None
    error: Any = None
    # A gateway that does not stream sends the whole message instead.
    content: list[_ContentPiece] = []
    stop_reason: str | None = None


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
            self.finish = (piece or event).stop_reason or self.finish
            if event.error:
                raise FaultError(classified({"error": event.error}))
            if counts := event.message.get("usage") if isinstance(event.message, dict) else event.usage:
                self._count(counts)

    def _count(self, counts: object) -> None:
        """The counts are running totals, and each event has only some of them."""
        self._counts = {name: token_count(counts, name) or old for name, old in self._counts.items()}
        fresh, cached, cache_written, output = self._counts.values()
        self.stream.usage = Usage(fresh + cached + cache_written, output, cached, cache_written)


class Anthropic(HttpProvider):
    CHAT = "/v1/messages"
    READER = _MessageReader

    def headers(self, key: str) -> dict[str, str]:
        keyed = {self.settings.api_key_header or "x-api-key": key} if key else {}
        if self.settings.api_key_env == "ANTHROPIC_AUTH_TOKEN":
            keyed = super().headers(key)
        return {"anthropic-version": "2023-06-01", **keyed}

    def usual_output(self) -> int | None:
        return self.settings.max_output or PRESETS["anthropic"].max_output

    def body(self, request: Request) -> dict[str, Any]:
        return without_none(
            model=request.model,
            system=request.system or None,
            messages=[{"role": "user", "content": request.prompt}],
            max_tokens=self.output_limit(request),
            stream=True,
            temperature=request.temperature,
        )

    async def answer(self, request: Request, stream: Stream) -> None:
        try:
            await super().answer(request, stream)
        finally:
            # Output is counted only at the end, but what came before a break is billed too.
            written = sum(map(len, stream.pieces + stream.thoughts))
            if stream.usage and stream.usage.output_tokens < 10 < (guess := estimate_tokens(written)):
                stream.usage = replace(stream.usage, output_tokens=guess, estimated=True)

    async def models(self) -> list[str]:
        rows = await self.listed("/v1/models?limit=1000", "data")
        return [row["id"] for row in rows if isinstance(row.get("id"), str)]
