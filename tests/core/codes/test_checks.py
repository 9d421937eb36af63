"""The checks of a research discussion: E001, E002, E202, E203, E204, E401 and E402."""

import json
import re

import pytest

from allheard.core import Brief, as_json, commands, connect, verdict_of
from allheard.core.discussion.events import SourceAdded
from allheard.core.discussion.setup import Text
from allheard.core.reports.render import render
from tests.support import mcp_tools
from tests.support.model_server import case, vote
from tests.support.virtual import World, virtual

STUDY = "In the study, 73% of the queues\nrecovered by themselves."
SOUND = "Move it: “73% of the queues recovered” [S1].\n\n[POSITION: PROPOSAL]"
FALSE_QUOTE = 'Move it [S1: "all queues recover"].\n\n[POSITION: PROPOSAL]'
ASKED_BY = {
    "brief": "Judge whether a panel can research it",
    "grade": "Grade each source",
    "claims": "UNSUPPORTED: <the statement>",
    "score": "SCORE: <number>",
    "mend": "has the flaws listed",
    "lead": "You lead the panel",
    "vote": "",
}


class Researchers:
    """Every model, scripted by what it is asked. The last reply of a kind repeats."""

    def __init__(self, **replies):
        self.asked = {kind: [] for kind in ASKED_BY}
        self._replies = {
            "brief": ["SCOPE: OK - fine\nBRIEF: COMPLETE"],
            "grade": [
                lambda call: "\n".join(
                    f"S{n}: B - official" for n in set(re.findall(r"\[S(\d)\] ", call.prompt))
                )
            ],
            "claims": ["NONE"],
            "score": ["**Score:** 9/10"],
            "lead": [SOUND],
            "vote": [vote()],
        } | replies

    def __call__(self, call):
        kind = next(kind for kind, words in ASKED_BY.items() if words in call.prompt)
        self.asked[kind].append(call)
        script = self._replies[kind]
        reply = script.pop(0) if len(script) > 1 else script[0]
        return reply(call) if callable(reply) else reply


@pytest.fixture
def research(panel, server, tmp_path):
    (tmp_path / "study.txt").write_text(STUDY)

    async def run(*, attended=False, then=None, type="research", **replies):
        server.default = models = Researchers(**replies)
        server.script("architect", models)
        async with connect(attended=attended) as engine:
            name = await engine.start(Brief("Queues?", type=type, files=[str(tmp_path / "study.txt")]))
            if then:
                assert (await engine.wait(name)).rounds == []
                await engine.send(name, then)
            return await engine.wait(name), models.asked

    return run


async def test_sound_research_passes_each_check_once(research):
    discussion, asked = await research()
    assert {kind: len(calls) for kind, calls in asked.items()} == {
        **dict.fromkeys(["brief", "grade", "claims", "score", "lead"], 1),
        "mend": 0,
        "vote": 3,
    }
    assert asked["claims"][0].model != "architect"
    assert (verdict_of(discussion).decision, as_json(discussion)["limitations"]) == ("approved", [])


async def test_each_check_has_its_own_switch(panel, research):
    panel(more="[types.research]\ncheck_quality = false\ncheck_brief = false")
    _, asked = await research()
    assert [kind for kind, calls in asked.items() if calls] == ["grade", "claims", "lead", "vote"]


async def test_e001_the_lead_refines_the_question_once_and_the_user_sees_it(research, told):
    discussion, asked = await research(
        brief=["SCOPE: OK - fine\nBRIEF: INCOMPLETE\nWhich queue suits 50 jobs a second?"]
    )
    assert len(asked["brief"]) == 1
    assert all("50 jobs a second" in call.prompt for call in asked["vote"])
    assert "50 jobs a second" in told(discussion, "E001")[0]


BROAD = ["SCOPE: BROAD - it covers every kind of queue\nBRIEF: COMPLETE"]


async def test_e002_headless_the_scope_is_noted_and_it_goes_on(research, told):
    discussion, _ = await research(brief=BROAD)
    assert "every kind of queue" in told(discussion, "E002")[0]
    assert (verdict_of(discussion).decision, as_json(discussion)["failed_questions"]) == ("approved", [])


async def test_e002_in_the_dashboard_the_scope_is_put_to_the_user(research):
    answer = commands.AnswerByHand("0.user.scope", "Only job queues.")
    _, asked = await research(brief=BROAD, attended=True, then=answer)
    assert "Only job queues." in asked["lead"][0].prompt


async def test_e202_a_low_score_is_refined_twice_and_each_version_is_voted_on(research, told):
    discussion, asked = await research(score=["SCORE: 6.5\nWeigh Redis too."])
    assert (len(asked["lead"]), len(asked["vote"]), len(asked["score"])) == (3, 9, 3)
    assert "Weigh Redis too." in asked["lead"][1].prompt
    assert told(discussion, "E202") == ["A model scored the final proposal 6.5, under 8. Weigh Redis too."]


async def test_e203_a_false_quotation_is_mended_before_the_vote(research, told):
    discussion, asked = await research(lead=[FALSE_QUOTE], mend=[FALSE_QUOTE, SOUND])
    assert [call.model for call in asked["mend"]] == ["architect"] * 2
    assert all("all queues recover" not in call.prompt for call in asked["vote"])
    assert told(discussion, "E203") == []


