"""What the screen shows, and how it is moved through."""

import asyncio

from textual.events import MouseScrollUp

from allheard.core import Brief, Fault, FaultError, connect
from allheard.tui.dashboard.pages.search import SLICE, Searched, hits
from allheard.tui.dashboard.reading import layout
from allheard.tui.dashboard.reading.page import Block, Page
from tests.support.model_server import Answer, Hold, Raw, case, hang, vote
from tests.support.panels import PROPOSAL
from tests.support.screens import shown, until_shown, until_true

LINES = "".join(f"Paragraph {number} stands here.\n\n" for number in range(200))
HOSTILE = "[/etc/hosts] [b]B[/b] [@click=app.quit]C[/] \x1b[2J\x1b]0;title\x07\u202e <b>H</b>"
AS_TEXT = "[/etc/hosts] [b]B[/b] [@click=app.quit]C[/]"


async def test_the_view_follows_the_stream_until_the_user_scrolls_up_and_ends_on_the_result(
    engine, server, opened
):
    server.script("architect", lead := Hold(Answer(LINES + PROPOSAL, "Let me see. ", chunks=2), after=3))
    server.script("coder", hang("Coder speaks "))
    server.script("security", case("openai-insufficient-quota"))
    async with opened(engine, name := await engine.start(Brief("Move it?"))) as pilot:
        await until_shown(pilot, "Paragraph 99 ", "▌", "● writing")
        await pilot._post_mouse_events([MouseScrollUp], "#reader", (5, 5))
        await until_shown(pilot, "f follow", without=["▌"])
        await pilot.press("enter", "G")
        await until_shown(pilot, "▌")
        await pilot.press("g")
        await until_shown(pilot, "thinking", "Let me see.", "f follow")

        lead.release()
        await until_shown(pilot, "✗ usage limit", "1 of 3 support", "Paragraph 3 ", without=["Coder speaks"])
        await pilot.press("f")
        await until_shown(pilot, "Coder speaks", without=["f follow"])
        await engine.interrupt(name)
        await until_shown(pilot, "─ Result ─", "Recommendation (not approved)")


async def test_search_reaches_a_match_deep_in_any_answer_and_text_is_copied(engine, server, opened):
    server.script("coder", vote(text=f"{LINES}A Needle in here.\n\n{LINES}"))
    server.script("reviewer", vote(text="Another needle."))
    async with opened(engine, (await engine.ask("Move it?")).id) as pilot:
        await pilot.press("slash", *"needle", "enter")
        await until_shown(pilot, "R1 coder ·", "A Needle in here.", "Paragraph 199 ")
        await pilot.press("slash")
        await until_true(pilot, lambda: pilot.app.screen.list.cursor == 1)
        await pilot.press("enter")
        await until_shown(pilot, "R1 reviewer ·", "Another needle.")

        await pilot.press("y")
        assert pilot.app.clipboard == vote(text="Another needle.")
        await pilot.mouse_down("#reader", (10, 3))
        await pilot.hover("#reader", (15, 3))
        await pilot.mouse_up("#reader", (15, 3))
        await pilot.press("y")
        assert pilot.app.clipboard == "needle"


async def test_markup_and_escapes_stay_text_in_every_view(engine, server, opened):
    server.script("architect", f"{HOSTILE}\n\n[POSITION: PROPOSAL] - {HOSTILE}")
    server.script("coder", vote("OBJECTION", HOSTILE, f"{HOSTILE} [here](https://example.com/x)"), vote())
    server.script("security", Raw(400, {"error": {"message": HOSTILE}}))
    async with opened(engine, (await engine.ask(HOSTILE)).id, (200, 50)) as pilot:
        for keys in ("5", "4", "6", "7", "e", "escape g h j 1", "3", "m", "escape slash e t c"):
            await pilot.press(*keys.split())
            await until_true(pilot, lambda: shown(pilot.app).count(AS_TEXT) > 1)
            assert not {"\x1b", "\x07", "\u202e"} & set(shown(pilot.app))
            styles = [part.style for line in pilot.app.screen._compositor.render_strips() for part in line]
            assert not any(style.link or "@click" in style.meta for style in styles if style)


async def test_the_largest_panel_is_reached_by_key_and_mouse_and_only_what_is_in_view_is_rendered(
    home, opened, monkeypatch
):
    async def expert(request):
        return LINES[:900] + (PROPOSAL if "You lead the panel" in request.prompt else vote("CONCERN"))

    rendered, render = [], layout.markdown_lines
    monkeypatch.setattr(layout, "markdown_lines", lambda *given: rendered.append(1) or render(*given))
    async with connect(providers={"own": expert}) as engine:
        discussion = await engine.ask("Move it?", models=["own/x"] * 32, rounds=10)
        last = discussion.voters[-1]
        async with opened(engine, discussion.id, (100, 24)) as pilot:
            await until_shown(pilot, "‹ round 9", "round 10", "No consensus")
            assert len(rendered) < 30
            await pilot.press("G", *"h" * 9)
            await until_shown(pilot, f"R1 {last}", "round 2 ›", f"{last[:10]}…")
            await pilot.press("g")
            await until_shown(pilot, "◆ proposal")
            await pilot.click("#positions", (28, 3))
            await until_shown(pilot, "R2 coder")
            await pilot.click("#tabs", (shown(pilot.app).splitlines()[1].index("Diff"), 0))
            await until_shown(pilot, "what round 2 changed")


