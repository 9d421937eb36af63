"""Every test gets its own HOME, PATH and store, and sees none of the machine's keys or settings."""

import os
import shutil
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

from allheard.core import connect
from tests.support.panels import write_panel
from tests.support.paths import MACHINE_ENVIRONMENT

pytest_plugins = ["tests.support.model_server"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

os.environ.pop("NO_COLOR", None)
SYSTEM_TOOLS = ("sh", "cat", "sleep", "env", "git")


@pytest.fixture(scope="session")
def tool_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    for name in SYSTEM_TOOLS:
        if found := shutil.which(name, path=MACHINE_ENVIRONMENT["PATH"]):
            (folder / name).symlink_to(found)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, tool_folder, monkeypatch):
    """The folder that ALLHEARD_HOME names."""
    user = tmp_path_factory.mktemp("user")
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    folder = user / "allheard"
    folder.mkdir()
    scrubbed = {
        "HOME": user,
        "ALLHEARD_HOME": folder,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{tool_folder}",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "TERM": "xterm-256color",
    }
    for name, value in scrubbed.items():
        monkeypatch.setenv(name, str(value))
    time.tzset()
    return folder


@pytest.fixture
def panel(home, server):
    """Writes the settings for a panel on `server`. Call it again to change them."""
    configure = partial(write_panel, home, server)
    configure()
    return configure


@pytest.fixture
async def engine(panel):
    async with connect() as opened:
        yield opened
