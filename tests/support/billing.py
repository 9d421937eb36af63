"""A reply for `ModelServer` that counts tokens as the vendors document it, with their prompt caches.

    server.default = bill = Bill(lambda call: vote())
    ...
    bill.input_cost  # in uncached tokens

Anthropic, and OpenAI from GPT-5.6 on, cache only up to a mark, and charge a quarter more to write. Unless
told otherwise, OpenAI marks the end of the prompt itself. Its older models cache every prefix, for nothing.
A read costs a tenth, and an entry can be read only once the answer that wrote it has begun.
"""

import re
from bisect import bisect

from tests.support.model_server import Answer
from tests.support.model_wire import Tokens

BYTES_PER_TOKEN = 4
READ, WRITE = 0.1, 1.25
_SMALLEST_ENTRY = 1024


class Bill:
    def __init__(self, text_for, reading_time=0.05, bytes_per_token=BYTES_PER_TOKEN):
        self.calls = []
        self._text_for, self._reading_time, self._bytes_per_token = text_for, reading_time, bytes_per_token
        self._entries = {}

    @property
    def input_cost(self):
        return sum(t.read - t.cached - t.written + t.cached * READ + t.written * WRITE for t in self.calls)

    @property
    def uncached_cost(self):
        return sum(tokens.read for tokens in self.calls)

    def __call__(self, call):
        whole, marked = _prefixes(call)
        entries = self._entries.setdefault(call.model, {})
        ready = [prefix for prefix, since in entries.items() if since <= call.at]
        if "claude" in call.model or re.match(r"gpt-(?:5\.[6-9]|[6-9])", call.model):
            if "gpt" in call.model and call.body.get("prompt_cache_options") != {"mode": "explicit"}:
                marked.append(whole)
            marked = [prefix for prefix in marked if self._count(prefix) >= _SMALLEST_ENTRY]
            cached = max((self._count(prefix) for prefix in marked if prefix in ready), default=0)
            written = max(map(self._count, marked), default=0) - cached
        else:
            marked = [whole]
            shared = max((self._count(_shared(whole, earlier)) for earlier in ready), default=0)
            cached, written = shared // 128 * 128 if shared >= _SMALLEST_ENTRY else 0, 0
        for prefix in marked:
            entries.setdefault(prefix, call.at + self._reading_time)
        text = self._text_for(call)
        self.calls.append(tokens := Tokens(self._count(whole), self._count(text), cached, written))
        return Answer(text, tokens=tokens, wait=self._reading_time)

    def _count(self, text):
        return len(text.encode()) // self._bytes_per_token


def _shared(text, other):
    same = bisect(range(min(len(text), len(other)) + 1), False, key=lambda end: text[:end] != other[:end])
    return text[: same - 1]


def _prefixes(call):
    """The whole prompt, and each beginning of it that ends at a mark in this model's own form."""
    mark = "cache_control" if "claude" in call.model else "prompt_cache_breakpoint"
    text, marked = "", []
    contents = [call.body.get("system", ""), *(message["content"] for message in call.body["messages"])]
    for content in contents:
        for block in [{"text": content}] if isinstance(content, str) else content:
            text += block["text"]
            marked += [text] * (mark in block)
    return text, marked
