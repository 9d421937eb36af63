"""The interpreters that the contestants run in: ours, and one with the peers, made when first needed."""

import compileall
import shutil
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PINS = ROOT / "benchmarks" / "peers.txt"
FIRST_RELEASE = "8297c75"
COMMAND = Path(sysconfig.get_path("scripts")) / "allheard"


@cache
def peers_python():
    folder = ROOT / ".bench" / "peers"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    wanted = sys.version + PINS.read_text()
    if not installed.exists() or installed.read_text() != wanted:
        print(f"Installing the peers into {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-qq", "--compile", "-r", PINS], check=True)
        installed.write_text(wanted)
    return python


@cache
def first_release():
    """With this folder on its path, our command runs 0.1.0, as git's history has it."""
    folder = ROOT / ".bench" / "first-release"
    if not folder.exists():
        command = ["git", "archive", "--prefix=allheard/", FIRST_RELEASE, "core", "tui"]
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        compileall.compile_dir(folder, quiet=2)
    return folder


def pinned(package):
    return dict(line.split("==") for line in PINS.read_text().splitlines() if "==" in line)[package]


def compile_ours():
    """As an installation would. `PYTHONDONTWRITEBYTECODE` has no say in this."""
    for folder in (ROOT / "core", ROOT / "tui", ROOT / "benchmarks", sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)


def scrubbed(home):
    """Nothing of the user's: no key, proxy, setting or program. Whatever could report home is off."""
    programs = home / "bin"
    programs.mkdir(exist_ok=True)
    if (git := shutil.which("git")) and not (programs / "git").exists():
        (programs / "git").symlink_to(git)
    return {
        "HOME": str(home),
        "ALLHEARD_HOME": str(home),
        "TMPDIR": str(home),
        "PATH": str(programs),
        "PYTHONPATH": str(ROOT),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "OPENAI_API_KEY": "dummy-key-for-loopback",
        "LANGSMITH_TRACING": "false",
        "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
        "OTEL_SDK_DISABLED": "true",
        "DO_NOT_TRACK": "1",
    }
