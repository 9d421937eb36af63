"""An answer as each protocol streams it: what comes before the text, the text, and the end."""

import json
from typing import NamedTuple


class Tokens(NamedTuple):
    read: int = 120
    """This counts the cached ones too."""
    output: int = 40
    cached: int = 0
    written: int = 0

    @property
    def details(self):
        return {"cached_tokens": self.cached, "cache_write_tokens": self.written}


USUAL = Tokens()


def _event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data, ensure_ascii=False)}\n\n"


def openai(thoughts, pieces, finish, tokens=USUAL):
    def chunk(delta, reason=None):
        return _event({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})

    usage = {
        "prompt_tokens": tokens.read,
        "completion_tokens": tokens.output,
        "total_tokens": tokens.read + tokens.output,
        "prompt_tokens_details": tokens.details,
    }
    reason = {"stop": "stop", "length": "length", "refusal": "content_filter"}[finish]
    return (
        chunk({"role": "assistant", "content": ""}),
        [chunk({"reasoning_content": text}) for text in thoughts] + [chunk({"content": t}) for t in pieces],
        chunk({}, reason) + _event({"choices": [], "usage": usage}) + "data: [DONE]\n\n",
    )


def anthropic(thoughts, pieces, finish, tokens=USUAL):
    def event(kind, **fields):
        return _event({"type": kind, **fields}, kind)

    def delta(kind, text):
        return event("content_block_delta", index=0, delta={"type": f"{kind}_delta", kind: text})

    usage = {
        "input_tokens": tokens.read - tokens.cached - tokens.written,
        "cache_read_input_tokens": tokens.cached,
        "cache_creation_input_tokens": tokens.written,
    }
    message = {"id": "msg_1", "role": "assistant", "content": [], "usage": usage}
    reason = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}[finish]
    return (
        event("message_start", message=message)
        + event("content_block_start", index=0, content_block={"type": "text", "text": ""}),
        [delta("thinking", text) for text in thoughts] + [delta("text", text) for text in pieces],
        event("content_block_stop", index=0)
        + event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": tokens.output})
        + event("message_stop"),
    )


def responses(thoughts, pieces, finish, tokens=USUAL):
    def event(kind, **fields):
        return _event({"type": f"response.{kind}", **fields}, f"response.{kind}")

    reason = {"stop": None, "length": "max_output_tokens", "refusal": "content_filter"}[finish]
    status = "incomplete" if reason else "completed"
    response = {
        "status": status,
        "error": None,
        "incomplete_details": reason and {"reason": reason},
        "output": [{"type": "message", "content": [{"type": "output_text", "text": "".join(pieces)}]}],
        "usage": {
            "input_tokens": tokens.read,
            "output_tokens": tokens.output,
            "input_tokens_details": tokens.details,
        },
    }
    return (
        event("created", response={"status": "in_progress"}),
        [event("reasoning_summary_text.delta", delta=text) for text in thoughts]
        + [event("output_text.delta", delta=text) for text in pieces],
        event(status, response=response),
    )


def ollama(thoughts, pieces, finish, tokens=USUAL):
    def line(message, done=False, **fields):
        return json.dumps({"message": {"content": "", **message}, "done": done, **fields}) + "\n"

    return (
        "",
        [line({"thinking": text}) for text in thoughts] + [line({"content": text}) for text in pieces],
        line({}, True, done_reason=finish, prompt_eval_count=tokens.read, eval_count=tokens.output),
    )


STREAMS = {"openai": openai, "responses": responses, "anthropic": anthropic, "ollama": ollama}
