"""`--repo`, through the real engine and a real repository."""

import asyncio

import pytest

from allheard.core import InputError, commands, inbox_of, verdict_of
from allheard.core.discussion.fold import fold
from allheard.core.settings.schema import EvidenceSettings
from tests.core.evidence.conftest import Project
from tests.support.model_server import vote
from tests.support.panels import PROPOSAL
from tests.support.virtual import World, fail, settings_for, virtual

BANK = "def charge(order):\n    return take(order, once=True)\n" + "# A long note on the bank.\n" * 2000
NEED = "[NEED: charge]\n[NEED: .env]"
OFFERED = "[NEED: path:120-180]"


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    async def at_once(function, *arguments):  # Virtual time would pass while a thread works.
        return function(*arguments)

    monkeypatch.setattr(asyncio, "to_thread", at_once)
    project = Project(tmp_path / "shop")
    project.commit(
        {"bank.py": BANK, "pay.py": "pay()\n", ".env": "A=hidden", "AGENTS.md": "Never log cards."}
    )
    project.write({"pay.py": "charge(1)\n"})
    monkeypatch.chdir(project.root)
    return project


async def review(world, **options):
    return await world.ask("", mode="review", diff="", **{"repo": True, **options})


@virtual
async def test_a_look_up_is_no_vote_and_no_fault_and_goes_to_that_expert_alone():
    world = World()
    world.script(
        "coder", f"{NEED}\n[POSITION: SUPPORT]", "[NEED: bank.py:1-1]", vote("SUPPORT_WITH_CONDITIONS")
    )
    discussion = await review(world)
    first, second, third = (asked.prompt for asked in world.calls("coder"))
    assert "Never log cards." in first and OFFERED in first and "once=True" not in first
    assert second.startswith(first) and "2      return take(order, once=True)" in second
    assert "Refused: a key or .env file" in second and "hidden" not in third
    assert third.count("<look_up>") == 2 and "no more look-ups" in third
    assert not any("once=True" in asked.prompt for asked in world.asked if asked.model != "coder/m")
    task = fold(world.disk.read()[1]).task("1.coder")
    assert (task.position, task.failures, task.calls) == ("SUPPORT_WITH_CONDITIONS", [], 3)
    assert [read.paths for read in task.look_ups[0].reads] == [("bank.py", "pay.py"), ()]
    assert verdict_of(discussion).decision == "approved"


@virtual
async def test_an_expert_that_only_ever_asks_is_not_heard():
    world = World()
    world.script("coder", f"{NEED}\n[POSITION: SUPPORT]")
    discussion = await review(world)
    assert len(discussion.task("1.coder").look_ups) == 2 and verdict_of(discussion).missing == ("coder",)
    assert [each.fault.kind for each in inbox_of(discussion)] == ["bad_output"]


@virtual
async def test_a_retry_next_week_keeps_what_was_read_and_reads_the_same_revision(shop):
    world = World()
    world.script("coder", NEED, fail("auth"), "[NEED: pay.py]", vote())
    await review(world)
    shop.commit({"pay.py": "later()\n", "bank.py": "gone\n"})
    discussion = await world.do(commands.Retry("1.coder"))
    prompt = world.calls("coder")[-1].prompt
    assert "once=True" in prompt and "of 1\n1  charge(1)" in prompt and "later()" not in prompt
    assert discussion.task("1.coder").recovered_in == "user"


@virtual
async def test_a_stand_in_goes_on_after_its_own_look_up():
    world = World(settings_for(experts={"coder": {"fallback": ("spare/m",)}}))
    world.script("coder", fail("auth"))
    world.script("spare", NEED, vote())
    assert (await review(world)).task("1.coder").model == "spare/m"


@virtual
async def test_look_ups_are_cut_to_fit_a_small_model():
    def small(asked):
        if len(asked.prompt) > 12_000:
            return fail("context_overflow", window=3000)
        return vote() if "<look_up>" in asked.prompt else "[NEED: bank.py]"

    world = World()
    world.script("coder", small)
    assert (await review(world)).task("1.coder").position == "SUPPORT"
    assert "once=True" in world.calls("coder")[-1].prompt


@virtual
async def test_a_question_gets_a_map_and_its_lead_may_look_up():
    world = World(settings_for(evidence=EvidenceSettings(repo=True)))
    world.script("architect", NEED, PROPOSAL)
    discussion = await world.ask()
    assert "./: AGENTS.md, bank.py, pay.py\n" in world.calls("architect")[0].prompt
    assert verdict_of(discussion).decision == "approved" and len(discussion.rounds[0].lead.look_ups) == 1


@virtual
async def test_without_the_option_nothing_is_read(tmp_path):
    world = World(settings_for(evidence=EvidenceSettings(repo=True)))
    world.script("coder", NEED, vote())
    await review(world, repo=False)
    assert not any(word in asked.prompt for asked in world.asked for word in ("once=True", "cards", OFFERED))
    with pytest.raises(InputError, match="not in a git repository"):
        await World().ask(repo=True, folder=tmp_path)
    assert (await World(world.settings).ask(folder=tmp_path)).setup.repository is None


@pytest.mark.parametrize("ending", ["", "\n[POSITION: OBJECTION] - It must be mended."])
@virtual
async def test_a_blocker_beside_a_look_up_is_not_lost(ending):
    world = World()
    blocker = f"[FINDING: blocker] pay.py:1 - It charges twice.{ending}"
    world.script("coder", f"[NEED: charge]\n{blocker}", fail("auth"))
    assert verdict_of(await review(world)).unsettled == ("F1",)
