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
    settings = f'[providers.ollama]\nbase_url = "{ollama.url}"\ncontext = {CONTEXT}\nmax_output = 60\n'
    settings += "[recovery.bad_output]\nretries = 0\n"
    (home / "config.toml").write_text(settings)
    result = allheard("review", "--diff", "HEAD~1", *["-m", f"ollama/{MODEL}"] * 2, "--json")
    print(result.err, result.json["summary"])
    discussion = asyncio.run(stored(result.json["id"]))

    added = [line[1:] for line in discussion.question.splitlines() if line[:1] == "+" and line[:3] != "+++"]
    for turn in discussion.rounds[0].turns:
        assert turn.failures[0].fault.kind == "context_overflow"
        parts = turn.children_of("review_part")
        sent = "".join(part.question for part in parts)
        assert len(parts) > 1 and [line for line in added if line not in sent] == []
        # A model this small often rambles. Then a part stays unread, and there is no support.
        assert all(part.answer for part in parts) or "SUPPORT" not in (turn.position or "")
    calls = [each for task in discussion.tasks.values() for each in task.attempts if each.usage]
    assert calls and all(each.usage.input_tokens < CONTEXT for each in calls)
    assert "truncating input" not in ollama.log.read_text()


def test_a_diff_larger_than_the_context_is_reviewed(home, ollama, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    shutil.copy(ROOT / "core" / "recovery" / "breaker.py", tmp_path)
    for arguments in (
        ["init"],
        ["commit", "--allow-empty", "-m", "Start"],
        ["add", "."],
        ["commit", "-m", "Add"],
    ):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    review_last_commit(home, ollama)
