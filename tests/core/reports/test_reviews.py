"""A review's findings in the result, the reports and JSON."""

import re

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from allheard.core import Result, as_json, commands, render
from allheard.core.result.findings import as_task
from allheard.core.result.summary import summary_of
from tests.support.model_server import vote
from tests.support.reviews import CHECKED, DIFF, SEATS, TWICE, answer, checking, contested_panel
from tests.support.virtual import World, fail, settings_for, virtual


def page(discussion, form="md"):
    report = render(discussion, form)
    return BeautifulSoup(report if form == "html" else MarkdownIt("commonmark").render(report), "html.parser")


def in_sight(soup):
    for folded in soup.select("details"):
        folded.replace_with(folded.summary.get_text()) if folded.parent else None
    return " ".join(soup.get_text().split())


def named(discussion, words):
    return next(each for each in Result(discussion).findings if words in each.best.title)


@virtual
async def test_what_blocks_comes_first_and_the_refuted_is_folded_but_named():
    discussion = await contested_panel().ask(DIFF, mode="review")
    false = named(discussion, "imported").id

    for form in ("md", "html"):
        assert [each.get_text() for each in page(discussion, form).select("h2")] == [
            "Blocking (1)",
            "Agreed (1)",
            "Not confirmed (1)",
        ]
        whole, shown = page(discussion, form).get_text(), in_sight(page(discussion, form))
        assert re.search(r"src/pay.py:6: A retry after.*return charge\(order\).*idempotency key", shown)
        assert f"overruled in the checks: {false} (PaymentFailed is never imported)" in shown
        for folded in ("NameError", "imported at the top", "docs/pay.md:3 (not located)", "No key is sent"):
            assert folded in whole
            assert folded not in shown
        assert not re.search("(?i)confidence|reliability|None[.]|Open Questions|Limitations", whole)
    marked = page(discussion, "html").select(".excerpt .marked")
    assert [" ".join(each.get_text(" ").split()) for each in marked[:3]] == [
        "6 + return charge(order)",
        '8 + log.warning("retrying %s", order.card)',
        "- check_limit(order)",
    ]


@virtual
async def test_json_and_the_sections_hold_every_finding_and_every_voters_words():
    discussion = await contested_panel().ask(DIFF, mode="review")
    result, findings = Result(discussion), as_json(discussion)["findings"]

    assert [each["standing"] for each in findings] == ["blocks", "agreed", "single", "single", "refuted"]
    assert sum(len(each["reports"]) for each in findings) == 7
    first = findings[0]
    assert (first["path"], first["line"], first["located"], first["since"]) == ("src/pay.py", 6, True, "new")
    assert {each["expert"]: each["opinion"] for each in first["opinions"]} == dict.fromkeys(SEATS, "blocker")
    assert [each.title for each in result.sections] == ["Blocking", "Agreed", "Not confirmed", "Refuted"]
    assert str(result.sections[0].items[0]).startswith(f"src/pay.py:6: {first['id']} blocker: A retry")
    assert "\n    return charge(order)\n" in as_task(discussion, result.findings[0])
    assert "Another reviewer doubts it: It is imported" in as_task(discussion, result.findings[-1])


@virtual
async def test_an_unsettled_finding_waits_for_the_user_whose_ruling_is_shown():
    world = contested_panel({"imported": CHECKED["imported"]})
    world.script("tester", vote(), checking({}))
    world.script("reviewer", vote(), checking({}))
    discussion = await world.ask(DIFF, mode="review")
    await world.do(commands.Dismiss(named(discussion, "card").id))
    name = named(discussion, "twice").id
    assert f"allheard dismiss k3f9.{name}" in in_sight(page(discussion))
    summary = summary_of(discussion, Result(discussion).verdict)
    assert (summary.unsettled, summary.needs_you) == (1, True)

    discussion = await world.do(commands.Dismiss(name, "It has a key <b>."))

    assert "dismissed by the user (It has a key <b>.)" in page(discussion).get_text()
    assert not summary_of(discussion, Result(discussion).verdict).needs_you


@virtual
async def test_a_voter_who_was_not_heard_might_have_found_something():
    world = World(settings_for(("coder", "reviewer", "tester", "ux")))
    world.script("coder", vote("SUPPORT_WITH_CONDITIONS", "Add a test."))
    world.script("ux", fail("auth"))
    discussion = await world.ask(DIFF, mode="review")

    shown = in_sight(page(discussion))
    assert "Not heard: ux, who could not outvote it, but might find what the others missed." in shown
    assert "Condition from coder in round 1: Add a test." in shown
    assert "would not change the verdict." not in shown


@virtual
async def test_nothing_in_a_finding_or_its_code_leaves_its_place():
    hostile = "</details><img src=x> ```\x1b[2J @team [a](http://x.test)"
    world = World(settings_for(SEATS))
    finding = f"blocker] src/pay.py:6 - {hostile}\n> return charge(order)\n{hostile}\n</details>\n````\n````"
    world.script("coder", answer("OBJECTION", finding, f"minor] <i>.py:1 - x\n> {hostile}"), vote())
    for name in SEATS[1:]:
        world.script(name, answer("SUPPORT", TWICE), checking({"img": f"wrong] - {hostile}"}))
    discussion = await world.ask(DIFF.replace("# the end", hostile).replace("try:", "```"), mode="review")

    for form in ("md", "html"):
        soup = page(discussion, form)
        assert not soup.select("img, a, script")
        assert "<img src=x>" in soup.get_text()
        assert "\x1b" not in render(discussion, form)
        assert soup.select("details")[-1].find_parent("details") is None
