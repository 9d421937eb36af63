"""Prompts that did not fit, on servers that do not say so. Some drop the rest and answer anyway."""

import re
from itertools import islice

from msgspec.structs import replace

from allheard.core.providers.base import FULL_WINDOW, Request, Stream
from allheard.core.providers.servers.replies import UNFINISHED
from allheard.core.recovery.faults import Fault
from allheard.core.recovery.usage import Usage

_SMALLEST_WINDOW = 500
_LONG_PROMPT = 8_000
_AT_LEAST_A_TOKEN = r"[A-Za-z\x80-\u1fff]{1,16}|[0-9]{1,3}|[\u2e80-\ud7ff]{1,3}"


class TruncationWatch:
    """It compares the tokens that a server counted with the fewest that the prompt can have."""

    def __init__(self) -> None:
        self._largest_whole: dict[str, int] = {}

    def fault(self, request: Request, usage: Usage | None) -> Fault | None:
        # No window is this small, so such a count is made up, or is of the uncached part alone.
        if usage is None or (counted := usage.input_tokens) < _SMALLEST_WINDOW:
            return None
        largest = self._largest_whole.get(request.model, 0)
        fills_a_window = any(abs(counted - (1 << power)) <= 8 for power in range(9, 21))
        # A server may leave out of its count what it has cached, which is at most an earlier prompt.
        most = counted if fills_a_window else max(counted * 5 // 3, counted + largest)
        if len(request.prompt) > 3 * most and _has_more_tokens(request.prompt, most):
            said = f"The server read only {counted:,} tokens of the prompt, and dropped the rest."
            return Fault("context_overflow", said, window=counted)
        self._largest_whole[request.model] = max(largest, counted)
        return None


def unsaid_overflow(request: Request, stream: Stream, fault: Fault | None, limit: int | None) -> Fault | None:
    """LM Studio answers a long prompt with nothing, and llama.cpp calls a full window the output limit."""
    usage = stream.usage
    if fault and fault.output_limit and usage and usage.output_tokens < min(limit or 1e9, usage.input_tokens):
        window = usage.input_tokens + usage.output_tokens
        return replace(FULL_WINDOW, window=window) if window >= _SMALLEST_WINDOW else None
    ended_empty = stream.last_content is None and fault in (None, UNFINISHED)
    if ended_empty and len(request.prompt) > _LONG_PROMPT:
        return Fault("context_overflow", "The server answered a long prompt with nothing.")
    return None


def _has_more_tokens(text: str, most: int) -> bool:
    return next(islice(re.finditer(_AT_LEAST_A_TOKEN, text), most, None), None) is not None
