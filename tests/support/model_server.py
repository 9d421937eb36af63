"""A loopback model server that fails on cue. It runs in its own thread, and speaks four protocols.

    server.script("big", "Use Postgres.")                      # every call to the model `big`
    server.script("small", case("openai-server-error"), vote("CONCERN"))  # in order; the last one repeats
    server.script("odd", lambda call: vote("SUPPORT") if "index" in call.prompt else cut("Half an"))
    server.script("slow", gate := Hold(vote("SUPPORT")))       # ... and later: gate.release()
    (home / "config.toml").write_text(server.toml("work"))     # or server.settings(), a ProviderSettings
    server.calls("small")[0].prompt;  await server.until_called("slow");  server.stop();  server.start()

A reply is a string, `Answer`, `Raw`, `Hold`, or a function from the `Call` to one of those; `vote`, `case`,
`cut` and `hang` make the common ones. A model without a script gives `server.default`, a vote of support.
An answer reports 120 tokens in and 40 out, unless it has other `tokens`.
"""

import asyncio
import json
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from allheard.core.settings.schema import ProviderSettings
from tests.support.model_wire import STREAMS, USUAL, Tokens

_ROWS = (Path(__file__).parents[1] / "data" / "failure-cases.jsonl").read_text(encoding="utf-8")
CASES = {row["name"]: row for row in map(json.loads, _ROWS.splitlines())}
_PROTOCOLS = {
    "/chat/completions": "openai",
    "/responses": "responses",
    "/v1/messages": "anthropic",
    "/api/chat": "ollama",
}


@dataclass
class Answer:
    text: str = ""
    thinking: str = ""
    chunks: int = 3
    pace: float = 0
    """Seconds between chunks."""
    end: str = "stop"
    """stop, length or refusal; or no proper end: close (the body ends), reset (the socket breaks), hang."""
    tokens: Tokens = USUAL
    wait: float = 0
    """Seconds before anything is sent."""


@dataclass
class Raw:
    """Exactly this. A dict is sent as JSON, and a list of strings or bytes as separate network blocks."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    linger: bool = False
    """The body never ends."""


class Hold:
    """Keeps `reply` back until `release()`. With `after`, that many chunks of an answer go out first."""

    def __init__(self, reply, after=0):
        self.reply, self.after, self.released = reply, after, False

    def release(self):
        self.released = True


@dataclass
class Call:
    protocol: str
    path: str
    headers: dict
    body: dict
    port: int
    """The client's port: the same for calls that share a connection."""
    at: float = field(default_factory=time.monotonic)
    open: bool = True
    """False once the reply is out or the client has hung up."""

    @property
    def model(self):
        return self.body.get("model")

    @property
    def system(self):
        return self.body.get("system") or self._said("system")

    @property
    def prompt(self):
        return self._said("user")

    def _said(self, role):
        messages = self.body.get("messages") or self.body["input"]
        said = (message["content"] for message in messages if message["role"] == role)
        return "\n".join(each if isinstance(each, str) else "".join(b["text"] for b in each) for each in said)


def vote(position="SUPPORT", reason="it holds up", text="I have read the proposal."):
    return f"{text}\n\n[POSITION: {position}] - {reason}"


def case(name):
    """A row of tests/data/failure-cases.jsonl. One with status 200 needs a client of its own protocol."""
    return Raw(CASES[name]["status"], CASES[name]["body"], CASES[name]["headers"])


def cut(text="The first risk is"):
    """Some text, then a broken connection."""
    return Answer(text, end="reset")


def hang(text=""):
    """Some text or none, then silence for ever."""
    return Answer(text, end="hang")


