"""A review's findings on the command line: reading them, and settling them."""

import re
import shlex

import pytest

from tests.support.command import allheard
from tests.support.model_server import case, vote
from tests.support.shop import script_a_lone_blocker, shop_with_a_change


@pytest.fixture
def shop(panel, tmp_path, monkeypatch):
    monkeypatch.chdir((project := shop_with_a_change(tmp_path)).root)
    return project


def places(result):
    """They are read as an editor reads a compiler's errors."""
    return re.findall(r"^(\S+):(\d+): (F\d+ \w+)", result.out, re.MULTILINE)


def test_each_finding_opens_a_line_with_its_place_as_seen_from_here(shop, server, monkeypatch):
    script_a_lone_blocker(server, "blocker")

    result = allheard("review", "--diff")

    assert result.code == 3
    assert places(result) == [("src/pay.py", "3", "F1 blocker"), ("src/pay.py", "4", "F2 blocker")]
    assert "\n    A time-out may hide a charge that went through.\n" in result.out
    assert "coder: objection, 2 findings" in result.err and "F1 blocker, F2 blocker" in result.err
    monkeypatch.chdir("src")
    assert places(allheard("review", "--diff"))[0] == ("pay.py", "3", "F1 blocker")


def test_a_finding_in_prose_is_at_a_line_of_its_file(shop, server):
    shop.write({"plan.md": "Drop the table.\nTake a backup.\n"})
    server.script("coder", vote(text="[FINDING: minor] 2 - The backup comes too late."))

    assert places(allheard("review", "plan.md")) == [("plan.md", "2", "F1 minor")]


def test_an_unsettled_blocker_waits_in_the_inbox_until_the_user_settles_it(shop, server):
    script_a_lone_blocker(server, "unsure")
    result = allheard("review", "--diff")
    dismiss, confirm = (shlex.split(line) for line in re.findall(r"^If .*: allheard (.*)", result.out, re.M))
    finding, calls = dismiss[1], len(server.calls())

    assert (result.code, allheard("continue", finding.partition(".")[0]).code) == (4, 4)
    assert re.search(rf"{finding} +src/pay.py:3 +The retry charges", allheard("inbox").out)
    dismissed = allheard(*dismiss, "--json")
    assert (dismissed.code, allheard("inbox").out) == (0, "")
    assert dismissed.json["findings"][-1]["user_ruling"] == {"choice": "dismissed", "reason": "TEXT"}
    assert [allheard(*command).code for command in ([*dismiss, "--undo"], confirm)] == [4, 3]
    assert len(server.calls()) == calls
    for wrong, words in (("F1", "DISCUSSION.F1"), (f"{finding}7", "Unknown finding"), ("zzzz.F1", "zzzz")):
        refused = allheard("dismiss", wrong)
        assert (refused.code, words in refused.err) == (2, True)


def test_no_provisional_verdict_is_offered_past_an_unsettled_blocker(shop, server):
    script_a_lone_blocker(server, "wrong")
    for checker in ("reviewer", "security"):
        server.script(checker, vote(), case("openai-insufficient-quota"))

    result = allheard("review", "--diff")

    assert (result.code, "provisional" in result.out, "allheard dismiss" in result.out) == (4, False, True)
