"""The keys that recover a question, pressed against a real engine and a loopback server."""

import shlex
import sys

from textual.events import Key

from allheard.core import Brief, connect, verdict_of
from allheard.core.discussion.commands import Retry
from allheard.core.engine.history import Draft
from allheard.core.importing import import_paths
from tests.core.reports import samples
from tests.support.model_server import Hold, case, hang, vote
from tests.support.panels import PROPOSAL, until
from tests.support.screens import shown, until_shown, until_true
from tests.support.web_server import Page, WebServer, html_page


async def test_opening_calls_no_model_and_r_recovers_the_failed_question(engine, server, failed, opened):
    async with opened(engine, failed) as pilot:
        await until_shown(
            pilot, "✗ usage limit", "▸R1 security", "It cannot pass without security", "✗ open  security"
        )
        await pilot.press("e")
        await until_shown(pilot, "The raw error", "insufficient_quota", "1 logged", "5 escalated")
        assert len(server.calls()) == 4

        await pilot.press("r")
        await until_shown(pilot, "Approved: 3 of 3", "Failed questions  none", without=["✗ open"])
        assert len(server.calls()) == 5

        for key, why in (
            ("r", "No question has failed"),
            ("R", "Nothing is waiting"),
            ("u", "There is nothing to undo"),
        ):
            await pilot.press(key)
            await until_shown(pilot, why)
        await pilot.press("c")
        await until_shown(pilot, "There is nothing to continue")


async def test_a_vote_by_hand_needs_a_position_and_its_draft_outlives_the_dialog(engine, failed, opened):
    turn = f"{failed}.1.security"
    async with opened(engine, failed) as pilot:
        await pilot.press("m")
        await until_shown(pilot, "Answer by hand: R1 security", "It is already run and backed up.")
        await pilot.press(*"qn", "ctrl+s")
        await until_shown(pilot, "Choose one")
        await pilot.press("left")
        async with connect() as after_a_crash:
            while await after_a_crash.history.draft(turn) != Draft("qn", "OBJECTION"):
                await pilot.pause(0.05)
        await pilot.press("shift+tab", "!", "escape")
        await until_shown(pilot, without=["Answer by hand"])

        await pilot.press("m")
        await until_shown(pilot, "qn!", "● objection")
        await pilot.press("tab", "right", "ctrl+s")
        await until_shown(pilot, "Approved", "↳ by hand", "security: answered by hand")

    answer = (await engine.load(failed)).task(turn).answer
    assert (answer.text, answer.position) == ("qn!", "SUPPORT")
    assert await engine.history.draft(turn) == Draft()


async def test_experts_go_on_while_the_editor_is_open_and_a_late_hand_loses_nothing(
    engine, server, opened, monkeypatch, tmp_path
):
    started, done = tmp_path / "started", tmp_path / "done"
    editor = f': > {started}; until [ -e {done} ]; do sleep 0.02; done; echo Mine. > "$0"'
    monkeypatch.setenv("EDITOR", shlex.join(["sh", "-c", editor]))
    server.script("security", slow := Hold(vote()))
    name = await engine.start(Brief("Move it?"))
    async with opened(engine, name) as pilot:
        await until_shown(pilot, "2 of 3 support")
        await pilot.press("G", "m")
        await until_shown(pilot, "Answer by hand: R1 security")
        await pilot.press("ctrl+o")
        await until_true(pilot, started.exists)
        slow.release()
        assert verdict_of(await engine.wait(name)).decision == "approved"
        done.touch()
        await until_shown(pilot, "Mine.")
        await pilot.press("tab", "right", "ctrl+s")
        await until_shown(pilot, "is already answered", "Mine.")

        monkeypatch.setenv("EDITOR", f"{sys.executable}-absent")
        await pilot.press("ctrl+o")
        await until_shown(pilot, "cannot be started", "Mine.")


async def test_skip_undo_and_continue(engine, server, opened):
    server.script("coder", case("openai-insufficient-quota"))
    name = (await engine.ask("Move it?")).id
    async with opened(engine, name) as pilot:
        await pilot.press("s")
        await until_shown(pilot, "Skip R1 coder")
        for key in (*"off", "enter"):  # All at once, as a quick typist's keys arrive.
            pilot.app.post_message(Key(key, key if len(key) == 1 else None))
        await until_shown(pilot, "– skipped", "R1 coder was skipped: off")
        await pilot.press("u")
        await until_shown(pilot, "Failed questions (1)", "finished", without=["– skipped"])
        await pilot.press("c")
        await until_shown(pilot, "Approved (provisional)", "Failed questions (1)")


async def test_another_model_is_picked_by_its_health_or_typed(panel, server, opened):
    panel(experts={"tester": {"model": "security/small"}})
    server.script("security", case("openai-insufficient-quota"))
    async with connect() as engine, opened(engine, (await engine.ask("Move it?")).id) as pilot:
        await pilot.press("a")
        await until_shown(pilot, "Ask another for R1 security", "no outage")
        assert "✗ open" in next(line for line in shown(pilot.app).splitlines() if " tester " in line)
        await pilot.press(*"wrk/x", "enter")
        await until_shown(pilot, "Did you mean 'work'?")
        await pilot.press("ctrl+u", *"work/x", "enter")
        await until_shown(pilot, "Approved", "↳ stand-in", "security: stand-in work/x")


