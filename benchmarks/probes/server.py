"""The loopback server, in a process of its own. It prints its port, and ends when its input closes.

It speaks OpenAI's chat completions below `/RUN/v1`. `POST /RUN/script` sets how the models of that run
behave, and `GET /RUN/calls` gives its calls so far. Each event is one HTTP chunk in a `send` of its own.
"""

import asyncio
import json
import re
import sys
import time
from functools import lru_cache

from benchmarks import job
from benchmarks.probes import faults

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_STREAM = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_runs = {}


def _event(data):
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


def _chunk(model, **fields):
    chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1_700_000_000, "model": model}
    return _event(json.dumps(chunk | fields, separators=(",", ":")))


@lru_cache(maxsize=20_000)
def _delta(model, text, first=False, finish=None):
    delta = ({"role": "assistant"} if first else {}) | ({} if finish else {"content": text})
    return _chunk(model, choices=[{"index": 0, "delta": delta, "finish_reason": finish}])


def _events(body, text, chunks, reply):
    model, step = body["model"], -(-len(text) // chunks)
    pieces = range(0, int(len(text) * reply.share), step)
    events = [_delta(model, text[at : at + step], not at) for at in pieces]
    if reply.error:
        events.append(_event(json.dumps({"error": reply.error})))
    if reply.finish:
        events.append(_delta(model, "", not events, reply.finish))
        if (body.get("stream_options") or {}).get("include_usage"):
            # Far too few tokens would tell a client that its prompt was cut.
            read = max(2000, sum(len(message["content"]) for message in body["messages"]) // 4)
            usage = {"prompt_tokens": read, "completion_tokens": 500, "total_tokens": read + 500}
            events.append(_chunk(model, choices=[], usage=usage))
        events.append(_event("[DONE]"))
    events[-1] += b"0\r\n\r\n"
    return events


def _informed(script, prompt, case, round_, seat):
    """Whether the prompt holds, whole, the answers that this turn is a reply to."""
    if seat != job.LEAD:
        return job.answer(script, case, round_, job.LEAD) in prompt
    return round_ == 1 or all(job.answer(script, case, round_ - 1, each) in prompt for each in job.VOTERS)


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self._transport, self._received = transport, bytearray()

    def data_received(self, data):
        self._received += data
        if (end := self._received.find(b"\r\n\r\n")) < 0:
            return
        head = self._received[:end]
        length = int(found[1]) if (found := _LENGTH.search(head)) else 0
        if len(self._received) >= end + 4 + length:
            body, self._received = self._received[end + 4 :], bytearray()
            self._route(*head.split(b" ", 2)[1].decode().split("/", 2)[1:], json.loads(body or b"null"))

    def _route(self, run, path, body):
        if path == "script":
            _runs[run] = job.Script(*body), []
            self._json({})
        elif path == "calls":
            self._json({"calls": _runs[run][1], "cpu": time.process_time()})
        elif path == "v1/models":
            self._json({"data": [{"id": model} for model in job.MODELS.values()]})
        else:
            self._answer(*_runs[run], body)

    def _json(self, body, status=200, headers=""):
        text = json.dumps(body)
        head = f"HTTP/1.1 {status} -\r\nContent-Type: application/json\r\nContent-Length: {len(text)}\r\n"
        self._transport.write(f"{head}{headers}\r\n{text}".encode())

    def _answer(self, script, calls, body):
        prompt = "".join(message["content"] for message in body["messages"])
        turn = job.turn_of(body["model"], prompt)
        reply = faults.reply_to(script, turn, calls)
        informed = _informed(script, prompt, *turn) and body.get("stream", False)
        calls.append((*turn, len(prompt.encode()), informed, reply is faults.HEALTHY, time.monotonic()))
        if reply.status != 200:
            self._json({"error": reply.error}, reply.status, reply.headers)
        elif not reply.hangs:
            events = _events(body, job.answer(script, *turn), script.chunks, reply)
            self._transport.write(_STREAM)
            if (script.delay or script.pause) and turn[0]:  # Case 0 is a warm-up.
                loop = asyncio.get_running_loop()
                at = loop.time() + script.delay
                loop.call_at(at, self._send, iter(events), at, script.pause)
            else:
                self._send(events)

    def _send(self, events, at=0, pause=0):
        for event in events:
            if self._transport.is_closing():
                return
            self._transport.write(event)
            if pause:
                asyncio.get_running_loop().call_at(at + pause, self._send, events, at + pause, pause)
                return


async def main():
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0, backlog=4096)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main())
