"""The workflow and the hooks of docs/ci.md, taken from the page and run on a real repository."""

import os
import re
import shutil
import subprocess

import pytest

from tests.examples.test_pages import blocks
from tests.support.command import allheard
from tests.support.github_server import GitHubServer
from tests.support.model_server import case, vote
from tests.support.paths import MACHINE_ENVIRONMENT, ROOT
from tests.support.shop import AFTER, CARD, TWICE, shop_with_a_change

(SETTINGS,), (SCRIPT, HOOK), (WORKFLOW, _) = (blocks("ci.md", each) for each in ("toml", "sh", "yaml"))
TOOLS = {name: shutil.which(name, path=MACHINE_ENVIRONMENT["PATH"]) for name in ("gh", "tr")}
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the scripts are for a POSIX shell")


def voting(first, **opinions):
    """It gives its opinion of each earlier finding that it is asked about, and else its first answer."""

    def reply(call):
        asked = re.findall(r"(F\d+), said to be", call.prompt)
        said = "\n".join(f"[{name}: {opinions.get(name, 'blocker')}] - I traced it." for name in asked)
        return vote("OBJECTION" if "blocker" in said else "SUPPORT", text=said) if asked else first

    return reply


@pytest.fixture
def shop(server, tmp_path, monkeypatch):
    shop = shop_with_a_change(tmp_path)
    shop.git("branch", "origin/main")
    shop.git("checkout", "-qb", "retry")
    shop.write({".git/info/exclude": "ci/\nreview.*\n", "ci/review.sh": SCRIPT})
    shop.write({"ci/allheard.toml": SETTINGS.replace("https://llm.example.com/v1", server.base_url())})
    for name, found in TOOLS.items():
        if found:
            (tmp_path / name).symlink_to(found)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path}")
    monkeypatch.chdir(shop.root)
    return shop


def run_workflow(shop, **variables):
    """It gives the job's exit code and its summary. The runner's checkout is on no branch."""
    summary = shop.root.parent / "summary"
    summary.write_text("")
    variables |= {"WORK_KEY": "dummy-key", "GITHUB_BASE_REF": "main", "GITHUB_HEAD_REF": "retry"}
    variables["GITHUB_STEP_SUMMARY"] = str(summary)
    _install, *steps = re.findall(r"run: (.*)", WORKFLOW)
    shop.git("checkout", "-q", "--detach")
    codes = [subprocess.run(["sh", "-c", step], env=os.environ | variables).returncode for step in steps]
    shop.git("checkout", "-q", "retry")
    assert codes[1:] == [0]
    return codes[0], summary.read_text()


def test_the_workflow_passes_an_empty_change_and_never_an_outage(shop, server):
    assert run_workflow(shop) == (0, "")
    shop.git("commit", "-qam", "Retry")
    server.script("big", case("openai-insufficient-quota"))

    code, summary = run_workflow(shop)

    assert (code, "Incomplete" in summary) == (4, True)
    assert "try: return charge(order)" in server.calls()[0].prompt


@pytest.mark.skipif(not TOOLS["gh"], reason="it needs gh")
def test_the_workflow_comments_once_and_remembers_a_fix_and_a_dismissal(shop, server):
    shop.git("commit", "-qam", "Retry")
    server.default = voting(
        vote("OBJECTION", text=f"{TWICE}\n\n{CARD.replace('major', 'blocker')}"), F1="fixed"
    )
    with GitHubServer(shop.root, "retry") as github:
        github.push()
        assert run_workflow(shop, PULL_REQUEST="7", **github.environment)[0] == 3
        assert [(each["path"], each["line"]) for each in github.comments] == [
            ("src/pay.py", 3),
            ("src/pay.py", 4),
        ]

        name = re.search(r"`(\w+)` in allheard", github.summaries[0]["body"])[1]
        shop.write({"src/pay.py": AFTER.replace("charge(order)", "charge(order, key=order.id)")})
        shop.git("commit", "-qam", "Send a key")
        github.push()
        description = (
            f"Retries $(exit 9).\r\n/dismiss zzzz.F9\r\n/dismiss {name}.F2 Cards are tokens here.\r\n"
        )
        code, summary = run_workflow(shop, PULL_REQUEST="7", DESCRIPTION=description, **github.environment)

    assert (code, "1 fixed, 0 still open" in summary) == (0, True)
    assert (len(github.comments), len(github.summaries)) == (2, 1)
    assert "Cards are tokens here." in github.comments[1]["body"]
    assert "Retries $(exit 9)." in server.calls()[-1].prompt


def test_the_hook_stops_a_commit_until_its_blocker_is_dismissed(shop, panel, server):
    entry = re.search(r"entry: (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    assert HOOK.endswith(f"exec {entry}\n")
    shop.write({".git/hooks/pre-commit": HOOK})
    (shop.root / ".git/hooks/pre-commit").chmod(0o755)
    server.script("coder", vote("OBJECTION", text=TWICE))
    for other in ("architect", "reviewer", "security"):
        server.script(other, voting(vote()))

    with pytest.raises(subprocess.CalledProcessError) as stopped:
        shop.git("commit", "-qam", "Retry")

    assert (
        allheard("dismiss", re.search(rb"allheard dismiss (\S+)", stopped.value.stderr)[1].decode()).code == 0
    )
    shop.git("commit", "-qam", "Retry")
    assert shop.git("status", "--porcelain") == ""