class ModelServer:
    def __init__(self, ssl=None):
        self.default = vote()
        self.models = None
        """Its list of names (by default those scripted), a `Raw`, or a function from the path to one."""
        self.context = 32_768
        """The context length that it reports for an Ollama model."""
        self.capabilities = ["completion"]
        self.port = 0
        self.most_at_once = 0
        self._ssl, self._scripts, self._calls, self._thread, self._running = ssl, {}, [], None, 0

    def script(self, model, *replies):
        self._scripts[model] = list(replies)

    def calls(self, model=None):
        return [call for call in self._calls if model in (None, call.model)]

    def wait_for_calls(self, model=None, count=1, timeout=20):
        deadline = time.monotonic() + timeout
        while len(self.calls(model)) < count:
            assert time.monotonic() < deadline, f"{model} had {len(self.calls(model))} calls, not {count}"
            time.sleep(0.002)
        return self.calls(model)

    async def until_called(self, model=None, count=1, timeout=20):
        return await asyncio.to_thread(self.wait_for_calls, model, count, timeout)

    def base_url(self, kind="openai"):
        return f"http{'s' if self._ssl else ''}://127.0.0.1:{self.port}{'/v1' if kind == 'openai' else ''}"

    def settings(self, kind="openai", **fields):
        return ProviderSettings(kind, base_url=self.base_url(kind), **fields)

    def toml(self, name="work", kind="openai", **fields):
        fields = {"kind": kind, "base_url": self.base_url(kind), **fields}
        return f"[providers.{name}]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in fields.items())

    def start(self):
        """Listen, on the same port as before."""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result(20)
        return self

    def stop(self):
        """Go away as a crashed server would: every connection breaks."""
        if self._thread:
            asyncio.run_coroutine_threadsafe(self._crash(), self._loop).result(20)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._thread = None

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    async def _listen(self):
        from aiohttp import web

        def any_size(message, payload, protocol, writer, task):
            return web.BaseRequest(message, payload, protocol, writer, task, self._loop, client_max_size=0)

        self._web = web.Server(self._handle, request_factory=any_size, handler_cancellation=True)
        self._socket = await self._loop.create_server(
            self._web, "127.0.0.1", self.port, ssl=self._ssl, backlog=1024
        )
        self.port = self._socket.sockets[0].getsockname()[1]

    async def _crash(self):
        self._socket.close()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for connection in self._web.connections:
                if connection.transport:
                    connection.transport.abort()
            for task in (await asyncio.wait(others, timeout=0.02))[1]:
                task.cancel()

    async def _handle(self, request):
        protocol = next((name for path, name in _PROTOCOLS.items() if request.path.endswith(path)), None)
        if protocol is None:
            return await self._send_raw(request, self._describe(request.path))
        headers = {name.lower(): value for name, value in request.headers.items()}
        port = request.transport.get_extra_info("peername")[1]
        call = Call(protocol, request.raw_path, headers, await request.json(), port)
        script = self._scripts.get(call.model) or [self.default]
        reply = script.pop(0) if len(script) > 1 else script[0]
        self._calls.append(call)
        self._running += 1
        self.most_at_once = max(self.most_at_once, self._running)
        try:
            return await self._send(request, call, reply)
        finally:
            self._running -= 1
            call.open = False

    def _describe(self, path):
        if isinstance(self.models, Raw):
            return self.models
        if callable(self.models):
            return self.models(path)
        names = list(self._scripts) if self.models is None else self.models
        if path.endswith("/models"):
            return Raw(body={"data": [{"id": name} for name in names]})
        if path == "/api/tags":
            return Raw(body={"models": [{"name": name} for name in names]})
        if path == "/api/show":
            return Raw(
                body={"model_info": {"llama.context_length": self.context}, "capabilities": self.capabilities}
            )
        return Raw(404, "404 page not found")

    async def _send(self, request, call, reply, hold=None):
        if callable(reply):
            return await self._send(request, call, reply(call), hold)
        if isinstance(reply, Hold):
            if not reply.after:
                await _released(reply)
            return await self._send(request, call, reply.reply, reply if reply.after else None)
        if isinstance(reply, Raw):
            return await self._send_raw(request, reply)
        return await self._send_answer(
            request, call, Answer(reply) if isinstance(reply, str) else reply, hold
        )

    async def _send_raw(self, request, raw):
        blocks = raw.body if isinstance(raw.body, list) else [raw.body]
        response = await _begin(request, raw.status, raw.headers)
        for number, block in enumerate(blocks):
            await asyncio.sleep(0.001 if number else 0)
            block = json.dumps(block) if isinstance(block, dict) else block
            await response.write(block.encode() if isinstance(block, str) else block)
        if raw.linger:
            await asyncio.Future()
        return response

    async def _send_answer(self, request, call, answer, hold):
        proper = answer.end in ("stop", "length", "refusal")
        parts = _split(answer.thinking, answer.chunks), _split(answer.text, answer.chunks)
        opening, chunks, ending = STREAMS[call.protocol](
            *parts, answer.end if proper else "stop", answer.tokens
        )
        kind = "application/x-ndjson" if call.protocol == "ollama" else "text/event-stream"
        if answer.wait:
            await asyncio.sleep(answer.wait)
        response = await _begin(request, 200, {"content-type": kind})
        await response.write(opening.encode())
        for number, chunk in enumerate(chunks, 1):
            if answer.pace:
                await asyncio.sleep(answer.pace)
            await response.write(chunk.encode())
            if hold and number == min(hold.after, len(chunks)):
                await _released(hold)
        if proper:
            await response.write(ending.encode())
        elif answer.end == "hang":
            await asyncio.Future()
        elif answer.end == "reset":
            request.transport.close()
            await asyncio.Future()
        return response


async def _begin(request, status, headers):
    from aiohttp import web

    response = web.StreamResponse(status=status, headers=headers)
    await response.prepare(request)
    return response


async def _released(hold):
    while not hold.released:
        await asyncio.sleep(0.002)


def _split(text, count):
    size = max(1, -(-len(text) // count))
    return [text[start : start + size] for start in range(0, len(text), size)]


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
