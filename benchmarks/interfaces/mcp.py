"""The MCP server over standard input and output. Only the start-up counts the start of its process."""

import json
import subprocess
import time
from contextlib import contextmanager

from benchmarks import job
from benchmarks.rig.environments import COMMAND
from benchmarks.rig.trial import require

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


class _Client:
    def __init__(self, process):
        self._process, self._requests = process, 0

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def request(self, method, **params):
        self._requests += 1
        self.send(id=self._requests, method=method, params=params)
        replies = (
            reply for reply in map(json.loads, self._process.stdout) if reply.get("id") == self._requests
        )
        reply = next(replies, {})
        require("result" in reply and not reply["result"].get("isError"), f"{method} failed: {reply}")
        return reply["result"]

    def call(self, tool, **arguments):
        return json.loads(self.request("tools/call", name=tool, arguments=arguments)["content"][0]["text"])

    def approves(self, tool, **arguments):
        name = self.call(tool, **arguments)["id"]
        while (result := self.call("wait", id=name))["state"] == "running":
            pass
        return result["verdict"]["decision"] == "approved"


@contextmanager
def _connected(given):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with given.trial.started(COMMAND, "mcp", "--folder", given.folder, **pipes) as process:
        client = _Client(process)
        client.request("initialize", **_HELLO)
        client.send(method="notifications/initialized")
        client.request("tools/list")
        yield client


def _timed(given, work):
    with _connected(given) as client:
        began = time.perf_counter()
        require(work(client), "The MCP server gave the wrong result.")
        return time.perf_counter() - began


def start_up(given):
    began = time.perf_counter()
    with _connected(given):
        return time.perf_counter() - began


def ask(given):
    return _timed(given, lambda client: client.approves("ask", question=job.question(1)))


def resume(given):
    return _timed(given, lambda client: client.approves("retry", id=given.first))


def list_all(given):
    return _timed(given, lambda client: client.call("discussions")["total"] == given.size)


def show(given):
    return _timed(given, lambda client: client.call("verdict", id=given.first, full=True)["votes"])


def evidence(given):
    return _timed(given, lambda client: client.approves("ask", question=job.question(1), files=["."]))
