"""The drill: its three faults, each way to the rescue, and that it leaves no trace."""

import asyncio
import tempfile

import pytest

from allheard.core import commands, verdict_of
from allheard.core.discussion.fold import fold
from allheard.core.discussion.standings import findings_of
from allheard.core.drill import run as drill_module
from allheard.core.drill.experts import ScriptedExperts
from allheard.core.drill.guide import hint
from allheard.core.drill.run import drill
from tests.support.command import allheard

TURN = "2.reviewer"


def test_headless_it_shows_three_faults_and_touches_nothing_of_the_user_s(home, tmp_path, monkeypatch):
    (home / "config.toml").write_text("[broken")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    result = allheard("drill", "--json")

    assert result.code == 4
    assert "scripted" in result.err.splitlines()[0]
    assert all(expert["model"].startswith("scripted-") for expert in result.json["experts"])
    assert [(each["expert"], each["kind"], each["stage"]) for each in result.json["failed_questions"]] == [
        ("coder", "network", "immediate"),
        ("security", "quota", "fallback"),
        ("security", "quota", "fallback"),
        ("reviewer", "refused", None),
    ]
    assert [path.name for path in home.iterdir()] == ["config.toml"]
    assert list(tmp_path.iterdir()) == []


def test_its_result_suggests_no_command_for_a_store_that_is_gone():
    out = allheard("drill").out

    assert "Open questions\n  R2 reviewer" in out
    assert "allheard" not in out


@pytest.mark.parametrize(
    ("rescue", "provisional", "told"),
    [
        ([commands.Retry(TURN)], False, "The retry worked"),
        ([commands.Retry(TURN, "tester")], False, "stand-in"),
        ([commands.Retry(TURN, "architect")], False, "stand-in"),
        ([commands.Retry(TURN, "scripted-e/spare")], False, "stand-in"),
        ([commands.AnswerByHand(TURN, "Fine.", "SUPPORT")], False, "by hand"),
        ([commands.AnswerByHand(TURN, "No.", "OBJECTION")], False, "by hand"),
        ([commands.Continue()], True, "provisionally"),
        ([commands.Skip(TURN), commands.Continue()], True, "provisionally"),
        ([commands.AskSide("coder", "Why?"), commands.AddRound()], False, "leave"),
    ],
)
async def test_every_rescue_leads_to_an_approval(rescue, provisional, told):
    async with drill(attended=False) as (engine, name):
        assert hint(await engine.wait(name)).startswith("Your turn")
        assert [(each.scope, each.state) for each in await engine.breakers()] == [("scripted-c", "open")]
        for command in rescue:
            await engine.send(name, command)
            discussion = await engine.wait(name)

    verdict = verdict_of(discussion)
    assert (verdict.decision, verdict.provisional) == ("approved", provisional)
    assert told in hint(discussion)


async def test_the_guide_explains_each_step_briefly():
    async with drill(attended=False) as (engine, name):
        await engine.wait(name)
        events = (await anext(engine.follow(name))).events

    hints = " ".join(dict.fromkeys(hint(fold(events[:end])) for end in range(1, len(events) + 1)))
    for words in ("scripted", "vote at once", "cut off", "breaker", "revises", "Your turn"):
        assert words in hints


async def test_paced_the_story_is_the_same(monkeypatch):
    monkeypatch.setattr(ScriptedExperts, "_pause", lambda _, seconds: asyncio.sleep(seconds / 1000))
    monkeypatch.setattr(drill_module, "RETRY_SECONDS", 0.1)
    async with drill(attended=True) as (engine, name):
        discussion = await engine.wait(name)

    assert discussion.task("1.coder").position == "OBJECTION"
    assert hint(discussion).startswith("Your turn")


async def test_the_scripted_experts_give_no_votes_on_other_questions():
    async with drill(attended=False) as (engine, _):
        verdict = verdict_of(await engine.review("Delete the backups."))

    assert (verdict.decision, verdict.support) == ("incomplete", 0)


@pytest.mark.parametrize("at_once", [True, False])
async def test_its_review_confirms_one_lone_blocker_and_refutes_another(at_once):
    async with drill(attended=False, review=at_once) as (engine, name):
        discussion = await engine.wait(name)
        if not at_once:
            discussion = await engine.wait(await drill_module.start_review(engine))

    assert verdict_of(discussion).decision == "rejected"
    assert [(each.standing, each.best.place, len(each.reports)) for each in findings_of(discussion)] == [
        ("blocks", "shop/pay.py:13", 1),
        ("agreed", "shop/pay.py:16", 2),
        ("refuted", "shop/pay.py:15", 1),
    ]
    assert "refuted the leak" in hint(discussion)


def test_the_drills_review_has_one_blocker_that_holds_and_one_that_falls():
    result = allheard("drill", "--review", "--json")

    assert result.code == 3
    assert {"blocks", "refuted"} <= {each["standing"] for each in result.json["findings"]}
