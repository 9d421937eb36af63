"""A review's findings, its code and its keys, against a real engine and a loopback server."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allheard.core import Brief
from allheard.core.changes.diff import Hunk
from allheard.tui.dashboard.app import Dashboard
from allheard.tui.dashboard.reading import listing
from allheard.tui.dashboard.reading.code import language_of
from tests.support.model_server import case, vote
from tests.support.screens import assert_snapshot, shown, until_shown, until_true
from tests.support.showcase_review import CARD, check, showcase_review


@pytest.fixture
async def review(home, server):
    async with showcase_review(home, server) as staged:
        yield staged


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
async def test_findings_fill_in_as_voters_answer_each_at_its_line(review, opened, snapshot, size):
    async with opened(review.engine, review.id, size) as pilot:
        await until_shown(pilot, "● asked", without=["F1"])
        await review.hear("coder")
        await until_shown(pilot, "Findings (1)", "┃18 +", "? unsettled F1  The retry", "3 at work")
        await review.to_the_end()
        await until_shown(pilot, "Findings (4)", "✗ blocks F1", "D dismiss")
        await assert_snapshot(pilot, snapshot, "finding")
        await pilot.press("6", "]")
        await until_shown(pilot, "Files (2)", "─ shop/pay.py ─", "? unsettled F4  Card")
        await assert_snapshot(pilot, snapshot, "change")
        await pilot.press("]", "]")
        await until_shown(pilot, "─ tests/test_pay.py ─", "┃2 +")
        await pilot.press("1")
        await until_shown(pilot, "F3 · minor · tests/test_pay.py:2")


async def test_one_key_settles_a_finding_which_keeps_its_line_and_can_be_undone(review, opened):
    await review.to_the_end()

    async def ruling(number):
        finding = (await review.engine.load(review.id)).findings[number]
        return finding.ruling, finding.ruling_reason

    async with opened(review.engine, review.id) as pilot:
        await pilot.press("D")
        await until_shown(pilot, "▸– dismissed F1", "You dismissed it.")
        await pilot.press("D")
        await until_shown(pilot, "Why is F1 dismissed?")
        await pilot.press(*"Keyed", "enter")
        await until_shown(pilot, "You dismissed it: Keyed", without=["Why is"])
        await pilot.press("j", "C")
        await until_shown(pilot, "▸✗ blocks    F4", "You confirmed it.")
        assert (await ruling(1), await ruling(4)) == (("dismissed", "Keyed"), ("confirmed", ""))
        await pilot.press("u")
        await until_shown(pilot, "▸? unsettled F4")
        await pilot.press("u")
        await until_shown(pilot, "▸✗ blocks    F1")
        await pilot.press("u")
        await until_shown(pilot, "There is nothing to undo.")
        await pilot.press("5", "D")
        await until_shown(pilot, "Select a finding first")
        assert await ruling(1) == await ruling(4) == (None, "")


async def test_a_finding_is_asked_about_copied_and_opened_where_its_line_now_is(
    review, server, opened, tmp_path, monkeypatch
):
    await review.to_the_end()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EDITOR", shlex.join(["sh", "-c", 'echo "$0 $1" > opened']))
    server.script("default", "Only after a time-out.")
    async with opened(review.engine, review.id, (140, 50)) as pilot:
        await pilot.press("i")
        await until_shown(pilot, "A question on F1: for whom?", "✗ blocker")
        await pilot.press("enter")
        await until_shown(pilot, "A question on F1 for coder")
        await pilot.press(*"When", "ctrl+s")
        await until_shown(pilot, "F1 · blocker", "coder: When", "Only after a time-out.")
        assert "charge the customer twice" in server.calls("default")[-1].prompt

        await pilot.press("y")
        await until_shown(pilot, "Sent F1, as a task")
        assert "shop/pay.py:18" in pilot.app.clipboard and "idempotency_key" in pilot.app.clipboard

        await pilot.press("o")
        await until_shown(pilot, "There is no file shop/pay.py")
        (tmp_path / "shop").mkdir()
        (tmp_path / "shop/pay.py").write_text("\n" * 29 + "  receipt = charge(order.card, order.total)\n")
        await pilot.press("o")
        await until_true(pilot, lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
        assert (tmp_path / "opened").read_text() == f"+30 {tmp_path}/shop/pay.py\n"


async def test_a_failed_check_unfolds_and_takes_the_rescue_keys(review, server, opened):
    server.script("pro", review.votes["security"], case("openai-insufficient-quota"), check)
    await review.to_the_end()
    async with opened(review.engine, review.id, (80, 24)) as pilot:
        await until_shown(pilot, "Failed questions (1)", "✗ open", "r retry", "F1 · blocker")
        await pilot.press("r")
        await until_shown(pilot, "Failed questions  none", "Breakers  ✓ closed", "D dismiss")


async def test_an_unsettled_finding_waits_in_the_inbox(review):
    await review.to_the_end()
    async with Dashboard(review.engine).run_test(notifications=True) as pilot:
        await until_shown(pilot, "Inbox (1)", "1 finding", "? unsettled")
        await pilot.press("i", "s")
        await until_shown(pilot, "A finding is settled beside its code")
        await pilot.press("enter")
        await until_shown(pilot, "▸? unsettled F4")
        await pilot.press("D")
        await until_shown(pilot, "▸– dismissed F4")
        await pilot.press("escape")
        await until_shown(pilot, "Nothing waits for you")


async def test_prose_has_lines_too_and_a_finding_may_have_no_place(engine, server, opened):
    found = "[FINDING: major] line 2 - Nobody is named.\n> Someone drains Redis.\n\n" + CARD.replace(
        "blocker", "minor"
    )
    server.script("coder", vote(text=found))
    async with opened(
        engine, (await engine.review("Move it.\nSomeone drains Redis.\n[b]\x1b[2J")).id
    ) as pilot:
        await until_shown(pilot, "┃2   Someone drains Redis.", " 3   [b]", without=["Files"])
        await pilot.press("]")
        await until_shown(pilot, "not located", "Card numbers")
        await pilot.press("o")
        await until_shown(pilot, "no line to open")


async def test_of_a_huge_change_only_what_is_in_view_is_highlighted_and_search_reaches_all(
    engine, server, opened, monkeypatch
):
    lines = "".join(f"+value_{number} = {number}\n" for number in range(1, 20_001))
    server.script("coder", vote(text="[FINDING: major] big.py:15000 - It is wrong.\n> value_15000 = 15000"))
    name = await engine.start(Brief(f"--- a/big.py\n+++ b/big.py\n@@ -0,0 +1,20000 @@\n{lines}", "review"))
    await engine.wait(name)
    coloured, original = [], listing.highlighted
    monkeypatch.setattr(
        listing, "highlighted", lambda code, *more: coloured.append(code) or original(code, *more)
    )
    async with opened(engine, name) as pilot:
        await until_shown(pilot, "┃15000 + value_15000")
        await pilot.press("6")
        await until_shown(pilot, "─ big.py ─", "┃15000 + value_15000")
        await pilot.press("G")
        await until_shown(pilot, " 20000 + value_20000")
        await pilot.press("/", *"e_777 ")
        await until_shown(pilot, "big.py", "value_777 = 777")
        await pilot.press("enter")
        await until_shown(pilot, " 777 + value_777")
        assert "F1" in shown(pilot.app)
    assert sum(map(len, coloured)) < len(lines) / 10


@given(st.lists(st.sampled_from([" a", "+b", "-c", "", "\\ No newline", "+" + "x" * 900]), max_size=30))
def test_the_stretches_of_a_hunk_keep_its_lines_and_their_numbers(rows):
    hunk = Hunk("", "".join(f"{row}\n" for row in rows), 7, 12)
    assert [line for part in listing.stretches(hunk) for line in part.lines()] == list(hunk.lines())


def test_the_language_follows_the_name():
    names = "a/b.py", "x.sql", "x.ts", "x.html", "Makefile", "x.yml", "x.unknown", ""
    assert [language_of(each) for each in names] == ["py", "sql", "ts", "html", "makefile", "yml", "", ""]
