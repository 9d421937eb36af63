"""The real command, with a panel of the three real programs."""

import json
import subprocess
from collections import Counter

import psutil
import pytest

from tests.live import canaries
from tests.live.vendors import Reply, error
from tests.support.processes import alive, eventually

pytestmark = pytest.mark.live

SEATS = {
    "architect": "claude/opus",
    "coder": "codex/default",
    "reviewer": "gemini/flash",
    "tester": "claude/sonnet",
}
PROPOSAL = Reply("Use a queue.\n\n[POSITION: PROPOSAL] - simple")
NO_CREDIT = Reply(status=429, body={"error": {"type": "insufficient_quota", "code": "insufficient_quota"}})


@pytest.fixture
def question(home, vendors):
    """Also writes the settings."""
    tables = [
        f'[providers.{kind}]\nkind = "{kind}"\n'
        f'base_url = "{vendors.base_url(kind)}"\napi_key_env = "DUMMY_KEY"'
        for kind in vendors.scripts
    ]
    tables += [f'[experts.{role}]\nrole = "{role}"\nmodel = "{model}"' for role, model in SEATS.items()]
    tables.append(f"[panels.default]\nexperts = {json.dumps(list(SEATS))}")
    (home / "config.toml").write_text("\n".join(tables))
    return canaries.plant()


def allheard(*arguments):
    done = subprocess.run(["allheard", *arguments, "--json"], capture_output=True, text=True, timeout=180)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def failed_questions(discussion):
    return {failed["expert"]: (failed["kind"], failed["status"]) for failed in discussion["failed_questions"]}


def test_a_mixed_panel_gets_through_failures_and_sends_nothing_but_text(home, vendors, question):
    vendors.scripts = {
        "claude": [error(529), PROPOSAL],
        "codex": [NO_CREDIT],
        "gemini": [Reply("[POSITION: OBJECTION] - half of", ending="cut")],
    }
    code, discussion = allheard("ask", question)
    verdict = discussion["verdict"]
    assert (code, verdict["support"], verdict["oppose"], verdict["missing"]) == (4, 2, 0, ["coder"])
    assert failed_questions(discussion) == {
        "architect": ("overloaded", "recovered"),
        "coder": ("quota", "open"),
        "reviewer": ("bad_output", "recovered"),
    }

    code, discussion = allheard("retry", discussion["id"])
    assert (code, discussion["verdict"]["decision"], discussion["verdict"]["support"]) == (0, "approved", 3)
    assert Counter(request.program for request in vendors.received) == {"claude": 3, "codex": 2, "gemini": 2}
    for request in vendors.received:
        canaries.assert_text_only(request, question)
    assert canaries.copies_on_disk(store=home) == vendors.refused_hosts == []


def test_kill_9_leaves_no_program_and_no_copy_and_the_discussion_resumes(home, vendors, question):
    stall = Reply(ending="stall")
    vendors.scripts = {"claude": [PROPOSAL, stall], "codex": [stall], "gemini": [stall]}
    with subprocess.Popen(["allheard", "ask", question, "--json"], stdin=subprocess.DEVNULL) as asking:
        try:
            eventually(lambda: len(vendors.received) == 4 and canaries.copies_on_disk(store=home), 120)
            children = [child.pid for child in psutil.Process(asking.pid).children(recursive=True)]
        finally:
            asking.kill()
    assert len(children) >= 4
    eventually(lambda: not any(map(alive, children)))
    assert canaries.copies_on_disk(store=home) == []

    (interrupted,) = allheard("list")[1]
    assert allheard("resume", interrupted["id"])[0] == 0
    assert len(vendors.received) == 7
