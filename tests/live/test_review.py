"""A diff that is larger than a real model's context is read whole, in parts."""

import asyncio
import shutil
import subprocess

import pytest

from allheard.core import connect
from tests.live.ollama import MODEL
from tests.support.command import allheard
from tests.support.paths import ROOT

pytestmark = pytest.mark.live

CONTEXT = 2048


async def stored(name):
    async with connect() as engine:
        return await engine.load(name)


def review_last_commit(home, ollama):
    """In the working directory."""
    settings = f'[providers.ollama]\nbase_url = "{ollama.url}"\ncontext = {CONTEXT}\nmax_output = 400\n'
    (home / "config.toml").write_text(settings)
    result = allheard("review", "--diff", "HEAD~1", *["-m", f"ollama/{MODEL}"] * 2, "--json")
    print(result.err, result.json["summary"])
    for _ in range(2):  # A model this small often rambles. The notes are kept, so a retry is quick.
        if result.json["verdict"]["missing"]:
            result = allheard("retry", result.json["id"], "--json")
            print(result.err, result.json["summary"])
    discussion = asyncio.run(stored(result.json["id"]))

    assert len(discussion.question) > CONTEXT * 4
    assert [turn.failures[0].fault.kind for turn in discussion.rounds[0].turns] == ["context_overflow"] * 2
    read = "".join(task.question for task in discussion.tasks.values() if task.kind.name == "condense")
    assert [line for line in discussion.question.splitlines() if line not in read] == []
    voted = [turn for turn in discussion.rounds[0].turns if turn.position]
    assert voted
    assert sum(
        each["code"] == "E201" and "condensed" in each["message"] for each in result.json["limitations"]
    ) == len(voted)


def test_a_diff_larger_than_the_context_is_reviewed(home, ollama, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for name in ("breaker.py", "policy.py"):
        shutil.copy(ROOT / "core" / "recovery" / name, tmp_path)
    for arguments in (
        ["init"],
        ["commit", "--allow-empty", "-m", "Start"],
        ["add", "."],
        ["commit", "-m", "Add"],
    ):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    review_last_commit(home, ollama)
