import os
import tempfile
from pathlib import Path

import pytest

from tests.live.installs import agent_programs
from tests.live.ollama import Ollama
from tests.live.vendors import Vendors


@pytest.fixture(scope="session")
def _ollama(tmp_path_factory):
    server = Ollama(tmp_path_factory.mktemp("ollama"))
    yield server
    server.stop()


@pytest.fixture
def ollama(_ollama):
    """A running server, even if an earlier test stopped it."""
    _ollama.start()
    return _ollama


@pytest.fixture(scope="session")
def _programs():
    return agent_programs()


@pytest.fixture
def vendors(home, _programs, monkeypatch):
    """The real programs on PATH, a dummy key in DUMMY_KEY, and the only server that they can reach."""
    temporary = Path.home() / "tmp"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("PATH", str(_programs), prepend=os.pathsep)
    with Vendors() as server:
        variables = {
            "TMPDIR": str(temporary),
            "DUMMY_KEY": "dummy",
            "HTTPS_PROXY": server.url,
            "NO_PROXY": "127.0.0.1",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield server
