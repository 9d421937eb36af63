"""An answer as each protocol streams it: what comes before the text, the text, and the end."""

import json

INPUT_TOKENS, OUTPUT_TOKENS = 120, 40


def _event(data, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data, ensure_ascii=False)}\n\n"


def openai(thoughts, pieces, finish):
    def chunk(delta, reason=None):
        return _event({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})

    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    reason = {"stop": "stop", "length": "length", "refusal": "content_filter"}[finish]
    return (
        chunk({"role": "assistant", "content": ""}),
        [chunk({"reasoning_content": text}) for text in thoughts] + [chunk({"content": t}) for t in pieces],
        chunk({}, reason) + _event({"choices": [], "usage": usage}) + "data: [DONE]\n\n",
    )


def anthropic(thoughts, pieces, finish):
    def event(kind, **fields):
        return _event({"type": kind, **fields}, kind)

    def delta(kind, text):
        return event("content_block_delta", index=0, delta={"type": f"{kind}_delta", kind: text})

    message = {"id": "msg_1", "role": "assistant", "content": [], "usage": {"input_tokens": INPUT_TOKENS}}
    reason = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}[finish]
    return (
        event("message_start", message=message)
        + event("content_block_start", index=0, content_block={"type": "text", "text": ""}),
        [delta("thinking", text) for text in thoughts] + [delta("text", text) for text in pieces],
        event("content_block_stop", index=0)
        + event("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": OUTPUT_TOKENS})
        + event("message_stop"),
    )


def ollama(thoughts, pieces, finish):
    def line(message, done=False, **fields):
        return json.dumps({"message": {"content": "", **message}, "done": done, **fields}) + "\n"

    return (
        "",
        [line({"thinking": text}) for text in thoughts] + [line({"content": text}) for text in pieces],
        line({}, True, done_reason=finish, prompt_eval_count=INPUT_TOKENS, eval_count=OUTPUT_TOKENS),
    )


STREAMS = {"openai": openai, "anthropic": anthropic, "ollama": ollama}
