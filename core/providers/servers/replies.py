"""What the protocols' readers share: lines from network blocks, thinking tags, and a stream's end."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import msgspec

from allheard.core.limits import ANSWER_BYTES
from allheard.core.providers.base import Stream
from allheard.core.recovery.error_text.body import LONGEST_BODY, is_error_body, parse_json, read_body
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.recovery.usage import Usage

# A whole answer in one line, with every character escaped.
LONGEST_LINE = 7 * ANSWER_BYTES
UNFINISHED = Fault("bad_output", "The stream ended before the answer was finished.")
_THINKING_TAGS = ("<think>", "<thinking>", "<thought>")


def classified(body: object, status: int | None = None, headers: Mapping[str, str] | None = None) -> Fault:
    from allheard.core.recovery.classify import classify

    return classify(now=time.time(), status=status, body=body, headers=headers, default="server_error")


def token_count(counts: object, name: str) -> int:
    """Odd counts are no reason to lose an answer."""
    value = counts.get(name) if isinstance(counts, dict) else None
    return int(value) if isinstance(value, int | float) and 0 < value < 1e10 else 0


def openai_usage(counts: object, read_as: str = "prompt", written_as: str = "completion") -> Usage | None:
    """The token counts of OpenAI's two APIs, which differ in their words for input and output."""
    if not isinstance(counts, dict):
        return None
    read, details = token_count(counts, f"{read_as}_tokens"), counts.get(f"{read_as}_tokens_details")
    cached = token_count(details, "cached_tokens") or token_count(counts, "prompt_cache_hit_tokens")
    cached = cached or token_count(counts, "cache_read_input_tokens")
    written = token_count(details, "cache_write_tokens") or token_count(counts, "cache_creation_input_tokens")
    if cached + written > read:  # Some gateways count as Anthropic does, with the cached tokens apart.
        read += cached + written
    # Google bills hidden reasoning, but counts it in the total alone.
    output = max(token_count(counts, f"{written_as}_tokens"), token_count(counts, "total_tokens") - read)
    cost = stated_cost(counts)
    return Usage(read, output, cached, written, cost) if read or cost is not None else None


def stated_cost(counts: object) -> float | None:
    match counts:
        # With a key of the user's own, OpenRouter's cost is only its fee.
        case {"is_byok": True, "cost": fee, "cost_details": {"upstream_inference_cost": upstream}}:
            return sum(stated_cost({"cost": part}) or 0 for part in (fee, upstream))
        case {"cost": int(cost) | float(cost)} if 0 <= cost < 1e6:
            return float(cost)
    return None