async def test_at_most_fifty_failed_questions_are_held_in_full(home, opened):
    async def refusing(request):
        raise FaultError(Fault("refused"))

    async def opposing(request):
        return PROPOSAL if "You lead the panel" in request.prompt else vote("CONCERN")

    async with connect(providers={"no": refusing, "own": opposing}) as engine:
        discussion = await engine.ask("Move it?", models=["own/x"] * 18 + ["no/x"] * 14, rounds=4)
        async with opened(engine, discussion.id) as pilot:
            await until_shown(pilot, "Failed questions (56)", "▸R4 ", "(1 of 50)", "and 6 more")


async def test_sources_checks_and_judgements_can_be_read(engine, server, opened, tmp_path):
    def reply(call):
        for asked, said in (
            ("Judge whether a panel", "SCOPE: BROAD - It is wide.\nBRIEF: INCOMPLETE\nWhich queue fits us?"),
            ("Grade each source", "S1: B - An official note."),
            ("Check the proposal against", "NONE"),
            ("Score the proposal", "SCORE: 8.5\nFine."),
            ("You lead the panel", PROPOSAL),
        ):
            if asked in call.prompt:
                return said
        return vote()

    server.default = reply
    server.script("architect", reply)
    (tmp_path / "note.txt").write_text("Queues are fast.")
    brief = Brief("Which?", type="research", files=["note.txt"], folder=tmp_path)
    async with connect(attended=True) as attended, opened(attended, await attended.start(brief)) as pilot:
        await until_shown(pilot, "? your turn", "It is wide.", "─ scope of the question ─")
        await until_shown(pilot, "m manual", without=["r retry", "a ask another", "e error"])
        await pilot.press("c")
        await until_shown(pilot, "finished", "8.5 of 10, in a model's judgement", "E001", "grade B")
        await pilot.press("G")
        await until_shown(pilot, "Queues are fast.", "Grade B, in a model's judgement: An official note.")
        await pilot.press("k")
        await until_shown(pilot, "This is a model's judgement.", "Score 8.5 of 10")
        await pilot.press("4")
        await until_shown(pilot, "As the lead refined it", "Which queue fits us?")


async def test_a_small_terminal_shows_one_column_at_a_time_and_nothing_ticks_when_all_is_still(
    engine, failed, opened
):
    async with opened(engine, failed, (50, 16)) as pilot:
        await until_shown(pilot, "◆ proposal", "Incomplete", "▸R1 security", "✗ open")
        assert not pilot.app.screen._clock._active.is_set()
        await pilot.press("j", "enter")
        await until_shown(pilot, "Move the queue to Postgres.", without=["Breakers"])
        await pilot.press("escape")
        await until_shown(pilot, "Breakers")
        await pilot.resize_terminal(8, 10)
        await pilot.press("5", "escape", "m")
        await until_true(pilot, lambda: pilot.app.screen.query("TextArea") and shown(pilot.app))
        await pilot.press("escape")
        await pilot.resize_terminal(100, 30)
        await until_shown(pilot, "Breakers", "Recommendation")
        await pilot.press("escape")
        await until_shown(pilot, failed, without=["Positions"])


async def test_a_discussion_that_is_deleted_elsewhere_closes_even_under_a_dialog(engine, failed, opened):
    async with opened(engine, failed) as pilot, connect() as elsewhere:
        await pilot.press("w")
        await until_shown(pilot, "Export the report")
        await elsewhere.history.delete(failed)
        await until_shown(pilot, f"{failed} has been deleted.")
        await pilot.press("escape")
        await until_shown(pilot, "No discussions yet")
        pilot.app.navigator.discussion(failed)
        await until_shown(pilot, "Unknown discussion", "No discussions yet")


async def test_a_long_search_lets_the_loop_go_on_and_finds_a_match_across_two_slices_once():
    text = "x" * (SLICE - 3) + "Needle" + "x" * (SLICE - 3) + "needle" + "x" * 3 * SLICE
    search = asyncio.create_task(hits([Searched("answer", "S1", Page(None, "S1", [Block(text)]))], "NEEDLE"))
    turns = 0
    while not search.done():
        turns += 1
        await asyncio.sleep(0)
    assert [hit.offset for hit in search.result()] == [SLICE - 3, 2 * SLICE]
    assert turns > 5
