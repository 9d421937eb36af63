"""One trial: an empty home, a run on the server, and the processes that are started in it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from typing import NamedTuple

from benchmarks import job
from benchmarks.rig.environments import ROOT, scrubbed

PATIENCE = 300
_STOPWATCH = (sys.executable, "-S", "-I", ROOT / "benchmarks" / "probes" / "stopwatch.py")


class Broken(Exception):
    """A program did not do the work that it was timed on, so there is no figure."""


def require(condition, problem):
    if not condition:
        raise Broken(problem)


class Call(NamedTuple):
    case: int
    round: int
    seat: str
    prompt_bytes: int
    informed: bool
    """It asked for a stream, and its prompt held the answers that it replies to."""
    healthy: bool
    at: float


class Finished(NamedTuple):
    code: int
    out: str
    err: str
    seconds: float
    cpu: float
    megabytes: float


class Trial:
    def __init__(self, home, port, script):
        self.home, self.script, self._port = home, script, port
        self.url = f"http://127.0.0.1:{port}/{home.name}/v1"
        self.environment = scrubbed(home)
        self._control("script", json.dumps(script))
        self.seat(job.MODELS)

    def seat(self, models, *, priced=False, free=False, apart=""):
        """Write allheard's settings: the panel, and no tuning. The seat `apart` has its own account."""
        text = ""
        for provider in ("local", "other") if apart else ("local",):
            text += f'[providers.{provider}]\nkind = "openai"\nbase_url = "{self.url}"\n'
            text += 'api_key_env = "OPENAI_API_KEY"\n' + 'price_list = "openai"\n' * priced
            text += 'billing = "free"\n' * free
        for seat, model in models.items():
            text += f'[experts.{seat}]\nmodel = "{"other" if seat == apart else "local"}/{model}"\n'
            text += 'role = "reviewer"\n' * (seat not in job.MODELS)
        (self.home / "config.toml").write_text(text)

    def calls(self):
        return [Call(*call) for call in self._control("calls")["calls"]]

    def await_call(self, wanted):
        give_up = time.monotonic() + PATIENCE
        while not (found := [call for call in self.calls() if wanted(call)]):
            require(time.monotonic() < give_up, "The call that was waited for never came.")
            time.sleep(0.05)
        return found[0]

    def server_cpu(self):
        return self._control("calls")["cpu"]

    @contextmanager
    def started(self, *command, **streams):
        """On leaving, it is killed with its children if it still runs."""
        options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | streams
        with subprocess.Popen(
            [*map(str, command)], env=self.environment, cwd=self.home, start_new_session=True, **options
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)

    def run(self, *command, check=True):
        figures, pipe = self.home / "stopwatch.txt", subprocess.PIPE
        with self.started(*_STOPWATCH, figures, *command, stdout=pipe, stderr=pipe, text=True) as process:
            out, err = process.communicate(timeout=PATIENCE)
        code = process.returncode
        require(not (check and code), f"`{' '.join(map(str, command))}` exited {code}: {err[-1500:]}")
        return Finished(code, out, err, *map(float, figures.read_text().split()))

    def probe(self, name, *arguments):
        """What one of `benchmarks.probes` prints, as JSON."""
        return json.loads(self.run(*probe(name), *arguments).out)

    def discard(self):
        shutil.rmtree(self.home)

    def _control(self, path, body=None):
        connection = HTTPConnection("127.0.0.1", self._port)
        try:
            connection.request("POST" if body else "GET", f"/{self.home.name}/{path}", body)
            return json.load(connection.getresponse())
        finally:
            connection.close()


def probe(name):
    return sys.executable, "-m", f"benchmarks.probes.{name}"
