"""What a server's rejections teach about a model, so that the next attempt leaves the mistake out."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from allheard.core.recovery.faults import Fault

Quirk = Literal["responses", "limit_field", "cache", "stream_options", "temperature", "effort"]

_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_SMALLEST_LIMIT = 500
_OUTPUT_CAP = (
    r"max_(?:completion_|output_)?tokens\W.{0,80}?"
    r"(?:at most|less than or equal to|\[1,|\d > |can only afford)\W{0,3}(\d{3,7})"
    r"|too large.{0,200}output tokens per minute.{0,12}?Limit (\d+)"
)
# A window, or a minute's allowance, has to hold the output limit as well as the prompt.
_SHARED_ROOM = (
    r"too large.{0,200}tokens per minute.{0,12}?Limit (?P<room>\d+), Requested (?P<asked>\d+)",
    r"context length is (?P<room>\d+) tokens.{0,40}requested (?:about )?(?P<asked>\d+) tokens",
)
_ROOM_FOR_AN_ANSWER = 2_000
# Each quirk has the words that name it in an error, the fields that we sent for it, and what changes.
_QUIRKS: tuple[tuple[Quirk, str, tuple[str, ...], str], ...] = (
    ("responses", r"v1/responses|responses api", ("messages",), "The next call uses the Responses API."),
    (
        "limit_field",
        r"use .?max_completion_tokens",
        ("max_tokens",),
        "The next call renames the output limit.",
    ),
    ("cache", r"cache_control|prompt_cache", (), "The next call has no cache marks."),
    ("stream_options", "stream_options", ("stream_options",), "The next call leaves stream_options out."),
    ("temperature", "temperature", ("temperature",), "The next call has no temperature."),
    (
        "effort",
        r"effort|thinking|output_config|\breasoning\b",
        ("reasoning_effort", "reasoning", "thinking", "think"),
        "The next call names no effort.",
    ),
)


@dataclass
class Lessons:
    """They hold for one model of one provider, until the process ends."""

    quirks: set[Quirk] = field(default_factory=set)
    output_cap: int | None = None

    def learn(self, sent: dict[str, Any], fault: Fault) -> Fault:
        """A rejection that the next attempt will avoid becomes a fault that is retried at once.

        It is judged by what was `sent`, since another call may have learned the same in the meantime.
        """
        if limit := next(filter(None, map(sent.get, _LIMIT_FIELDS)), None):
            cap = _stated_cap(fault.detail, limit)
            if _SMALLEST_LIMIT <= cap < limit:
                self.output_cap = min(cap, self.output_cap or cap)
                return Fault("bad_output", f"The output limit is now {cap} tokens. {fault.detail}")
        for quirk, words, fields, change in _QUIRKS if fault.kind == "config" else ():
            was_sent = any(name in sent for name in fields) if fields else _has_cache_marks(sent)
            if was_sent and re.search(words, fault.detail, re.IGNORECASE):
                self.quirks.add(quirk)
                return Fault("bad_output", f"{change} {fault.detail}")
        return fault


def _stated_cap(said: str, limit: int) -> int:
    if stated := re.search(_OUTPUT_CAP, said):
        return int(stated[1] or stated[2])
    for pattern in _SHARED_ROOM:
        if stated := re.search(pattern, said):
            left = limit - (int(stated["asked"]) - int(stated["room"]))
            return left * 3 // 4 if left > _ROOM_FOR_AN_ANSWER else 0
    return 0


def _has_cache_marks(body: dict[str, Any]) -> bool:
    messages = body.get("messages") or body.get("input") or ()
    in_blocks = any(isinstance(message["content"], list) for message in messages)
    return in_blocks or "prompt_cache_options" in body or "prompt_cache_key" in body
