"""The real LiteLLM proxy and the real llama.cpp server, both installed under .live on first use."""

import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress

from tests.live.installs import LIVE, install, machine_tool
from tests.support.processes import eventually

_LITELLM = "litellm[proxy]==1.108.36"


@contextmanager
def litellm(home, models):
    """`models` has each name with its `litellm_params`. It yields the proxy's address."""
    folder = LIVE / "litellm"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install(folder, folder / "bin" / "pip", "install", "--quiet", _LITELLM)
    config = {
        "model_list": [{"model_name": name, "litellm_params": params} for name, params in models.items()],
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
        "general_settings": {"master_key": "sk-dummy-master-key"},
    }
    (home / "litellm.yaml").write_text(json.dumps(config))
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True"}
    program = [folder / "bin" / "litellm", "--config", home / "litellm.yaml"]
    with _serving(program, home, "/health/liveliness", offline) as url:
        yield url


@contextmanager
def llama_server(home, weights, context):
    folder = LIVE / "llamacpp"
    create = ("create", "--yes", "--quiet", "--prefix", folder, "-c", "conda-forge", "llama.cpp=*=cpu*")
    program = install(folder, machine_tool("micromamba"), *create) / "bin" / "llama-server"
    arguments = ("--model", weights, "--ctx-size", context, "--parallel", 1, "--chat-template", "chatml")
    with _serving([program, *arguments], home, "/health", {}) as url:
        yield url


@contextmanager
def _serving(program, home, health, variables):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", home / "server.log"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def answers():
        assert server.poll() is None, log.read_text()
        with suppress(OSError), direct.open(url + health, timeout=5):
            return True
        return False

    with log.open("ab") as output:
        server = subprocess.Popen(
            [*map(str, program), "--host", "127.0.0.1", "--port", str(port)],
            env={"HOME": str(home), "PATH": str(program[0].parent), **variables},
            cwd=home,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        eventually(answers, 600)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
