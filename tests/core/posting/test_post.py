"""Posting, with the real `gh` and git, against a server that keeps GitHub's rules."""

import os
import shutil
import subprocess

import pytest

from allheard.core import Refused, commands
from allheard.core.posting.post import plan_posting
from allheard.tui.dashboard.app import Dashboard
from tests.support.command import allheard, on_terminal
from tests.support.github_server import GitHubServer
from tests.support.model_server import vote
from tests.support.paths import MACHINE_ENVIRONMENT
from tests.support.reviews import checking
from tests.support.screens import until_shown

GH = shutil.which("gh", path=MACHINE_ENVIRONMENT["PATH"])
pytestmark = pytest.mark.skipif(not GH or os.name == "nt", reason="it needs gh, and a Unix socket")

BEFORE = "".join(f"setting_{n} = {n}\n" for n in range(1, 21)) + "check_limit(order)\ncharge(order)\n"
AFTER = BEFORE.replace(
    "check_limit(order)\ncharge(order)\n", "for _ in range(3):\n    charge(order)\nlog(card)\n"
)
TWICE = "blocker] pay.py:21-22 - The retry charges the customer twice.\nSend an idempotency key."
CARD = "major] pay.py:23 - The card number is logged.\n> log(card)"
LIMIT = "major] pay.py - The spending limit is gone.\n> -check_limit(order)"
FAR = "major] pay.py:13 - This setting is stale now.\nNobody reads it."
LONE = "major] pay.py:22 - No test covers a failure."


class Shop:
    """A repository with a branch under review, and its pull request."""

    def __init__(self, folder, engine, server):
        self.folder, self.engine, self.server = folder, engine, server
        self.git("init", "-q", "-b", "main")
        self.commit(BEFORE)
        self.git("checkout", "-q", "-b", "retry")
        self.commit(AFTER)

    def git(self, *words):
        who = "-c", "user.name=Dana", "-c", "user.email=dana@example.com"
        subprocess.run(["git", *who, *words], cwd=self.folder, check=True)

    def commit(self, text):
        (self.folder / "pay.py").write_text(text)
        self.git("add", ".")
        self.git("commit", "-q", "-m", "Retry payments")

    async def review(self, *agreed, lone=(), diff="main...HEAD", before="", **options):
        for name, own in (("architect", ()), ("coder", lone), ("reviewer", ()), ("security", ())):
            findings = "\n\n".join(f"[FINDING: {each}" for each in (*agreed, *own))
            self.server.script(name, vote("SUPPORT", "As listed.", f"{before}\n{findings}"), checking({}))
        return await self.engine.review(diff=diff, folder=self.folder, **options)


@pytest.fixture
def shop(tmp_path, engine, server):
    return Shop(tmp_path, engine, server)


@pytest.fixture
def github(shop, monkeypatch, tmp_path_factory):
    (tools := tmp_path_factory.mktemp("gh")).joinpath("gh").symlink_to(GH)
    with GitHubServer(shop.folder, "retry") as github:
        for name, value in (github.environment | {"PATH": f"{os.environ['PATH']}:{tools}"}).items():
            monkeypatch.setenv(name, value)
        github.push()
        yield github


async def post(discussion, pull=None):
    return await (await plan_posting(discussion, pull)).carry_out()


def anchors(github):
    return [(each["side"], each.get("start_line"), each["line"]) for each in github.comments]


async def test_one_review_and_one_summary_and_the_second_time_nothing(shop, github):
    github.login = "github-actions[bot]"
    for _ in range(101):  # Ours will be on the second page, after a copy of our marker.
        github.add(github.summaries, "<!-- allheard summary aaaa 9999999999.0 -->", "mallory")
    discussion = await shop.review(TWICE, CARD, LIMIT, FAR, lone=[LONE])

    done = allheard("post", discussion.id)

    assert (done.code, done.out.splitlines()[-1]) == (0, "Posted to https://github.test/acme/shop/pull/7")
    assert "Only in the summary: F4 pay.py:13" in done.out
    assert anchors(github) == [("RIGHT", 21, 22), ("RIGHT", None, 23), ("LEFT", None, 21)]
    assert github.writes == ["POST /pulls/7/reviews", "POST /issues/7/comments"]
    summary = github.summaries[-1]["body"]
    for words in ("blocked by F1", "heard 4 of 4", "Nobody reads it.", "No test covers a failure."):
        assert words in summary
    assert "idempotency" in github.comments[0]["body"]
    assert "idempotency" not in summary

    assert "has all of this already" in allheard("post", discussion.id, "--pr", "#7").out
    assert len(github.writes) == 2

    await shop.engine.send(discussion.id, commands.Dismiss("F2", "It is a test card."))
    await post(await shop.engine.load(discussion.id))
    assert "**Dismissed**" in github.comments[1]["body"]
    assert [each.split()[0] for each in github.writes[2:]] == ["PATCH", "PATCH"]


async def test_after_a_push_a_reworded_finding_is_not_repeated(shop, github):
    first = await shop.review(TWICE, CARD)
    await post(first)
    shop.commit("import time\n" + AFTER.replace("log(card)", "log(order.id)"))
    github.push()
    again = "blocker] pay.py:22 - Looping makes several payments for one order.\nNothing stops that."
    second = await shop.review("major] pay.py:1 - The import is unused.", again)

    await post(second)

    assert [each["line"] for each in github.comments] == [23, None, 1]
    assert "several payments" in github.comments[0]["body"]
    assert "**Not raised again** as of" in github.comments[1]["body"]
    assert len(github.summaries) == 1
    assert await post(second) == []
    with pytest.raises(Refused, match="a later review"):
        await post(first)


