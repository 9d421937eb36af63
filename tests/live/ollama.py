"""A real Ollama server with a real, very small model, both installed under .live on first use."""

import os
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress

from tests.live.installs import LIVE, install, machine_tool
from tests.support.processes import eventually

MODEL = "smollm2"
_WEIGHTS = "HuggingFaceTB/SmolLM2-360M-Instruct"
_MODELS = LIVE / "ollama-models"
_DOWNLOAD = (
    "import sys; from huggingface_hub import snapshot_download; "
    "snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=['*.json', '*.safetensors'], "
    "ignore_patterns=['*/*'])"
)
_TEMPLATE = '''TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''


class Ollama:
    """It keeps its port, so `url` holds across `stop` and `start`. Its output is in the file `log`."""

    def __init__(self, home):
        folder = LIVE / "ollama"
        micromamba = ("create", "--yes", "--quiet", "--prefix", folder, "-c", "conda-forge", "ollama=*=cpu*")
        self._program = install(folder, machine_tool("micromamba"), *micromamba) / "bin" / "ollama"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.url = f"http://127.0.0.1:{free.getsockname()[1]}"
        self.log = home / "ollama.log"
        self._home = home
        self._server = None
        self._environment = {
            "HOME": str(home),
            "TMPDIR": str(home),
            "PATH": str(self._program.parent),
            "OLLAMA_HOST": self.url,
            "OLLAMA_MODELS": str(_MODELS),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_NOPRUNE": "1",
        }

    def start(self):
        """Returns once it answers and has `MODEL`. Does nothing if it is running."""
        if self._server:
            return
        with self.log.open("ab") as log:
            self._server = subprocess.Popen(
                [self._program, "serve"],
                env=self._environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        eventually(lambda: self._listing() is not None, 60)
        if MODEL not in self._listing():
            self._create_model()

    def stop(self):
        """Kill it and its model runner at once, as a crash would."""
        if self._server:
            with suppress(ProcessLookupError):
                os.killpg(self._server.pid, signal.SIGKILL)
            self._server.wait()
            self._server = None

    def restart(self):
        self.stop()
        self.start()

    def weights(self):
        """The model as a GGUF file, which llama.cpp reads too."""
        return max((_MODELS / "blobs").iterdir(), key=lambda blob: blob.stat().st_size)

    def _listing(self):
        assert self._server.poll() is None, self.log.read_text()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"{self.url}/api/tags", timeout=5) as response:
            return response.read().decode()
        return None

    def _create_model(self):
        weights = install(LIVE / "weights", sys.executable, "-c", _DOWNLOAD, _WEIGHTS, LIVE / "weights")
        recipe = self._home / "Modelfile"
        recipe.write_text(f'FROM "{weights}"\n{_TEMPLATE}')
        create = [self._program, "create", MODEL, "--file", recipe]
        created = subprocess.run(create, env=self._environment, capture_output=True, text=True)
        assert created.returncode == 0, created.stderr
