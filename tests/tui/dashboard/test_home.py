from textual.events import Paste

from allheard.core import Fault, verdict_of
from allheard.core.discussion.commands import AnswerByHand, Decide
from allheard.tui.dashboard.screens.home import screen as home
from tests.support.screens import assert_snapshot, shown, until_shown, until_true


async def test_home_at_each_size_and_opening_it_calls_no_model(lab, snapshot):
    await lab.fill()
    calls = len(lab.asked)
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "1 running", "2 questions", "So far")
        await assert_snapshot(pilot, snapshot, "narrow")
        await pilot.resize_terminal(140, 30)
        await pilot.press("G", "k")
        await until_shown(pilot, "Strongest dissent", "would take an hour")
        await assert_snapshot(pilot, snapshot, "wide")
        await pilot.resize_terminal(40, 12)
        await until_shown(pilot, "No consensus", "Inbox (3)")
    assert len(lab.asked) == calls


async def test_an_empty_home_says_what_to_do_and_why_a_key_cannot_act(lab, snapshot):
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "No discussions yet")
        await assert_snapshot(pilot, snapshot, "empty")
        for key, reason in {
            "enter": "no discussion here",
            "m": "there is none",
            "R": "nothing to recover",
        }.items():
            await pilot.press(key)
            await until_shown(pilot, reason)


async def test_another_engine_shows_live_and_the_cursor_stays_with_its_row(lab):
    await lab.ask("The older one")
    lab.now += 1
    await lab.ask("The newer one")
    async with lab.dashboard() as pilot, lab.connect() as lab.engine:
        await until_shown(pilot, "The older one")
        await pilot.press("j")
        await lab.start("From elsewhere")
        await until_shown(pilot, "From elsewhere", "round 1/3")
        assert pilot.app.screen.discussions.selected.title == "The older one"
        lab.released.set()
        await until_shown(pilot, without=["running"])


async def test_search_reads_the_answers_and_older_ones_load_on_scrolling(lab, monkeypatch):
    monkeypatch.setattr(home, "PAGE", 4)
    await lab.ask("The oldest", architect="Use a zeppelin.\n\n[POSITION: PROPOSAL]")
    for number in range(15):
        lab.now += 1
        await lab.ask(f"Question {number}")
    async with lab.dashboard(size=(80, 14)) as pilot:
        await until_shown(pilot, "+)")
        listed = pilot.app.screen.discussions
        assert len(listed.items) < 16
        await pilot.press("/")
        pilot.app.post_message(Paste("zeppe"))
        await until_shown(pilot, "The oldest", "(1)", without=["Question"])
        await pilot.press("[")
        await pilot.press("z")
        await until_shown(pilot, "No question or answer holds")
        await pilot.press("escape")
        await until_shown(pilot, "Question 14")
        while listed.selected.title != "The oldest":
            await pilot.press("G")
        await until_shown(pilot, "Discussions (16)")


async def test_one_key_retries_a_whole_cause_behind_one_probe(lab, monkeypatch):
    monkeypatch.setattr(home, "INBOX_LINES", 5)
    names = [await lab.ask(f"Question {number}", security=lab.QUOTA) for number in range(8)]
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "Inbox (5+)", "5 questions")
        lab.now += 2
        lab.asked.clear()
        await pilot.press("i", "r")
        await until_shown(pilot, "Asking 8 questions again.")
        await until_true(pilot, lambda: not lab.engine.driving)
        assert len(lab.asked) == 1

        lab.now, lab.replies = lab.now + 2, {}
        await pilot.press("R")
        await until_shown(pilot, "Nothing waits for you")
    assert {verdict_of(await lab.engine.wait(name)).decision for name in names} == {"approved"}


async def test_a_cause_is_skipped_reopened_and_given_to_another_as_one(lab):
    names = [await lab.ask(question, security=lab.QUOTA) for question in ("One?", "Two?")]
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "2 questions")
        await pilot.press("i", "s")
        await until_shown(pilot, "Skip 2 questions")
        await pilot.press("enter")
        await until_shown(pilot, "Nothing waits for you")
        await pilot.press("u")
        await until_shown(pilot, "Inbox (2)")
        await pilot.press("a")
        await until_shown(pilot, "Ask another for 2 questions")
        await pilot.press("enter")
        await until_shown(pilot, "Nothing waits for you")
    assert [(await lab.engine.wait(name)).task("1.security").source for name in names] == ["stand_in"] * 2


async def test_an_answer_by_hand_goes_to_one_question_of_a_cause(lab):
    for question in ("One?", "Two?"):
        await lab.ask(question, security=lab.QUOTA)
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "2 questions")
        await pilot.press("i", "m")
        await until_shown(pilot, "An answer is for one question")
        chosen = pilot.app.screen.inbox.selected.first
        await pilot.press("m")
        await until_shown(pilot, "Answer by hand")
        await pilot.press("y", "tab", "right", "ctrl+s")
        await until_shown(pilot, "Inbox (1)")
    assert (await lab.engine.wait(chosen.discussion)).task(chosen.id).source == "manual"


async def test_resume_by_key_and_delete_asks_first(lab):
    await lab.engine.interrupt(name := await lab.start("Move it?"))
    lab.released.set()
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "interrupted")
        await pilot.press("r")
        await until_shown(pilot, "Approved")
        await pilot.press("x")
        await until_shown(pilot, f"Delete {name}?")
        await pilot.press("enter", "n")
        assert len(await lab.engine.history.summaries()) == 1
        await pilot.press("x")
        await until_shown(pilot, f"Delete {name}?")
        await pilot.press("y")
        await until_shown(pilot, "No discussions yet")


async def test_markup_and_escape_sequences_stay_text(lab):
    odd = "[/etc/hosts] [@click=app.quit]x[/] \x1b[2J\x1b]0;t\x07end"
    await lab.ask(odd, architect=f"{odd}\n\n[POSITION: PROPOSAL]", coder=Fault("refused", odd))
    plain = "[/etc/hosts] [@click=app.quit]x[/] end"
    async with lab.dashboard(size=(180, 30)) as pilot:
        await until_true(pilot, lambda: shown(pilot.app).count(plain) == 4)
        await pilot.press("i")
        await until_shown(pilot, "The error as it came")
        pilot.app.notify(odd, markup=True)
        await until_true(pilot, lambda: shown(pilot.app).count(plain) == 5)
        assert "\x1b" not in shown(pilot.app)


async def test_a_double_click_opens_a_discussion_and_escape_returns(lab):
    name = await lab.ask("Move it?")
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "Move it?")
        await pilot.double_click("#discussions", offset=(10, 1))
        await until_true(pilot, lambda: pilot.app.navigator.is_showing(name))
        await until_shown(pilot, "Positions")
        await pilot.press("escape")
        await until_shown(pilot, "Discussions (1)")


async def test_a_row_that_does_not_fit_says_so(lab):
    for question in ("Move it?", "Keep it?"):
        await lab.ask(question, security=lab.QUOTA)
    async with lab.dashboard(size=(64, 20)) as pilot:
        await until_shown(pilot, "lab/security  in 2 …", "…")


async def test_the_list_shows_the_users_decision_and_marks_answers_by_others(lab):
    rejected = await lab.ask("Drop it?")
    await lab.engine.send(rejected, Decide("reject"))
    helped = await lab.ask("Keep it?", security=lab.QUOTA)
    await lab.engine.send(helped, AnswerByHand("1.security", "Fine.", "SUPPORT"))
    await lab.engine.wait(helped)
    async with lab.dashboard() as pilot:
        await until_shown(pilot, "✗ You rejected", "✓ Approved ↳")