async def test_a_review_that_follows_marks_what_was_fixed_and_says_what_is_new(shop, github):
    first = await shop.review(TWICE, CARD)
    await post(first)
    shop.commit(
        "import time\n" + AFTER.replace("for _ in range(3):\n    charge(order)", "charge(order, key)")
    )
    github.push()
    opinions = "[F1: fixed] - It sends a key.\n[F2: major] - It is still logged."
    second = await shop.review("major] pay.py:1 - The import is unused.", before=opinions, follows=[first.id])

    steps = await post(second)

    assert [step.split(" pay.py")[0] for step in steps[:3]] == [
        "Comment on F3",
        "Update F2",
        "Mark as fixed F1",
    ]
    assert f"**Fixed** as of {github.commits[1][:7]}." in github.comments[0]["body"]
    (summary,) = (each["body"] for each in github.summaries)
    assert f"Since {first.id}: 1 fixed, 1 still open, 1 new." in summary
    assert "Approved" in summary
    assert "overruled" not in summary
    assert (len(github.comments), await post(second)) == (3, [])


@pytest.mark.parametrize(
    "failure", [{"POST /pulls/7/reviews": -502}, {"POST /issues": 403}, {"POST /issues": -504}], ids=str
)
async def test_a_failure_half_way_can_be_run_again(shop, github, failure):
    name, github.fail = (await shop.review(TWICE, CARD)).id, dict(failure)

    failed = allheard("post", name)

    assert (failed.code, failed.out) == (1, "")
    assert "Posting again is safe." in failed.err
    assert allheard("post", name, "--json").json["pull_request"] == 7
    assert (len(github.reviews), len(github.comments), len(github.summaries)) == (1, 2, 1)


async def test_comments_that_github_refuses_go_into_the_summary_which_is_cut_to_fit(shop, github):
    long = [f"major] pay.py - Fault{n} of part{n}.\n{f'word{n} ' * 500}" for n in range(30)]
    github.fail = {"POST /pulls/7/reviews": 422}

    done = allheard("post", (await shop.review(TWICE, lone=long)).id)

    assert (done.code, github.comments) == (0, [])
    assert "went into the summary instead" in done.err
    assert all(words in github.summaries[0]["body"] for words in ("idempotency", "Fault29 of part29"))


async def test_a_comment_is_only_put_where_the_pull_request_has_the_reviewed_code(shop, github):
    older = await shop.review(TWICE, CARD)
    shop.commit("import time\n" + AFTER.replace("log(card)\n", ""))
    github.push()
    await post(older)
    assert (github.reviews[0]["commit_id"], anchors(github)) == (github.commits[0], [("RIGHT", 21, 22)])

    github.comments.clear()
    shop.commit("import os\n" * 3 + AFTER)  # It is never pushed, like the merge that CI makes.
    await post(await shop.review(TWICE.replace("21-22", "24-25")))
    assert (github.reviews[1]["commit_id"], anchors(github)) == (github.commits[1], [("RIGHT", 22, 23)])
    assert f"The pull request is at {github.commits[1][:7]}" in github.summaries[0]["body"]


async def test_what_cannot_be_posted_says_why_and_a_person_is_asked_first(shop, github, monkeypatch):
    name = (await shop.review(TWICE)).id
    other = await shop.engine.review("--- a/other.py\n+++ b/other.py\n@@ -1 +1 @@\n-a\n+b\n")
    for arguments, code, words in (
        ([name, "--pr", "8"], 1, "Check the pull request's number"),
        ([name, "--pr", "../../x"], 2, "is no pull request"),
        ([other.id], 2, "name one with --pr"),
        ([other.id, "--pr", "7"], 2, "changes none of the files"),
    ):
        done = allheard("post", *arguments)
        assert (done.code, words in done.err) == (code, True), done.err
    assert "Send an idempotency key." in allheard("post", name, "--dry-run").out
    with on_terminal("post", name) as terminal:
        terminal.wait_for(r"(?s)Comment on F1 pay.py:21.*Post this to #7")
        terminal.type("n\n")
        assert terminal.wait() == 1
    assert github.writes == []
    monkeypatch.setenv("PATH", "")
    assert "gh auth login" in allheard("post", name).err


async def test_the_key_shows_what_will_be_posted_and_asks_first(shop, github):
    github.branch = "retry^0"  # No pull request has this branch's name, and the commit was never pushed.
    shop.commit(AFTER + "\n")
    name = (await shop.review(TWICE, CARD)).id
    async with Dashboard(shop.engine, discussion=name).run_test(size=(80, 24), notifications=True) as pilot:
        await until_shown(pilot, "F1")
        await pilot.press("p")
        await until_shown(pilot, "Which pull request?")
        await pilot.press("7", "enter")
        await until_shown(pilot, 'Post to #7, "Retry"?', "Comment on F2 pay.py:23", "Add a summary")
        assert github.writes == []
        await pilot.press("y")
        await until_shown(pilot, "Posted to #7.")
    assert (len(github.comments), len(github.summaries)) == (2, 1)