async def test_e203_after_three_tries_it_is_marked_where_it_stands(research, told):
    discussion, asked = await research(lead=[FALSE_QUOTE], mend=[FALSE_QUOTE])
    assert len(asked["mend"]) == 3
    assert all("⚠ S1: the quotation is not in it" in call.prompt for call in asked["vote"])
    assert "all queues recover" in told(discussion, "E203")[0]


async def test_e203_a_voters_correction_cannot_change_its_position(research):
    flawed = vote("SUPPORT_WITH_CONDITIONS", "add tests", "See [S7].")
    discussion, _ = await research(vote=[flawed, vote()], mend=[vote("OBJECTION", "no", "See [S1].")])
    (turn,) = [turn for turn in discussion.rounds[0].votes.values() if "See" in turn.answer.text]
    assert turn.answer.text == "See [S1].\n\n[POSITION: SUPPORT_WITH_CONDITIONS] - add tests"
    assert turn.position == "SUPPORT_WITH_CONDITIONS"


async def test_e203_other_types_mark_a_citation_and_pay_for_no_repair(research):
    discussion, asked = await research(type="general", lead=[FALSE_QUOTE])
    assert [kind for kind, calls in asked.items() if calls] == ["lead", "vote"]
    assert "⚠" in discussion.task("1.architect").answer.text


@virtual
async def test_mending_and_refining_wait_0_10_and_30_seconds():
    world, models = World(), Researchers(lead=[FALSE_QUOTE, SOUND], mend=[FALSE_QUOTE], score=["SCORE: 3"])
    for name in ("architect", "coder", "reviewer", "security"):
        world.script(name, models)
    await world.ask(type="research", events=[SourceAdded(world.now(), 1, "file", "study", Text(STUDY))])
    lead, mend, score = ([call.at for call in models.asked[kind]] for kind in ("lead", "mend", "score"))
    gaps = zip([lead[0], *mend[:2], *score[:2]], [*mend, *lead[1:]], [0, 10, 30, 0, 10], strict=True)
    assert all(wait <= later - earlier - 1 <= wait * 1.2 + 0.01 for earlier, later, wait in gaps)


async def test_e204_both_sides_are_shown_with_the_grades_of_their_sources(research, told):
    def split(call):
        return (
            vote("OBJECTION", "a quarter never recover [S1]")
            if call.model == "coder"
            else vote(reason="most do [S1]")
        )

    discussion, _ = await research(vote=[split])
    assert "coder" in told(discussion, "E204")[0]
    report = render(discussion, "md")
    assert "a quarter never recover" in report
    assert "most do" in report
    assert re.search(r"S1[^\n]*\bB\b", report)


BOLD = "Move it. Postgres is ten times faster than Redis.\n\n[POSITION: PROPOSAL]"
FOUND = 'UNSUPPORTED: "Postgres is ten times faster than Redis."'


async def test_e401_an_unsupported_claim_is_removed_and_checked_again(research, told):
    discussion, asked = await research(lead=[BOLD], claims=[FOUND, "NONE"], mend=[BOLD, SOUND])
    assert (len(asked["mend"]), len(asked["claims"])) == (2, 2)
    assert all("ten times" not in call.prompt for call in asked["vote"])
    assert told(discussion, "E401") == []


async def test_e401_what_stays_is_marked_where_it_stands(research, told):
    discussion, asked = await research(lead=[BOLD], claims=[FOUND], mend=[BOLD])
    assert len(asked["mend"]) == 3
    assert "faster than Redis [no source supports this]." in asked["vote"][0].prompt
    assert "1 claim" in told(discussion, "E401")[0]


WEAK = ["S1: D - a forum post", "S1: D - a forum post\nS2: A - a study"]


async def test_e402_weak_sources_bring_the_search_tool(panel, research, tmp_path):
    command = json.dumps(mcp_tools.command(tmp_path / "calls"))
    panel(more=f'[mcp_servers.web]\ncommand = {command}\n[evidence]\nsearch_tool = "web:search"')
    discussion, asked = await research(grade=list(WEAK))
    assert "peer-reviewed study of Queues?" in asked["lead"][0].prompt
    assert [source.grade.letter for source in discussion.sources.values()] == ["D", "A"]


async def test_e402_without_one_the_user_is_asked(research):
    answer = commands.AnswerByHand("0.user.sources", "Our own load test says so.")
    _, asked = await research(grade=list(WEAK), attended=True, then=answer)
    assert "[S2] from the user\nOur own load test" in asked["lead"][0].prompt


async def test_e402_headless_it_is_noted(research, told):
    discussion, _ = await research(grade=WEAK[:1])
    assert "D or E" in told(discussion, "E402")[0]


@pytest.mark.parametrize("check", ["brief", "grade", "claims", "score"])
@pytest.mark.parametrize(
    "reply", ["Looks fine to me.", case("azure-prompt-filtered")], ids=["unreadable", "refused"]
)
async def test_a_checker_that_fails_is_a_failed_question_and_never_a_pass(research, check, reply):
    result = as_json((await research(**{check: [reply]}))[0])
    assert [(each["purpose"], each["status"]) for each in result["failed_questions"]] == [(check, "open")]
    assert "is missing" in result["limitations"][0]["message"]
