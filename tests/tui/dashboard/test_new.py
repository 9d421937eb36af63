import threading

import pytest
from textual.events import Key, Paste

from allheard.core import Brief, InputError
from allheard.tui.dashboard.screens.new.entries import Entries, keep_brief, load_entries
from tests.support.screens import assert_snapshot, shown, until_shown, until_true


async def fill_in(pilot, **fields):
    for name, text in fields.items():
        pilot.app.screen.set_focus(pilot.app.screen.query_one(f"#{name}"))
        pilot.app.post_message(Paste(text))
        await pilot.pause()


async def open_form(pilot, key="n"):
    await pilot.press(key)
    await until_shown(pilot, "It needs")


async def started(pilot, lab):
    await pilot.press("ctrl+s")
    await until_true(pilot, lambda: not pilot.app.screen.has_class("starting"))
    return await lab.engine.wait((await lab.engine.history.summaries())[0].id)


async def test_the_form_starts_a_discussion_with_its_options(lab, snapshot):
    async with lab.dashboard() as pilot:
        await open_form(pilot)
        await pilot.press("ctrl+s")
        await until_shown(pilot, "The question is empty")
        await fill_in(pilot, question="Move the queue?\nIt holds [b]2 million[/] jobs.")
        await pilot.press("tab", "down", "right", "down", "right", "down", "space")
        await until_shown(pilot, "Sends 46 B", "no seat: performance")
        await assert_snapshot(pilot, snapshot, "narrow")
        assert lab.asked == []
        setup = (await started(pilot, lab)).setup
    assert (setup.rules.name, setup.rules.rounds, setup.independent) == ("architecture_review", 1, True)
    assert (await load_entries(lab.engine, None))["question"] == ""


async def test_the_draft_is_on_disk_while_typing_and_after_escape_or_quit(lab, editor):
    async with lab.dashboard() as pilot:
        await open_form(pilot)
        editor("From the editor\n")
        await pilot.press("ctrl+o")
        async with lab.connect() as after_a_crash:
            while (await load_entries(after_a_crash, None))["question"] != "From the editor":
                await pilot.pause(0.05)
        await pilot.press("?", "escape")
        await open_form(pilot)
        assert "From the editor?" in shown(pilot.app)
        await pilot.press("!", "ctrl+c")
    assert (await load_entries(lab.engine, None))["question"] == "From the editor?!"