async def test_one_cause_is_one_line_and_the_keys_act_on_the_question_selected_in_it(panel, server, opened):
    panel(experts={name: {"model": "work/shared"} for name in ("coder", "reviewer", "security")})
    server.script("shared", case("openai-insufficient-quota"))
    async with connect() as engine, opened(engine, (await engine.ask("Move it?")).id) as pilot:
        await until_shown(pilot, "Failed questions (3)", "▸R1 coder (1 of 3)")
        server.script("shared", vote())
        await pilot.press("tab", "j")
        await until_shown(pilot, "▸R1 reviewer (2 of 3)")
        await pilot.press("r")
        await until_shown(pilot, "Failed questions (2)", "▸R1 coder (1 of 2)", "finished")
        await pilot.press("R")
        await until_shown(pilot, "Approved: 3 of 3")


async def test_a_running_lead_and_a_human_seat_are_answered_by_hand(panel, server, opened):
    panel(experts={"security": {"model": "human"}})
    server.script("architect", hang())
    async with connect() as engine, opened(engine, name := await engine.start(Brief("Move it?"))) as pilot:
        await until_shown(pilot, "● asked")
        await pilot.press("j", "r")
        await until_shown(pilot, "is being asked right now")
        await pilot.press("m")
        await until_shown(pilot, "Your proposal", without=["Position "])
        await pilot.press(*"Go", "ctrl+s")
        await until_shown(pilot, "? your turn", "waiting for you", "2 of 3 support")
        await pilot.press("m")
        await until_shown(pilot, "Answer by hand: R1 security")
        await pilot.press("tab", "right", "ctrl+s")
        await until_shown(pilot, "Approved: 3 of 3")
        await pilot.press("8")
        await until_shown(pilot, "? R1 security", without=["✗ R1 security"])
        assert (await engine.load(name)).task("1.architect").answer.text == "Go"


async def test_the_archive_is_asked_only_after_a_warning(panel, server, opened):
    with WebServer() as site:
        url = site.serve("/gone", Page(status=404))
        site.archive(url, html_page("As it was."))
        panel(more=f'[evidence]\narchive_url = "{site.archive_url}"')
        async with connect() as engine:
            name = (await engine.ask("Move it?", urls=[url])).id
            async with opened(engine, name) as pilot:
                await pilot.press("a")
                await until_shown(pilot, "This tells the archive", url)
                await pilot.press("n", "a")
                await until_shown(pilot, "This tells the archive")
                assert len((await engine.load(name)).task("0.source.1").attempts) == 1
                await pilot.press("y")
                await until(engine, name, lambda each: each.sources[1].text)
                await pilot.press("G")
                await until_shown(pilot, "As it was.")


async def test_a_discussion_of_another_process_streams_and_is_rescued(engine, server, opened):
    server.script("architect", PROPOSAL)
    server.script("security", hang("The first risk is that nobody "))
    name = await engine.start(Brief("Move it?"))
    async with connect() as other, opened(other, name) as pilot:
        await until_shown(pilot, "The first risk is", "● writing")
        await pilot.press("s")
        await until_shown(pilot, "Skip R1 security")
        await pilot.press("enter")
        await until_shown(pilot, "– skipped", "finished")
        assert (await engine.wait(name)).task("1.security").skipped


async def test_sentences_name_the_keys_that_the_user_chose(panel, server, opened):
    keys = {"discussion.another": "A", "discussion.unskip": "U", "view.error": "E", "inbox.another": "o"}
    panel(more="[dashboard.keys]\n" + "".join(f'"{name}" = "{key}"\n' for name, key in keys.items()))
    server.script("security", case("openai-insufficient-quota"))
    async with connect() as engine, opened(engine, (await engine.ask("Move it?")).id, (220, 30)) as pilot:
        await pilot.press("G")
        await until_shown(pilot, "press A to ask someone else", "Press E for the raw error")
        await pilot.press("s")
        await until_shown(pilot, "Skip R1 security")
        await pilot.press("enter")
        await until_shown(pilot, "Press U to undo")
        await pilot.press("U", "escape")
        await until_shown(pilot, "Inbox (1)")
        await pilot.press("i")
        await until_true(
            pilot, lambda: "press o to ask" in pilot.app.screen.query_one("#detail").content.plain
        )


async def test_a_stand_in_that_fails_too_is_told_and_each_advice_names_its_question(engine, server, opened):
    server.script("security", case("openai-insufficient-quota"))
    server.script("reviewer", case("openai-bad-key-echoed"))
    server.script("spare", case("openai-unknown-model"))
    name = (await engine.ask("Move it?")).id
    await engine.send(name, Retry("1.security", "coder/spare"))
    await engine.wait(name)
    async with opened(engine, name, (200, 36)) as pilot:
        await pilot.press("G")
        await until_shown(
            pilot, " R1 security: security has no credit", "coder/spare failed too: unknown model."
        )


async def test_an_imported_turn_is_not_offered_a_retry(engine, opened, tmp_path):
    turns = [samples.PROPOSAL, samples.SUPPORT, ("Request timed out", "CONCERN")]
    (talk := tmp_path / "talk.md").write_text(samples.english(turns), encoding="utf-8")
    await import_paths(engine, [talk])
    (imported,) = await engine.history.summaries()
    async with opened(engine, imported.id, (200, 36)) as pilot:
        await until_shown(
            pilot, "Press a to ask someone,", "No provider is in use.", "m manual", without=["r retry"]
        )