class ReplyReader(ABC):
    """It reads one reply. Subclasses put what each line says into `text`, `thoughts` and `finish`."""

    ENDINGS: ClassVar[Mapping[str, Fault | None]]
    """What each finish reason means. None is a whole answer."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.text: list[str] = []
        self.thoughts: list[str] = []
        self.finish: str | None = None
        self._unfinished = bytearray()
        self._strays = bytearray()
        self._idle = 0
        self._refusal: Fault | None = None
        self.done = False
        """The server has said that nothing more will come."""
        self._tags: ThinkingTags | None = ThinkingTags(stream)

    @abstractmethod
    def read(self, documents: list[bytes]) -> None:
        """Take in JSON documents, one for each event."""

    def refuse(self, reason: str) -> None:
        """The model declined, in words that may come in pieces."""
        earlier = self._refusal.detail if self._refusal else ""
        self._refusal = Fault("refused", (earlier + reason)[:2000])

    def feed(self, block: bytes) -> None:
        self._idle += len(block)
        lines = block.split(b"\n")
        rest = lines.pop()
        if lines:
            if self._unfinished:
                lines[0] = bytes(self._unfinished) + lines[0]
                self._unfinished.clear()
            self._take(self.documents(lines))
        self._unfinished += rest
        if self._idle > LONGEST_LINE or len(self._unfinished) + len(self._strays) > LONGEST_LINE:
            raise FaultError(Fault("bad_output", "The reply is not a stream of answer text, and has no end."))

    def documents(self, lines: list[bytes]) -> list[bytes]:
        """The data of server-sent events."""
        found = []
        for line in lines:
            if line[:5] == b"data:":
                if len(line) > 14 or line[5:].strip() not in (b"", b"[DONE]"):
                    found.append(line[5:])
                elif b"[DONE]" in line:
                    self.done = True
                    break
            elif line and not line.startswith((b"event:", b":", b"id:", b"retry:", b"\r")):
                if line.startswith(b"\xef\xbb\xbf"):
                    found += self.documents([line[3:].lstrip(b"\xef\xbb\xbf")])
                elif line.startswith(b"error:"):  # older llama.cpp
                    found.append(b'{"error":' + line[6:] + b"}")
                else:
                    self._strays += line + b"\n"
        return found

    def end(self) -> None:
        """The body is over: raise unless it held a whole answer."""
        # A last line without a line feed counts if it is whole. If not, the finish reason decides.
        last = [] if self.done else self.documents([bytes(self._unfinished)])
        self._take([document for document in last if parse_json(document) is not None])
        if self._strays:
            self._read_plain_body(bytes(self._strays))
        if self._tags:
            self._tags.end()
        if self._refusal:
            raise FaultError(self._refusal)
        if self.finish is None:
            raise FaultError(UNFINISHED)
        other = Fault("bad_output", f"The answer ended early, for the reason {self.finish[:80]!r}.")
        if fault := self.ENDINGS.get(self.finish.lower().partition(":")[0], other):
            raise FaultError(fault)

    def _read_plain_body(self, body: bytes) -> None:
        """It is an error after a 200, an answer from a server that does not stream, or a proxy's page."""
        decoded = parse_json(body)
        if is_error_body(decoded):
            raise FaultError(classified(decoded))
        if self.finish is None and not self.stream.pieces:
            if isinstance(decoded, dict):
                self._take([body])
            if self.finish is None:
                raise FaultError(_malformed(body))

    def _take(self, documents: list[bytes]) -> None:
        try:
            self.read(documents)
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise FaultError(_unreadable(documents)) from None
        finally:
            self._flush()

    def _flush(self) -> None:
        if thought := "".join(self.thoughts):
            self._idle = 0
            self.stream.think(thought)
        self.thoughts.clear()
        if text := "".join(self.text):
            self._idle = 0
            if self._tags is None:
                self.stream.write(text)
            elif self._tags.write(text):
                self._tags = None
        self.text.clear()


def _unreadable(documents: list[bytes]) -> Fault:
    decoded = [parse_json(document) for document in documents]
    if error := next(filter(is_error_body, decoded), None):
        return classified(error)
    return _malformed(documents[decoded.index(None) if None in decoded else -1])


def _malformed(data: bytes) -> Fault:
    said = read_body(data[:LONGEST_BODY]).message
    return Fault("bad_output", f"The reply does not follow the protocol: {said}")


class ThinkingTags:
    """Reasoning that opens the text in `<think>` tags goes to `think`. Later tags are just text."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._held = ""
        self._closing: str | None = None

    def write(self, text: str) -> bool:
        """Sort the text, and tell whether the answer has begun, after which none needs sorting."""
        self._held += text
        while True:
            if self._closing:
                thought, closed, rest = self._held.partition(self._closing)
                if not closed:  # the closing tag may have begun
                    begun = thought.rfind("<", -len(self._closing))
                    thought, rest = (thought[:begun], thought[begun:]) if begun >= 0 else (thought, "")
                self._stream.think(thought)
                self._held = rest
                if not closed:
                    return False
                self._closing = None
            start = self._held.lstrip()
            if tag := next((tag for tag in _THINKING_TAGS if start.startswith(tag)), None):
                self._held, self._closing = start[len(tag) :], "</" + tag[1:]
            elif any(tag.startswith(start) for tag in _THINKING_TAGS):
                self._held = self._held[-100:]
                return False
            else:
                self._stream.write(self._held.lstrip("\r\n"))
                return True

    def end(self) -> None:
        if held := self._held.strip():
            (self._stream.think if self._closing else self._stream.write)(held)
