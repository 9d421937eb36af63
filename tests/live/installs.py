"""Our own copies of the real programs, under the git-ignored .live folder."""

import shutil
import subprocess

import pytest

from tests.support.paths import MACHINE_ENVIRONMENT, ROOT

LIVE = ROOT / ".live"
AGENT_PACKAGES = ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4", "@google/gemini-cli@0.72.0")


def machine_tool(name):
    if found := shutil.which(name, path=MACHINE_ENVIRONMENT["PATH"]):
        return found
    return pytest.fail(f"The live tests need {name}. Install it and run them again.", pytrace=False)


def install(folder, *command):
    """Run an installer, with the machine's own registry settings, unless this very command has succeeded."""
    stamp, arguments = folder / "installed", " ".join(map(str, command[1:]))
    if not stamp.exists() or stamp.read_text() != arguments:
        subprocess.run(command, env=MACHINE_ENVIRONMENT, check=True)
        stamp.write_text(arguments)
    return folder


def agent_programs():
    """The folder that holds claude, codex and gemini, and the node that runs them."""
    folder = LIVE / "programs"
    install(folder, machine_tool("npm"), "install", "--prefix", folder, "--no-audit", *AGENT_PACKAGES)
    programs = folder / "node_modules" / ".bin"
    (programs / "node").unlink(missing_ok=True)
    (programs / "node").symlink_to(machine_tool("node"))
    return programs
