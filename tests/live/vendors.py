"""A loopback server that speaks to the three real programs: Messages, Responses and generateContent."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "Grüße: 429 rate limit exceeded is only a quotation.\n\n[POSITION: SUPPORT] - sound"
THOUGHT = "Weighing it up."


@dataclass
class Reply:
    text: str = ANSWER
    status: int = 200
    body: dict = field(default_factory=dict)
    """The JSON that goes with an error status."""
    headers: dict = field(default_factory=dict)
    ending: str = "whole"
    """`whole`, `limit` (of output tokens), `cut` (closed before the last events) or `stall`."""
    call: tuple[str, dict] | None = None
    """A tool's name and arguments, which the model calls whether or not it was offered."""


def error(status, headers=None):
    """An error whose status is all that there is to go by."""
    return Reply(status=status, body={"error": {"code": status, "message": "No."}}, headers=headers or {})


@dataclass
class Received:
    program: str
    path: str
    headers: dict
    body: dict

    @property
    def texts(self):
        """Every string in the body."""
        return list(_strings(self.body))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _claude(reply):
    usage = {"input_tokens": 20, "cache_read_input_tokens": 5, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (kind, text) in enumerate([("thinking", THOUGHT), ("text", reply.text)]):
        yield {"type": "content_block_start", "index": index, "content_block": {"type": kind, kind: ""}}
        yield {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", kind: text}}
        yield {"type": "content_block_stop", "index": index}
    if reply.call:
        block = {"type": "tool_use", "id": "c", "name": reply.call[0], "input": {}}
        yield {"type": "content_block_start", "index": 2, "content_block": block}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.call[1])}
        yield {"type": "content_block_delta", "index": 2, "delta": delta}
        yield {"type": "content_block_stop", "index": 2}
    if reason := {"whole": "tool_use" if reply.call else "end_turn", "limit": "max_tokens"}.get(reply.ending):
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 8}}
        yield {"type": "message_stop"}


def _codex(reply):
    yield {"type": "response.created", "response": {"id": "r"}}
    for item in (
        {"type": "reasoning", "id": "t", "summary": [{"type": "summary_text", "text": THOUGHT}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]},
    ):
        yield {"type": "response.output_item.done", "item": item}
    if reply.call:
        call = {"call_id": "c", "name": reply.call[0], "arguments": json.dumps(reply.call[1])}
        yield {"type": "response.output_item.done", "item": {"type": "function_call", **call}}
    usage = {"input_tokens": 25, "input_tokens_details": {"cached_tokens": 5}, "output_tokens": 8}
    if reply.ending == "whole":
        yield {"type": "response.completed", "response": {"id": "r", "usage": usage | {"total_tokens": 33}}}
    elif reply.ending == "limit":
        details = {"reason": "max_output_tokens"}
        yield {"type": "response.incomplete", "response": {"id": "r", "incomplete_details": details}}


def _gemini(reply):
    calls = [{"functionCall": {"name": reply.call[0], "args": reply.call[1]}}] if reply.call else []
    for part in ({"text": THOUGHT, "thought": True}, {"text": reply.text}, *calls):
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    if reason := {"whole": "STOP", "limit": "MAX_TOKENS"}.get(reply.ending):
        usage = {"promptTokenCount": 25, "cachedContentTokenCount": 5, "candidatesTokenCount": 6}
        yield {
            "candidates": [{"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": reason}],
            "usageMetadata": usage | {"thoughtsTokenCount": 2, "totalTokenCount": 33},
        }


_PROTOCOLS = {
    "/messages": ("claude", _claude),
    "/invoke": ("claude", _claude),
    "/responses": ("codex", _codex),
    "/models/": ("gemini", _gemini),
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/oauth/token":
            return self._send(200, self.server.renew(body))
        program, events = next(entry for route, entry in _PROTOCOLS.items() if route in self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.reply_to(Received(program, self.path, headers, body))
        if reply.status != 200:
            return self._send(reply.status, reply.body, reply.headers)
        self._start(200, "text/event-stream", reply.headers)
        for event in events(reply):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if reply.ending == "stall":
            self.rfile.read(1)  # until the program is gone
        return None

    def do_CONNECT(self):
        """As the programs' proxy, it lets nothing leave this machine."""
        self.server.refused_hosts.append(self.path)
        self._send(403, {})

    def _send(self, status, body, headers=None):
        self._start(status, "application/json", headers or {})
        self.wfile.write(json.dumps(body).encode())

    def _start(self, status, content_type, headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Vendors(ThreadingHTTPServer):
    """Gives each program its `scripts` in order, then good answers, and keeps what it `received`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts = {"claude": [], "codex": [], "gemini": []}
        self.received = []
        self.renewals = []
        self.refused_hosts = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def base_url(self, program):
        return f"{self.url}/v1" if program == "codex" else self.url

    def reply_to(self, request):
        self.received.append(request)
        script = self.scripts[request.program]
        return script.pop(0) if script else Reply()

    def renew(self, body):
        self.renewals.append(body["refresh_token"])
        return {"access_token": "renewed-access", "refresh_token": "renewed-refresh"}

    def __exit__(self, *raised):
        self.shutdown()
        self.server_close()