async def test_sources_are_shown_before_anything_is_sent(lab, snapshot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my notes").mkdir()
    (tmp_path / "my notes" / "plan.md").write_text("Postgres. " * 205)
    (tmp_path / "my notes" / ".env").write_text("TOKEN=1")
    async with lab.dashboard(size=(140, 30)) as pilot:
        await open_form(pilot)
        await fill_in(pilot, question="Is the plan sound?", files="absent.md")
        await pilot.press("enter")
        await until_shown(pilot, "✗", "Is the plan sound?")
        await pilot.press("ctrl+u")
        await fill_in(pilot, files='"my notes"')
        await pilot.press("ctrl+s")
        await until_shown(pilot, "plan.md (2.0 KB)", "Left out: my notes/.env", "press ctrl+s again")
        await assert_snapshot(pilot, snapshot, "wide")
        assert lab.asked == []
        assert [source.name for source in (await started(pilot, lab)).sources.values()] == [
            "my notes/plan.md"
        ]


async def test_a_role_is_looked_up_and_seated_and_a_follow_up_keeps_it(lab):
    async with lab.dashboard() as pilot:
        await open_form(pilot)
        await fill_in(pilot, question="Move it?")
        await pilot.press("ctrl+r")
        await until_shown(pilot, "performance", without=["payment_integration"])
        pilot.app.post_message(Paste("payme"))
        await until_shown(pilot, "payment_integration")
        await pilot.press("enter")
        await until_shown(pilot, "Choose a model for payment_integration")
        await pilot.press("enter")
        await until_shown(pilot, "of 4 votes")
        first = await started(pilot, lab)
        assert first.seats["payment_integration"].expert.model == "lab/architect"

        lab.now += 1
        await pilot.press("escape")
        await until_shown(pilot, "Discussions (1)")
        await open_form(pilot, "f")
        await fill_in(pilot, question="And when?")
        second = await started(pilot, lab)
    assert (second.setup.follows, list(second.seats)) == ((first.id,), list(first.seats))


async def test_a_brief_from_the_command_line_keeps_what_the_form_does_not_show(lab):
    async with lab.dashboard(brief=Brief("Fine?", mode="review", strict=True, budget=2)) as pilot:
        await until_shown(pilot, "Text to review", "It needs")
        setup = (await started(pilot, lab)).setup
    assert (setup.question, setup.mode, setup.strict, setup.limits) == (
        "Fine?",
        "review",
        True,
        {"budget": 2},
    )


def test_typed_sources_become_a_brief():
    tools = 'docs:find={"q": "a b:c=d"}  docs:list docs:bad={"q": x y'
    brief = Entries(files=r'"a b.md" src\*.py #1', diff=" . ", urls="http://a http://b", tools=tools).brief(
        None
    )

    assert (brief.files, brief.diff, len(brief.urls)) == (["a b.md", r"src\*.py", "#1"], "", 2)
    assert brief.tools == ['docs:find={"q": "a b:c=d"}', "docs:list", 'docs:bad={"q": x y']
    with pytest.raises(InputError, match="quote under Files"):
        Entries(files='"a').brief(None)


async def test_a_paste_loses_its_escapes_and_keys_typed_just_before_the_start_arrive(lab):
    async with lab.dashboard() as pilot:
        await open_form(pilot)
        await fill_in(pilot, question="Move\x1b[2J it?\r\nSay\x07\rwhy")
        for key in (*"now", "ctrl+s"):
            pilot.app.post_message(Key(key, key if len(key) == 1 else None))
        await until_true(pilot, lambda: not pilot.app.screen.has_class("starting"))
    (summary,) = await lab.engine.history.summaries()
    assert (await lab.engine.load(summary.id)).question == "Move it?\nSay\nwhynow"


async def test_typing_goes_on_while_the_preview_loads_its_libraries(lab, monkeypatch):
    began, loaded, preflight = threading.Event(), threading.Event(), lab.engine.preflight

    def slowly(prepared):
        began.set()
        assert loaded.wait(20)
        return preflight(prepared)

    monkeypatch.setattr(lab.engine, "preflight", slowly)
    async with lab.dashboard() as pilot:
        await pilot.press("n")
        await until_true(pilot, began.is_set)
        await pilot.press(*"zq7")
        await until_shown(pilot, "zq7", without=["It needs"])
        loaded.set()
        await until_shown(pilot, "It needs")


async def test_a_paste_that_needs_a_scroll_bar_can_be_undone(lab):
    async with lab.dashboard() as pilot:
        await pilot.press("n")
        await until_shown(pilot, "New discussion")
        pilot.app.post_message(Paste("pasted\n" * 100))
        await until_shown(pilot, "pasted")
        await pilot.press("ctrl+z")
        await until_shown(pilot, "New discussion", without=["pasted"])


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("REST, gRPC,GraphQL, ", ["REST", "gRPC", "GraphQL"]),
        ("Don't move, Amazon SQS", ["Don't move", "Amazon SQS"]),
        ('"Yes, now", a 5" disk', ["Yes, now", 'a 5" disk']),
        ('Redis "Yes, now"', ["Redis", "Yes, now"]),
    ],
)
async def test_commas_divide_the_options_and_a_brief_keeps_them(lab, typed, options):
    brief = Entries(question="Which?", options=typed).brief(None)
    assert brief.options == options
    await keep_brief(lab.engine, brief)
    assert (await load_entries(lab.engine, brief)).brief(None).options == options


async def test_options_are_listed_as_they_are_typed_and_one_key_starts(lab):
    async with lab.dashboard() as pilot:
        await open_form(pilot)
        assert "Independent" in shown(pilot.app)
        await fill_in(pilot, question="Which?", options="REST, gRPC")
        await until_shown(pilot, "2 options: REST · gRPC", without=["Independent"])
        await fill_in(pilot, options=", Plain SQL")
        assert (await started(pilot, lab)).setup.options == ("REST", "gRPC", "Plain SQL")
