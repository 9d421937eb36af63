"""OpenAI's Responses API, the only one on which some of its models answer."""

from typing import Any

import msgspec
from msgspec import Struct

from allheard.core.providers.base import CUT_AT_LIMIT, REFUSED
from allheard.core.providers.servers.replies import ReplyReader, classified, openai_usage
from allheard.core.recovery.faults import FaultError


class _ResponseEvent(Struct, gc=False):
    type: str = ""
    delta: Any = None
    response: dict[str, Any] | None = None


_decode = msgspec.json.Decoder(_ResponseEvent).decode


class ResponsesReader(ReplyReader):
    ENDINGS = {"completed": None, "max_output_tokens": CUT_AT_LIMIT, "content_filter": REFUSED}
    _streamed = False

    def read(self, documents: list[bytes]) -> None:
        for document in documents:
            event = _decode(document)
            match event.type.removeprefix("response."), event.delta:
                case "output_text.delta", str(text):
                    self._streamed = True
                    self.text.append(text)
                case "reasoning_text.delta" | "reasoning_summary_text.delta", str(text):
                    self.thoughts.append(text)
                case "output_item.added", _:
                    self.stream.think("")
                case "completed" | "incomplete" | "failed", _:
                    self._read_outcome(event.response or {})
                case "error", _:
                    raise FaultError(classified(document))
                case "", _:  # A gateway that does not stream sends the response itself.
                    self._read_outcome(msgspec.json.decode(document))

    def _read_outcome(self, response: dict[str, Any]) -> None:
        self.stream.usage = openai_usage(response.get("usage"), "input", "output") or self.stream.usage
        if response.get("error"):
            raise FaultError(classified({"error": response["error"]}))
        output = response.get("output")
        for item in output if isinstance(output, list) else ():
            match item:
                case {"type": "message", "content": list(parts)}:
                    self._read_parts(parts)
        match response:
            case {"incomplete_details": {"reason": str(reason)}} | {"status": str(reason)}:
                self.finish = reason

    def _read_parts(self, parts: list[object]) -> None:
        for part in parts:
            match part:
                case {"type": "refusal", "refusal": str(words)}:
                    self.refuse(words)
                case {"type": "output_text", "text": str(text)} if not self._streamed:
                    self.text.append(text)
