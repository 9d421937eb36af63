"""Install the last commit in each way that a user can, and use every copy outside the checkout.

It needs git and a package index, and leaves nothing behind.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path
from unittest.mock import patch

from allheard.core.settings.presets import PRESETS
from tests.support import command
from tests.support.model_server import ModelServer, vote
from tests.support.panels import SEATS, write_panel
from tests.support.paths import ROOT

QUESTION = "Move the job queue to Postgres?"
IMPORT_EVERYTHING = """
import importlib, pkgutil
for name in ("allheard.core", "allheard.tui"):
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
"""


def main():
    with tempfile.TemporaryDirectory(prefix="allheard-") as scratch:
        folder = Path(scratch)
        clone, tools = folder / "clone", folder / "tools"
        run("git", "clone", ROOT, clone)
        shipped = set(run("git", "-C", clone, "ls-files", "core", "tui").splitlines())
        with_pip("uv", tools)
        os.environ["PATH"] = f"{tools / 'bin'}{os.pathsep}{os.environ['PATH']}"
        run("uv", "build", "--python", sys.executable, clone)  # an sdist, and from that the wheel
        [wheel] = clone.glob("dist/*.whl")
        sources = {"a wheel": wheel, "a git URL": f"git+{clone.as_uri()}"}
        installers = {"pip": with_pip, "uv tool": with_uv_tool}
        for source, installer in product(sources, installers):
            print(f"From {source}, with {installer}: ", end="", flush=True)
            place = folder / f"{source} {installer}"
            place.mkdir()
            environment = installers[installer](sources[source], place / "installed")
            check_files(environment, shipped)
            check_use(environment, place)
            print("works")


def run(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{arguments} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def with_pip(source, folder):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin" / "python", "-m", "pip", "install", "--no-compile", source)
    return folder


def with_uv_tool(source, folder):
    places = {"UV_TOOL_DIR": str(folder), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    run("uv", "tool", "install", "--python", sys.executable, source, env=os.environ | places)
    return folder / "allheard"


def check_files(environment, shipped):
    [package] = environment.glob("lib/*/site-packages/allheard")
    files = {str(path.relative_to(package)) for path in package.rglob("*") if path.is_file()}
    files = {name for name in files if "__pycache__" not in name}
    assert files == shipped, f"Missing: {sorted(shipped - files)}. Stray: {sorted(files - shipped)}."


def check_use(environment, place):
    home = place / "home"
    home.mkdir()
    cat = shutil.which("cat")
    scrubbed = {"HOME": home, "ALLHEARD_HOME": home, "PATH": environment / "bin", "TERM": "xterm-256color"}
    with (
        ModelServer() as server,
        chdir(home),
        patch.dict(os.environ, {name: str(value) for name, value in scrubbed.items()}, clear=True),
        patch.object(command, "COMMAND", (environment / "bin" / "allheard",)),
    ):
        run("python", "-I", "-c", IMPORT_EVERYTHING)
        (answer := home / "answer.txt").write_text(vote(text="A program of my own agrees."))
        own = f'[providers.own]\nkind = "command"\ncommand = {json.dumps([cat, str(answer)])}\n'
        # With every preset on this server, nothing can reach a real provider.
        providers = own + "".join(map(server.toml, PRESETS))
        write_panel(home, server, experts={"security": {"model": "own/any"}}, more=providers)
        check_report(check_discussion(server))
        check_drill()
        check_dashboard()


def check_discussion(server):
    result = command.spawn("ask", QUESTION, "--json")
    assert result.code == 0, result
    assert {call.model for call in server.calls()} == set(SEATS) - {"security"}
    return result.json["id"]


def check_report(name):
    result = command.spawn("show", name, "--format", "html", "--full")
    for part in ("<style", "font", QUESTION, "Approved", "A program of my own agrees."):
        assert part in result.out, f"The report lacks {part!r}. {result.err}"


def check_drill():
    result = command.spawn("drill", "--plain")
    assert result.code == 4 and "Incomplete" in result.out, result


def check_dashboard():
    with command.on_terminal() as terminal:
        terminal.wait_for("Move the job queue")
        terminal.type("q")
        assert terminal.wait() == 0, terminal.text


if __name__ == "__main__":
    main()
